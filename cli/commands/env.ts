import type { Command } from 'commander';
import { InputError } from '../../input/errors.js';

export function addEnv(program: Command): void {
  program
    .command('env')
    .description('run an environment for another program, in MessagePack on stdin and stdout')
    .addHelpText('after', '\nThe Python package starts this for you. docs/python.md describes the protocol.')
    .action(async () => {
      const { answerRequests } = await import('../bridge/protocol.js');
      if (process.stdin.isTTY)
        throw new InputError('"nothanks env" talks to a program, not a terminal: see docs/python.md');
      // What a user's encoder logs would corrupt the replies.
      globalThis.console = new console.Console(process.stderr);
      for await (const reply of answerRequests(process.stdin)) {
        await new Promise((written) => process.stdout.write(reply, written));
      }
      // A timer left by an encoder must not keep the process alive once its client has gone.
      process.exit(0);
    });
}
