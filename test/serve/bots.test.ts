import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { botFile, program } from '../arena/bots.js';
import { scratch } from '../cli.js';
import { POSITION, serve } from './fixtures.js';

const FATAL = { ...POSITION, card: 30 };

test.each([
  [
    'a file that hangs',
    botFile(`export default ({ card }) => { while (card === 30); return 'take'; };`),
    0.5,
  ],
  ['a program that exits', program(`if (position.card === 30) process.exit(3); answer('take')`), 60],
])('%s fails that request alone, and is started again', async (_, bot, timeout) => {
  const { post } = await serve({ models: { bot }, timeout });
  const replies = await Promise.all(
    [FATAL, POSITION, POSITION].map((position) => post('/v1/act', { position })),
  );
  expect(replies.map(({ status }) => status)).toEqual([500, 200, 200]);
  const batch = await post('/v1/act/batch', { positions: Array(70).fill(POSITION) });
  expect(batch.body).toEqual({
    decisions: Array(70).fill({ action: 'take', probabilities: { take: 1, pass: 0 } }),
  });
});

test('a bot that is thinking holds up no other request', async () => {
  const [asked, released] = ['asked', 'released'].map((name) => join(scratch(), name));
  const bot = botFile(`import { existsSync, writeFileSync } from 'node:fs';
    export default () => {
      writeFileSync(${JSON.stringify(asked)}, '');
      while (!existsSync(${JSON.stringify(released)})) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
      return 'pass';
    };`);
  const { url, post } = await serve({ models: { bot }, timeout: 600 });
  const thinking = post('/v1/act', { position: POSITION });
  await vi.waitUntil(() => existsSync(asked), 60_000);
  expect((await fetch(`${url}/healthz`)).status).toBe(200);
  expect((await post('/v1/act', { position: POSITION, agent: 'advice' })).status).toBe(200);
  writeFileSync(released, '');
  expect((await thinking).status).toBe(200);
});
