// Trains the recipes in models/recipes/, or those named as arguments, and replaces the shipped models.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/** @type {Set<string>} */
const trained = new Set();

/**
 * Trains a recipe, after the stages whose runs it names, and gives its run's folder. A run that exists is resumed.
 * @param {string} recipe
 * @returns {string}
 */
function train(recipe) {
  const run = join('runs', 'recipes', basename(recipe, '.yaml'));
  if (trained.has(run)) return run;
  for (const [, stage] of readFileSync(recipe, 'utf8').matchAll(/runs\/recipes\/([\w-]+)/g))
    train(`models/recipes/stages/${stage}.yaml`);

  const flags = existsSync(join(run, 'checkpoint.msgpack'))
    ? ['--resume', run]
    : ['--config', recipe, '--out', run];
  const { status } = spawnSync(process.execPath, ['dist/cli/main.js', 'train', ...flags], {
    stdio: 'inherit',
  });
  if (status !== 0) process.exit(status ?? 1);
  trained.add(run);
  return run;
}

const recipes = readdirSync('models/recipes').filter((file) => file.endsWith('.yaml'));
const levels =
  process.argv.length > 2 ? process.argv.slice(2) : recipes.map((file) => basename(file, '.yaml'));

for (const level of levels) {
  const [run, shipped] = [train(`models/recipes/${level}.yaml`), join('models', 'shipped', level)];
  rmSync(shipped, { recursive: true, force: true });
  for (const file of readdirSync(run)) {
    if (file === 'model.json' || file.endsWith('.bin')) cpSync(join(run, file), join(shipped, file));
  }
}
