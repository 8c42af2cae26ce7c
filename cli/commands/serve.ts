import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ServerOptions } from '../../serve/server.js';
import { commaList, wholeNumber } from '../flags.js';

type Flags = Omit<ServerOptions, 'models'> & { model?: Map<string, string> };

function addModel(text: string, earlier: ReadonlyMap<string, string> = new Map()): Map<string, string> {
  const [, name, agent] = /^(.+?)=(.+)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Expected NAME=AGENT, such as me=runs/first.');
  if (earlier.has(name)) throw new InvalidArgumentError('That name is given twice.');
  return new Map(earlier).set(name, agent);
}

function addOrigins(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...commaList(text)];
}

/** Resolves at the first request to stop. A second one finds no handler, and so ends the process at once. */
function interruption(): Promise<void> {
  return new Promise((resolve) => {
    const heard = (): void => {
      process.off('SIGINT', heard).off('SIGTERM', heard);
      resolve();
    };
    process.on('SIGINT', heard).on('SIGTERM', heard);
  });
}

async function serve({ model, ...flags }: Flags): Promise<void> {
  const [{ startServer }, { printWelcome }] = await Promise.all([
    import('../../serve/server.js'),
    import('../print-welcome.js'),
  ]);
  const server = await startServer({ ...flags, models: model });
  const interrupted = interruption();
  printWelcome(server);
  await interrupted;
  await server.stop();
}

export function addServe(program: Command): void {
  program
    .command('serve')
    .description('serve opponents over HTTP, with a table to play at')
    .option(
      '--model <name=agent>',
      'serve an agent under a name; repeatable, and the first is the default',
      addModel,
    )
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option('--port <number>', 'the port to listen on; 0 picks a free one', wholeNumber, 8080)
    .option('--cors <origins>', 'origins whose pages may call the server, with commas between', addOrigins)
    .option(
      '--workers <count>',
      'threads for searches (default: one for each core but one, up to 4)',
      wholeNumber,
    )
    .option('--queue <count>', 'searches that may wait for a thread (default: 32)', wholeNumber)
    .option('--request-timeout <seconds>', 'the time a client has to send its request', wholeNumber, 10)
    .addOption(
      new Option('--log-level <level>', 'the least that is logged, as JSON on stderr')
        .choices(['debug', 'info', 'warn', 'error', 'silent'])
        .default('info'),
    )
    .addHelpText('after', '\nSet NOTHANKS_TOKEN to make clients send it as a bearer token.')
    .action(serve);
}
