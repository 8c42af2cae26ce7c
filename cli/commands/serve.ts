import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { type Command, InvalidArgumentError } from 'commander';
import { wholeNumber } from '../flags.js';

type Named = [name: string, agent: string];

function addModel(text: string, earlier: Named[] = []): Named[] {
  const at = text.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('Expected NAME=AGENT, such as me=runs/first.');
  return [...earlier, [text.slice(0, at), text.slice(at + 1)]];
}

export function register(program: Command): void {
  program
    .command('serve')
    .description('serve opponents over HTTP, with a table to play at')
    .option('--model <name=agent>', 'serve an agent under a name; the first is the default', addModel)
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option('--port <number>', 'the port to listen on; 0 picks a free one', wholeNumber, 8080)
    .action(async ({ model = [], host, port }: { model?: Named[]; host: string; port: number }) => {
      const { createApp } = await import('../../serve/app.js');
      const server = (await createApp(model)).listen(port, host);
      await once(server, 'listening');
      console.log(`Serving at http://${host}:${(server.address() as AddressInfo).port}`);
    });
}
