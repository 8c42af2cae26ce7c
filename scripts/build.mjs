// Builds dist/: the WebAssembly kernels, the TypeScript and the web page. In a fresh clone, and in a
// global install from git, the build tools are missing, so it installs them first.
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, rmSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { embed } from './embed.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/**
 * @param {string} script
 * @param {string[]} args
 * @returns {void}
 */
function run(script, ...args) {
  const { status } = spawnSync(process.execPath, [script, ...args], { stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

const TSC = 'node_modules/typescript/bin/tsc';
const ASC = 'node_modules/assemblyscript/bin/asc.js';
const VITE = 'node_modules/vite/bin/vite.js';

if (![TSC, ASC, VITE].every((tool) => existsSync(tool))) {
  const npm = process.env.npm_execpath;
  if (!npm) throw new Error('the build tools are missing: run "npm install" first');
  run(
    npm,
    'ci',
    '--ignore-scripts',
    '--include=dev',
    '--global=false',
    '--prefix=.',
    '--no-audit',
    '--no-fund',
  );
}

// A package must not carry the output of source files that have since gone.
if (process.argv.includes('--clean')) rmSync('dist', { recursive: true, force: true });

const modified = (/** @type {string} */ path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
if (modified('models/embedded/kernels.wasm') <= modified('models/assembly/kernels.ts')) {
  run(ASC, '--config', 'models/assembly/asconfig.json');
}
embed();
run(TSC);
run(VITE, 'build', 'play/page', '--logLevel', 'warn');
chmodSync('dist/cli/main.js', 0o755);
