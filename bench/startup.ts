// How long the command takes to start, beside Node itself.
import { execFileSync } from 'node:child_process';
import { printTable } from '../cli/print.js';
import { packageFile } from '../io/package-files.js';
import { rates, type Work } from './measure.js';

function run(...args: string[]): Work {
  return () => {
    execFileSync(process.execPath, args, { stdio: 'ignore' });
    return 1;
  };
}

const cli = packageFile('dist', 'cli', 'main.js');
const speed = await rates(
  {
    'node -e 0': run('-e', '0'),
    'nothanks --help': run(cli, '--help'),
    'nothanks eval champion --deals 1': run(cli, 'eval', 'champion', '--deals', '1'),
  },
  9,
);
printTable(
  ['command', 'seconds'],
  Object.entries(speed).map(([name, rate]) => [name, (1 / rate).toFixed(3)]),
);
