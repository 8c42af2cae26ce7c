#!/usr/bin/env node
import { CommanderError } from 'commander';
import { codeOf, isInputError, messageOf } from '../input/errors.js';
import { createProgram } from './program.js';

// A reader that stops early, such as `head`, is no failure.
process.stdout.on('error', (error: Error) => {
  if (codeOf(error) !== 'EPIPE') console.error(`error: cannot write the output: ${error.message}`);
  process.exit(codeOf(error) === 'EPIPE' ? 0 : 1);
});
// Losing the progress display is no reason to lose the work.
process.stderr.on('error', () => undefined);

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    console.error(process.env.NOTHANKS_DEBUG ? error : `error: ${messageOf(error)}`);
    process.exitCode = isInputError(error) ? 2 : 1;
  }
}
