import { once } from 'node:events';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { RunningServer, ServerOptions } from '../../serve/server.js';
import { commaList, wholeNumber } from '../flags.js';
import { untilInterrupted } from '../interrupt.js';

type Flags = Omit<ServerOptions, 'models' | 'allowHosts'> & {
  model?: Map<string, string>;
  allowHost?: string[];
};

function addModel(text: string, earlier: ReadonlyMap<string, string> = new Map()): Map<string, string> {
  const [, name, agent] = /^(.+?)=(.+)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Expected NAME=AGENT, such as me=runs/first.');
  if (earlier.has(name)) throw new InvalidArgumentError('That name is given twice.');
  return new Map(earlier).set(name, agent);
}

function addAll(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...commaList(text)];
}

/** Lets a variable stand in for the flag. An empty one counts as unset, since that is how compose files pass none. */
function orVariable(option: Option, name: string): Option {
  return process.env[name] ? option.env(name) : option;
}

const WINDOWS = process.platform === 'win32';

/** Tells where a new server is, and gives a command that gets a move from it. */
async function printWelcome({ url, defaultAgent, examplePosition, secured }: RunningServer): Promise<void> {
  const { say, shellWord } = await import('../print.js');
  const body = JSON.stringify({ position: examplePosition });
  const curl = [
    `curl ${shellWord(`${url}/v1/act`)}`,
    // The variable's name, so that the token stays out of logs and screenshots.
    ...(secured ? [`-H "Authorization: Bearer ${WINDOWS ? '%NOTHANKS_TOKEN%' : '$NOTHANKS_TOKEN'}"`] : []),
    `-d ${shellWord(WINDOWS ? body.replaceAll('"', '\\"') : body)}`,
  ];
  say(`Serving at ${url}`, `Open that address to play, or ask ${defaultAgent} for a move:`);
  say('', `  ${curl.join(' ')}`, '');
}

async function serve({ model, allowHost, ...flags }: Flags): Promise<void> {
  const { startServer } = await import('../../serve/server.js');
  const server = await startServer({ ...flags, models: model, allowHosts: allowHost });
  await untilInterrupted(async (signal) => {
    await Promise.all([once(signal, 'abort'), printWelcome(server)]);
    await server.stop();
  });
}

export function addServe(program: Command): void {
  const host = new Option('--host <address>', 'the address to listen on').default('127.0.0.1');
  const port = new Option('--port <number>', 'the port to listen on; 0 picks a free one')
    .argParser(wholeNumber)
    .default(8080);
  program
    .command('serve')
    .description('serve opponents over HTTP, with a table to play at')
    .option(
      '--model <name=agent>',
      'serve an agent under a name; repeatable, and the first is the default',
      addModel,
    )
    .addOption(orVariable(host, 'NOTHANKS_HOST'))
    .addOption(orVariable(port, 'PORT'))
    .option('--cors <origins>', 'origins whose pages may call the server, with commas between', addAll)
    .option('--allow-host <names>', 'names to answer to beside loopback ones, as behind a proxy', addAll)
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
    .addHelpText(
      'after',
      '\nNOTHANKS_HOST and PORT stand in for --host and --port.\nSet NOTHANKS_TOKEN to make clients send it as a bearer token.',
    )
    .action(serve);
}
