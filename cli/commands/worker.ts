import type { Command } from 'commander';
import { wholeNumber, workersFlag } from '../flags.js';
import { hidingPasswords } from '../hide-passwords.js';
import { untilInterrupted } from '../interrupt.js';

async function run(flags: { queue: string; workers?: number; lease?: number }): Promise<void> {
  const { work } = await import('../../training/experiments/queue/worker.js');
  const { note } = await import('../print.js');
  await untilInterrupted((signal) => work({ ...flags, signal, log: note }));
}

export function addWorker(program: Command): void {
  hidingPasswords(program.command('worker'))
    .description('carry out the runs of sweeps from a queue, until stopped')
    .requiredOption('--queue <url>', 'the redis:// URL that the sweeps use')
    .addOption(workersFlag())
    .option(
      '--lease <seconds>',
      'silence after which its job goes to another worker (default: 30)',
      wholeNumber,
    )
    .action(run);
}
