// Trains the shipped levels from models/recipes/, or those named as arguments, and replaces them in models/shipped/.
// A run that was stopped is resumed.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const LEVELS = ['champion', 'hard', 'medium', 'easy', 'beginner'];
const RUNS = join('runs', 'recipes');

/** @type {(level: string) => string} */
function recipeOf(level) {
  if (level === 'champion') return 'models/recipes/champion.yaml';
  const path = join(RUNS, `${level}.yaml`);
  mkdirSync(RUNS, { recursive: true });
  writeFileSync(
    path,
    `${readFileSync('models/recipes/level.yaml', 'utf8')}teacher: models/recipes/teachers/${level}.mjs\n`,
  );
  return path;
}

for (const level of process.argv.length > 2 ? process.argv.slice(2) : LEVELS) {
  if (!LEVELS.includes(level))
    throw new Error(`there is no recipe for ${level}: expected ${LEVELS.join(', ')}`);
  const [run, shipped] = [join(RUNS, level), join('models', 'shipped', level)];
  const flags = existsSync(join(run, 'checkpoint.msgpack'))
    ? ['--resume', run]
    : ['--config', recipeOf(level), '--out', run];
  execFileSync(process.execPath, ['dist/cli/main.js', 'train', ...flags], { stdio: 'inherit' });
  rmSync(shipped, { recursive: true, force: true });
  for (const file of readdirSync(run))
    if (file === 'model.json' || file.endsWith('.bin')) cpSync(join(run, file), join(shipped, file));
}
