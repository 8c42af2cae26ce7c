import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import type { Position } from '../../env/position.js';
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

const PURSES = '[10,null,null]';
const takesIfHidden = ({ chips }: Position) => (JSON.stringify(chips) === PURSES ? 'take' : 'pass');

test.each([
  [
    'a file',
    botFile(`export default ({ chips }) => JSON.stringify(chips) === '${PURSES}' ? 'take' : 'pass';`),
  ],
  ['an object', { name: 'bot', act: takesIfHidden }],
])("%s is shown no rival's purse that the request hid", async (_, bot) => {
  const { post } = await serve({ models: { bot } });
  const positions = [
    { ...POSITION, chips: [10, null, null], history: undefined },
    { ...POSITION, chips: [10, null, null] },
    // Its own is counted from the history.
    { ...POSITION, chips: [null, null, null] },
    { ...POSITION, chips: [null, null, null], history: undefined },
    POSITION,
  ];
  const take = { action: 'take', probabilities: { take: 1, pass: 0 } };
  const pass = { action: 'pass', probabilities: { take: 0, pass: 1 } };
  expect((await post('/v1/act/batch', { positions })).body.decisions).toEqual([take, take, take, pass, pass]);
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
