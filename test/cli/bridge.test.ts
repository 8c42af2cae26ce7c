import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { answerRequests } from '../../cli/bridge/protocol.js';
import { pack, unpack } from '../../io/msgpack.js';
import { runCli } from '../cli.js';
import { ONE_CARD } from '../env/gym/players.js';

function frameOf(message: unknown) {
  const body = pack(message);
  return Buffer.of(0, 0, body.length >> 8, body.length, ...body);
}

async function replies(chunks: Uint8Array[]) {
  const all: unknown[] = [];
  for await (const frame of answerRequests(Readable.from(chunks))) {
    expect(Buffer.from(frame).readUInt32BE()).toBe(frame.length - 4);
    all.push(unpack(frame.subarray(4)));
  }
  return all;
}

const make = (options: object) => ({ command: 'make', protocol: 1, options });
const TABLE = { rules: ONE_CARD, firstPlayer: 0, opponents: ['threshold:99'], reward: 'score' };

test('requests are answered alike, whether they come all at once or byte by byte', async () => {
  const requests = [
    make({ ...TABLE, observation: 'position' }),
    { command: 'reset' },
    { command: 'step', action: 0 },
  ];
  const bytes = Buffer.concat(requests.map(frameOf));
  for (const chunks of [[bytes], Array.from(bytes, (byte) => Uint8Array.of(byte))]) {
    expect(await replies(chunks)).toMatchObject([
      { protocol: 1, observationSpace: null },
      { observation: { card: 10, chips: [2, 2, 2] } },
      { reward: 1, terminated: true, truncated: false, info: { scores: [-1, 7, -2] } },
    ]);
  }
});

test('a batch answers in tensors', async () => {
  const step = { command: 'step', action: Buffer.of(0, 1) };
  const [, , reply] = await replies(
    [make({ ...TABLE, numEnvs: 2 }), { command: 'reset' }, step].map(frameOf),
  );
  expect(reply).toMatchObject({
    observations: { dtype: 'float32', shape: [2, 15] },
    rewards: { dtype: 'float32', shape: [2], data: Buffer.from(Float32Array.of(1, -8).buffer) },
    finalScores: {
      dtype: 'int16',
      shape: [2, 3],
      data: Buffer.from(Int16Array.of(-1, 7, -2, 8, -2, -2).buffer),
    },
  });
});

test('a bad request gets an error, and the stream goes on', async () => {
  const cases = [
    [frameOf({ command: 'reset' }), 'send "make" first'],
    [frameOf({ command: 'jump' }), 'expected a command: make, reset'],
    [frameOf({ ...make({}), protocol: 2 }), 'request.protocol is 2, expected 1'],
    [frameOf(make({ opponents: ['advise'] })), 'Did you mean "advice"?'],
    [Buffer.of(0, 0, 0, 1, 0x92), 'not MessagePack'],
  ] as const;
  expect(await replies([...cases.map(([frame]) => frame), frameOf(make({}))])).toMatchObject([
    ...cases.map(([, message]) => ({
      error: { name: 'InputError', message: expect.stringContaining(message) },
    })),
    { protocol: 1 },
  ]);
});

test('input that stops inside a request is an error', async () => {
  await expect(replies([frameOf(make({})).subarray(0, 9)])).rejects.toThrow('ends 9 bytes into a request');
});

test('the command refuses text at once', async () => {
  const { code, stderr } = await runCli(['env'], { input: '{"command":"make"}\n' });
  expect([code, stderr]).toEqual([2, expect.stringContaining('expected a 4-byte length, then MessagePack')]);
});
