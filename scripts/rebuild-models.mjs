// Trains every recipe in models/recipes/, each after those that it names, and replaces the shipped models.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/** @type {Set<string>} */
const trained = new Set();

/**
 * @param {string} name
 * @returns {void}
 */
function train(name) {
  if (trained.has(name)) return;
  trained.add(name);
  const recipe = `models/recipes/${name}.yaml`;
  for (const [, needed] of readFileSync(recipe, 'utf8').matchAll(/runs\/recipes\/([\w-]+)/g)) train(needed);
  const out = `runs/recipes/${name}`;
  const flags = existsSync(join(out, 'checkpoint.msgpack'))
    ? ['--resume', out]
    : ['--config', recipe, '--out', out];
  const { status } = spawnSync(process.execPath, ['dist/cli/main.js', 'train', ...flags], {
    stdio: 'inherit',
  });
  if (status !== 0) process.exit(status ?? 1);
}

for (const level of readdirSync('models/shipped')) {
  train(level);
  const [run, shipped] = [join('runs', 'recipes', level), join('models', 'shipped', level)];
  rmSync(shipped, { recursive: true });
  for (const file of readdirSync(run)) {
    if (file === 'model.json' || file.endsWith('.bin')) cpSync(join(run, file), join(shipped, file));
  }
}
