// Trains the recipes in models/recipes/, or those named as arguments, and replaces the shipped models.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const recipes = readdirSync('models/recipes').filter((file) => file.endsWith('.yaml'));
const levels =
  process.argv.length > 2 ? process.argv.slice(2) : recipes.map((file) => basename(file, '.yaml'));

for (const level of levels) {
  const [run, shipped] = [join('runs', 'recipes', level), join('models', 'shipped', level)];
  const flags = existsSync(join(run, 'checkpoint.msgpack'))
    ? ['--resume', run]
    : ['--config', `models/recipes/${level}.yaml`, '--out', run];
  const { status } = spawnSync(process.execPath, ['dist/cli/main.js', 'train', ...flags], {
    stdio: 'inherit',
  });
  if (status !== 0) process.exit(status ?? 1);

  rmSync(shipped, { recursive: true, force: true });
  for (const file of readdirSync(run)) {
    if (file === 'model.json' || file.endsWith('.bin')) cpSync(join(run, file), join(shipped, file));
  }
}
