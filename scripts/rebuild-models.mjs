// Trains the recipes in models/recipes/, or those named as arguments, and replaces the shipped models.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isSweep, LEVELS, trainingOrder } from './recipes.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/** @type {(recipe: string) => string} */
const runOf = (recipe) => join('runs', 'recipes', basename(recipe, '.yaml'));

/**
 * Trains a recipe, or resumes its run if there is one.
 * @param {string} recipe
 * @returns {void}
 */
function train(recipe) {
  const run = runOf(recipe);
  let command = ['train', '--config', recipe, '--out', run];
  if (isSweep(recipe)) command = ['sweep', recipe, '--out', run];
  else if (existsSync(join(run, 'checkpoint.msgpack'))) command = ['train', '--resume', run];
  const { status } = spawnSync(process.execPath, ['dist/cli/main.js', ...command], { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

const levels = process.argv.length > 2 ? process.argv.slice(2) : LEVELS;
const unknown = levels.find((level) => !LEVELS.includes(level));
if (unknown !== undefined) {
  console.error(`There is no recipe for ${JSON.stringify(unknown)}. The levels are ${LEVELS.join(', ')}.`);
  process.exit(1);
}

for (const level of levels) {
  const recipe = `models/recipes/${level}.yaml`;
  for (const stage of trainingOrder(recipe)) train(stage);

  const [run, shipped] = [runOf(recipe), join('models', 'shipped', level)];
  rmSync(shipped, { recursive: true, force: true });
  for (const file of readdirSync(run)) {
    if (file === 'model.json' || file.endsWith('.bin')) cpSync(join(run, file), join(shipped, file));
  }
}
