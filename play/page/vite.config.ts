import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { defineConfig, type Plugin } from 'vite';

/** `build.license` covers only scripts, and the font's licence must travel with it too. */
const fontLicense: Plugin = {
  name: 'font-license',
  generateBundle() {
    const source = readFileSync(createRequire(import.meta.url).resolve('@fontsource/fraunces/LICENSE'));
    this.emitFile({ type: 'asset', fileName: 'font-license.txt', source });
  },
};

/** It must lie beside the index, under a name that never changes. */
const serviceWorker: Plugin = {
  name: 'service-worker',
  buildStart() {
    const id = fileURLToPath(new URL('./service-worker.ts', import.meta.url));
    this.emitFile({ type: 'chunk', id, fileName: 'service-worker.js' });
  },
};

export default defineConfig({
  // Relative URLs let the app be mounted under any prefix.
  base: './',
  plugins: [fontLicense, serviceWorker],
  // As a module, the worker of a static site fetches each model only when it is asked for.
  worker: { format: 'es' },
  build: {
    outDir: '../../dist/play/page',
    emptyOutDir: true,
    // A strict Content-Security-Policy refuses data: URLs.
    assetsInlineLimit: 0,
    modulePreload: false,
    license: { fileName: 'licenses.md' },
  },
});
