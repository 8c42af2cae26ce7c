import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { packageFile } from '../io/package-files.js';
import { addAnalyze } from './commands/analyze.js';
import { addCompare, addEval, addReplay, addTournament } from './commands/arena.js';
import { addEnv } from './commands/env.js';
import { addReport, addSweep, addWorker } from './commands/experiments.js';
import { addExploit } from './commands/exploit.js';
import { addExport } from './commands/export.js';
import { addPlay, addReview } from './commands/play.js';
import { addServe } from './commands/serve.js';
import { addTrain } from './commands/train.js';
import { decimal } from './flags.js';

const WITHOUT_MODELS = new Set(['replay', 'worker', 'env']);
const WITHOUT_BOTS = new Set(['replay', 'report', 'export', 'worker']);

/** It sets the default, and so holds for a bot that a config, a sweep or a client names too. */
function addTimeoutFlag(command: Command): void {
  command
    .option('--timeout <seconds>', "time for a bot's start and for each of its moves (default: 10)", decimal)
    .hook('preAction', async () => {
      const flags = command.opts<{ timeout?: number }>();
      if (flags.timeout === undefined) return;
      (await import('../agents/external/outside.js')).setDefaultTimeout(flags.timeout);
      delete flags.timeout;
    });
}

/** A model never names code to run, so each command that may open one lets the user name it. */
function addEncoderFlag(command: Command): void {
  const trains = command.name() === 'train';
  command
    .option(
      trains ? '--encoder <name|file>' : '--encoder <file>',
      trains
        ? "the run's inputs: planes, derived, habits, profiles, combined or a module; repeat it for those that opponents need"
        : 'the module of a custom encoder that a model needs; may be repeated',
      (file: string, files?: string[]) => [...(files ?? []), file],
    )
    .hook('preAction', async () => {
      const flags = command.opts<{ encoder?: string[] | string; resume?: string }>();
      const given = [flags.encoder ?? []].flat();
      const own = trains && flags.resume === undefined ? given.shift() : undefined;
      for (const file of given) await (await import('../models/files/load.js')).loadEncoder(file);
      if (own === undefined) delete flags.encoder;
      else flags.encoder = own;
    });
}

/** The command line. A command imports its code only when it runs, which keeps `--help` quick. */
export function createProgram(): Command {
  const manifest = readFileSync(packageFile('package.json'), 'utf8');
  const { version, description } = JSON.parse(manifest) as Record<string, string>;
  const program = new Command('nothanks').description(description).version(version).exitOverride();
  addTrain(program);
  addEval(program);
  addCompare(program);
  addTournament(program);
  addExploit(program);
  addAnalyze(program);
  addServe(program);
  addPlay(program);
  addReview(program);
  addReplay(program);
  addReport(program);
  addExport(program);
  addSweep(program);
  addWorker(program);
  addEnv(program);
  for (const command of program.commands) {
    if (!WITHOUT_BOTS.has(command.name())) addTimeoutFlag(command);
    if (!WITHOUT_MODELS.has(command.name())) addEncoderFlag(command);
  }
  return program;
}
