import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { defineConfig, type Plugin } from 'vite';

/** `build.license` covers only scripts, and the font's licence must travel with it too. */
const fontLicense: Plugin = {
  name: 'font-license',
  generateBundle() {
    const source = readFileSync(createRequire(import.meta.url).resolve('@fontsource/fraunces/LICENSE'));
    this.emitFile({ type: 'asset', fileName: 'font-license.txt', source });
  },
};

export default defineConfig({
  // Relative URLs let the app be mounted under any prefix.
  base: './',
  plugins: [fontLicense],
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
