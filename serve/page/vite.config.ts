import { defineConfig } from 'vite';

export default defineConfig({
  // Relative URLs let the app be mounted under any prefix.
  base: './',
  build: {
    outDir: '../../dist/serve/page',
    emptyOutDir: true,
    // A strict Content-Security-Policy refuses data: URLs.
    assetsInlineLimit: 0,
    modulePreload: false,
    license: { fileName: 'licenses.md' },
  },
});
