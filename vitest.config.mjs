import { defineConfig } from 'vitest/config';

// The limits only catch hangs. Speed is measured in bench/, never by a test.
const limits = { testTimeout: 900_000, hookTimeout: 900_000 };

export default defineConfig({
  test: {
    projects: [
      { test: { name: 'unit', include: ['test/**/*.test.ts'], exclude: ['test/integration/**'], ...limits } },
      { test: { name: 'integration', include: ['test/integration/**/*.test.ts'], ...limits } },
    ],
  },
});
