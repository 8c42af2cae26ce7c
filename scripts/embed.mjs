// Copies the kernels and the shipped models into modules under models/embedded/. A module is the one kind of file
// that every bundler and runtime carries with no set-up, and each model gets its own so that it loads on demand.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Leaves an unchanged module alone, so that the compiler can skip it.
 * @param {string} name
 * @param {string[]} lines
 * @returns {void}
 */
function writeModule(name, lines) {
  const path = join('models', 'embedded', `${name}.ts`);
  const text = ['// Written by scripts/embed.mjs.', ...lines, ''].join('\n');
  if (!existsSync(path) || readFileSync(path, 'utf8') !== text) writeFileSync(path, text);
}

/** @returns {void} */
export function embed() {
  const kernels = readFileSync(join('models', 'embedded', 'kernels.wasm'), 'base64');
  writeModule('kernels', [`export const KERNELS: string = '${kernels}';`]);

  const names = readdirSync(join('models', 'shipped'));
  for (const name of names) {
    const json = JSON.parse(readFileSync(join('models', 'shipped', name, 'model.json'), 'utf8'));
    const weights = readFileSync(join('models', 'shipped', name, json.weightsManifest[0].paths[0]), 'base64');
    writeModule(name, [
      `export const json: string = ${JSON.stringify(JSON.stringify(json))};`,
      `export const weights: string = '${weights}';`,
    ]);
  }
  writeModule('models', [
    'export const EMBEDDED_MODELS: Record<string, () => Promise<{ json: string; weights: string }>> = {',
    ...names.map((name) => `  '${name}': () => import('./${name}.js'),`),
    '};',
  ]);
}
