#!/usr/bin/env node
import { inspect } from 'node:util';
import { CommanderError } from 'commander';
import { codeOf, isInputError, messageOf } from '../input/errors.js';
import { withholdSecrets } from '../io/secrets.js';
import { plainLines } from '../input/plain.js';
import { createProgram } from './program.js';

withholdSecrets();
// Or libtensorflow reports on the processor at every start.
process.env.TF_CPP_MIN_LOG_LEVEL ??= '2';

// A reader that stops early, such as `head`, is no failure.
process.stdout.on('error', (error: Error) => {
  if (codeOf(error) !== 'EPIPE') console.error(`error: cannot write the output: ${error.message}`);
  process.exit(codeOf(error) === 'EPIPE' ? 0 : 1);
});
// Losing the progress display is no reason to lose the work.
process.stderr.on('error', () => undefined);

/** Messages quote paths and bots' words, whose control characters a terminal would obey. */
function printError(text: string): void {
  process.stderr.write(plainLines(text));
}

function fail(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    printError(`${process.env.NOTHANKS_DEBUG ? inspect(error) : `error: ${messageOf(error)}`}\n`);
    process.exitCode = isInputError(error) ? 2 : 1;
  }
}

// Such as an error in an imported module's timer.
process.on('uncaughtException', (error) => {
  fail(error);
  process.exit();
});

const program = createProgram();
for (const command of [program, ...program.commands]) command.configureOutput({ writeErr: printError });
await program.parseAsync().catch(fail);

// Node now exits by itself, unless an imported module has left a timer or a socket open.
for (const stream of [process.stdout, process.stderr]) {
  if (stream.writableLength > 0) await new Promise((flushed) => stream.write('', flushed));
}
setTimeout(() => process.exit(), 200).unref();
