// `sweep`, `worker` and `report`.
import type { Command } from 'commander';
import { InputError } from '../../input/errors.js';
import { jsonFlag, wholeNumber, workersFlag } from '../flags.js';
import { untilInterrupted } from '../interrupt.js';

/** `text` with the user and password of any Redis URL in it blanked out. */
function hidePasswords(text: string): string {
  return text.replace(/(rediss?:\/*).*@/gi, '$1***@');
}

/** Commander quotes an argument that it cannot place, and that may be the queue's URL. */
function hidingPasswords(command: Command): Command {
  return command.configureOutput({ outputError: (text, write) => write(hidePasswords(text)) });
}

interface SweepFlags {
  out?: string;
  queue?: string;
  workers?: number;
  json?: boolean;
}

async function runSweep(plan: string, { json, ...flags }: SweepFlags): Promise<void> {
  if (hidePasswords(plan) !== plan && plan.includes(':/'))
    throw new InputError("expected a sweep file, not a queue's URL: that goes after --queue");
  const { sweep } = await import('../../experiments/sweep.js');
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
    .action(runSweep);
}

async function runWorker(flags: { queue: string; workers?: number; lease?: number }): Promise<void> {
  const { work } = await import('../../experiments/queue/worker.js');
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
    .action(runWorker);
}

async function runReport(runs: string[], flags: { out?: string; overwrite?: boolean }): Promise<void> {
  const { report } = await import('../../experiments/report/report.js');
  const { say } = await import('../print.js');
  say(`Wrote ${(await report({ runs, ...flags })).file}.`);
}

export function addReport(program: Command): void {
  program
    .command('report')
    .description('draw runs and compare them, on one HTML page')
    .argument('<folders...>', 'runs, sweeps, or folders that hold them')
    .option('--out <file>', 'the page to write (default: report.html)')
    .option('--overwrite', 'replace a file that is not an earlier report')
    .action(runReport);
}
