import { once } from 'node:events';
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { pino } from 'pino';
import { expect } from 'vitest';
import { createEncoder } from '../../env/encoders/index.js';
import { bytesOf, checksumOf } from '../../models/model.js';
import { createApp } from '../../serve/app.js';
import type { AppOptions } from '../../serve/options.js';
import { cleanups } from '../cleanups.js';

/** The 26 costs seat 0 another 26 points, less 3 tokens: 23. */
export const POSITION = {
  card: 26,
  tokens: 3,
  player: 0,
  hands: [[22], [17], []],
  chips: [10, 12, 8],
  history: [
    { card: 17, tokens: 4, player: 1 },
    { card: 22, tokens: 2, player: 0 },
  ],
};

/** Under house rules, which the models below play only with `+anyrules`. */
export const POOR = {
  card: 20,
  tokens: 0,
  player: 0,
  hands: [[], [], []],
  chips: [5, 5, 5],
  rules: { chips: 5 },
};

/**
 * Writes a three-player model that takes with the same `chance` everywhere, and returns its checksum. The inputs
 * whose names match `diverged` get weights that are finite, but overflow as soon as two are added.
 */
export function writeModel(folder: string, chance: number, diverged?: RegExp) {
  const encoder = { name: 'planes', version: 1, seats: 3, minCard: 3, maxCard: 35 } as const;
  const { features } = createEncoder(encoder);
  const inputs = features.length;
  const weights = new Float32Array(inputs * 7 + 7);
  features.forEach(({ name }, input) => diverged?.test(name) && weights.fill(3e38, 7 * input, 7 * input + 7));
  // The biases: the logit of taking, three values, and win shares of 1/2, 3/10 and 1/5 from the mover on.
  weights.set([Math.log(chance / (1 - chance)), 0, 0, 0, ...[5, 3, 2].map(Math.log)], inputs * 7);
  const checksum = checksumOf(bytesOf(weights));
  const file = `weights-${chance}.bin`;
  const shapes = [[inputs, 7], [7]].map((shape) => ({ shape, dtype: 'float32' }));
  const made = { reward: 'win', winShares: true, config: {}, seed: 1, steps: 0 };
  const json = {
    modelTopology: {
      config: { layers: [{ class_name: 'Dense', config: { units: 7, activation: 'linear' } }] },
    },
    weightsManifest: [{ paths: [file], weights: shapes }],
    userDefinedMetadata: { formatVersion: 1, encoder, players: [3], rules: ['standard'], checksum, ...made },
  };
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, file), bytesOf(weights));
  writeFileSync(join(folder, 'next.json'), JSON.stringify(json));
  renameSync(join(folder, 'next.json'), join(folder, 'model.json'));
  return checksum;
}

export function clientOf(url: string) {
  async function send(path: string, init?: RequestInit) {
    const response = await fetch(url + path, init);
    const bytes = Buffer.from(await response.arrayBuffer());
    const isJson = response.headers.get('content-type')?.includes('json') && bytes.length > 0;
    const body = isJson ? JSON.parse(bytes.toString()) : bytes.toString();
    return { status: response.status, headers: response.headers, bytes, body };
  }
  /** Text and bytes go as they are, and anything else as JSON. */
  function post(path: string, value: unknown, headers: Record<string, string> = {}, signal?: AbortSignal) {
    const raw = typeof value === 'string' || value instanceof Uint8Array;
    const body = raw ? (value as BodyInit) : JSON.stringify(value);
    return send(path, {
      method: 'POST',
      body,
      headers: { 'content-type': 'application/json', ...headers },
      signal,
    });
  }
  return { url, send, post };
}
export type Client = ReturnType<typeof clientOf>;

/** Serves `app` on loopback until the file's tests are over. */
export async function listen(app: RequestListener) {
  // On a busy machine, a server that closes idle connections may do so just as the client reuses one.
  const server = createServer({ keepAliveTimeout: 0 }, app).listen(0, '127.0.0.1');
  await once(server, 'listening');
  cleanups.push(() => server.close().closeAllConnections());
  return clientOf(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
}

/** A running app, and the lines that it has logged. */
export async function serve(options: AppOptions = {}) {
  const log: Record<string, unknown>[] = [];
  const logger = pino({}, { write: (line) => log.push(JSON.parse(line)) });
  const app = await createApp({ logger, workers: 1, ...options });
  cleanups.push(() => app.close());
  return { ...(await listen(app)), log };
}

export function expectProblem(
  reply: Awaited<ReturnType<Client['send']>>,
  status: number,
  code: string,
  detail: string | RegExp,
) {
  expect(reply.body).toMatchObject({ status, code });
  expect(reply.body.detail).toMatch(detail);
  expect(reply.status).toBe(status);
  expect(reply.headers.get('content-type')).toBe('application/problem+json');
}

/** For `vi.waitFor`: it only catches a hang. */
export const PATIENT = { timeout: 120_000, interval: 25 };
