#!/usr/bin/env node
import { readdirSync, readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { codeOf, isInputError, messageOf } from '../env/errors.js';
import { packageFile } from '../env/package-files.js';

const { version, description } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as Record<
  string,
  string
>;

const program = new Command('nothanks').description(description).version(version).exitOverride();
for (const file of readdirSync(new URL('commands', import.meta.url)).filter((name) => name.endsWith('.js'))) {
  const { register } = (await import(`./commands/${file}`)) as { register: (program: Command) => void };
  register(program);
}

// A reader that stops early, such as `head`, is no failure.
process.stdout.on('error', (error: Error) => {
  if (codeOf(error) !== 'EPIPE') console.error(`error: cannot write the output: ${error.message}`);
  process.exit(codeOf(error) === 'EPIPE' ? 0 : 1);
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    console.error(process.env.NOTHANKS_DEBUG ? error : `error: ${messageOf(error)}`);
    process.exitCode = isInputError(error) ? 2 : 1;
  }
}
