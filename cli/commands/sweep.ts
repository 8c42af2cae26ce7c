import type { Command } from 'commander';
import { InputError } from '../../input/errors.js';
import { jsonFlag, workersFlag } from '../flags.js';
import { hidePasswords, hidingPasswords } from '../hide-passwords.js';

interface Flags {
  out?: string;
  queue?: string;
  workers?: number;
  json?: boolean;
}

async function run(plan: string, { json, ...flags }: Flags): Promise<void> {
  if (hidePasswords(plan) !== plan && plan.includes(':/'))
    throw new InputError("expected a sweep file, not a queue's URL: that goes after --queue");
  const { sweep } = await import('../../training/experiments/sweep.js');
  const { checkComplete, printSweep, watchSweep } = await import('../print-sweep.js');
  const { printJson } = await import('../print.js');
  const result = await watchSweep(flags.queue, (controls) => sweep({ plan, ...flags, ...controls }));
  (json ? printJson : printSweep)(result);
  checkComplete(result);
}

export function addSweep(program: Command): void {
  hidingPasswords(program.command('sweep'))
    .description('train and evaluate variants of the settings over several seeds, and rank them')
    .argument('<file>', 'the variants, grid and seeds, as JSON or YAML')
    .option('--out <folder>', "where the runs go (default: runs/ and the file's name)")
    .option('--queue <url>', 'have "nothanks worker" carry out the runs, through this redis:// URL')
    .addOption(workersFlag())
    .addOption(jsonFlag())
    .action(run);
}
