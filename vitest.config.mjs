import { defineConfig } from 'vitest/config';

// The limits only catch hangs. Speed is measured in bench/, never by a test.
const shared = { setupFiles: ['test/setup.ts'], testTimeout: 900_000, hookTimeout: 900_000 };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/integration/**'],
          // Loading the modules anew for each file would take half as long as the tests. So no unit test mocks one.
          isolate: false,
          ...shared,
        },
      },
      { test: { name: 'integration', include: ['test/integration/**/*.test.ts'], ...shared } },
    ],
  },
});
