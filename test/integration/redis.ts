import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { vi } from 'vitest';
import { scratch } from '../cli.js';
import { findProgram } from '../needs.js';

export const REDIS_SERVER = findProgram('redis-server');
export const PASSWORD = 'open-sesame';

export const until = <Value>(check: () => Value | Promise<Value>) =>
  vi.waitUntil(check, { timeout: 120_000, interval: 20 });

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** A real server on loopback, with a password, that keeps nothing on disk. */
export async function startRedis(chosenPort?: number, ...moreFlags: string[]) {
  const port = chosenPort ?? (await freePort());
  const flags = ['--bind', '127.0.0.1', '--port', `${port}`, '--save', '', '--requirepass', PASSWORD];
  const child = spawn(REDIS_SERVER!, [...flags, ...moreFlags], { cwd: scratch() });
  const closed = once(child, 'close');
  let output = '';
  child.stdout.on('data', (text) => (output += text));
  await until(() => output.includes('Ready to accept connections'));
  const stop = async () => {
    child.kill('SIGKILL');
    await closed;
  };
  return { port, url: `redis://:${PASSWORD}@127.0.0.1:${port}`, stop };
}
