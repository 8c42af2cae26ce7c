// Trains the recipes in models/recipes/, or those named as arguments, and replaces the shipped models.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/** @type {Set<string>} */
const trained = new Set();

/**
 * Trains a recipe, after the stages whose runs it names, and gives its folder. A run that exists is resumed.
 * A recipe with variants is a sweep.
 * @param {string} recipe
 * @returns {string}
 */
function train(recipe) {
  const run = join('runs', 'recipes', basename(recipe, '.yaml'));
  if (trained.has(run)) return run;
  const text = readFileSync(recipe, 'utf8');
  for (const [, stage] of text.matchAll(/runs\/recipes\/([\w-]+)/g))
    train(`models/recipes/stages/${stage}.yaml`);

  let command = ['train', '--config', recipe, '--out', run];
  if (/^variants:/m.test(text)) command = ['sweep', recipe, '--out', run];
  else if (existsSync(join(run, 'checkpoint.msgpack'))) command = ['train', '--resume', run];
  const { status } = spawnSync(process.execPath, ['dist/cli/main.js', ...command], { stdio: 'inherit' });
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
