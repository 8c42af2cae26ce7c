import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import express from 'express';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { InputError, loadAgent, loadModelAgent } from '../../agents/index.js';
import { scratch } from '../cli.js';
import { SEEDED } from '../env/deals.js';
import { listen, POSITION as position, serve, writeModel } from '../serve/fixtures.js';

const folder = scratch();
writeModel(folder, 0.2);
const [json, weights] = ['model.json', 'weights-0.2.bin'].map((file) => readFileSync(join(folder, file)));
const server = await serve();
const close = (value: number) => expect.closeTo(value, 6);
const DECISION = {
  action: 'pass',
  probabilities: { take: close(0.2), pass: close(0.8) },
  winShares: [0.5, 0.3, 0.2].map(close),
};

describe('loadAgent', () => {
  it.each(['random', 'threshold:23', 'mcts:8', 'easy', 'champion', 'champion-1', 'champion+search:8'])(
    'gives %s, which decides as the server does',
    async (name) => {
      const agent = await loadAgent(name);
      const guessed = { ...position, history: undefined, chips: [10, null, null] };
      for (const [seed, asked] of [position, position, guessed].entries()) {
        const options = { temperature: 3 * seed, seed };
        const { body } = await server.post('/v1/act', { position: asked, agent: name, ...options });
        expect(agent.decide(asked, options)).toEqual(body);
      }
    },
  );

  it('refuses options, and takes the further arguments of `map`', async () => {
    // @ts-expect-error
    await expect(loadAgent('easy', { temperature: 1 })).rejects.toThrow('unknown option "temperature"');
    expect(await Promise.all(['random', 'advice'].map(loadAgent))).toHaveLength(2);
  });

  it.each([
    ['champoin', 'Did you mean "champion"?'],
    ['runs/first', 'loadModelAgent()'],
    ['constructor', 'unknown agent'],
    ['advice+search', 'needs a model'],
  ])('refuses %s', async (name, message) => {
    await expect(loadAgent(name)).rejects.toThrow(message);
  });
});

describe('loadModelAgent', () => {
  it.each<[string, object]>([
    ['bytes', { json, weights }],
    ['ArrayBuffers', { json: new Uint8Array(json).buffer, weights: new Uint8Array(weights).buffer }],
    [
      'text, and bytes within a larger buffer',
      { json: json.toString(), weights: Buffer.concat([Buffer.of(0), weights]).subarray(1) },
    ],
    ['parsed JSON', { json: JSON.parse(json.toString()), weights }],
  ])('reads %s', async (_, files) => {
    expect((await loadModelAgent(files as never)).decide(position)).toEqual(DECISION);
  });

  it.each(['/mine', '/mine/', '/mine/model.json', '/mine?key=1'])('fetches %s', async (path) => {
    const { url } = await listen(express().use('/mine', express.static(folder)));
    expect((await loadModelAgent(url + path)).decide(position)).toEqual(DECISION);
  });

  it('takes a name, and searches when told to', async () => {
    const agent = await loadModelAgent({ json, weights }, { name: 'mine', search: 8 });
    expect(agent.name).toBe('mine');
    // The model alone gives 0.8 to passing, which on this last card wins for certain.
    const [line] = readFileSync(new URL('../fixtures/endgames.jsonl', import.meta.url), 'utf8').split('\n');
    const endgame = JSON.parse(line);
    expect(agent.decide(endgame.position).probabilities[endgame.win.action as 'pass']).toBe(1);
  });

  it.each<[string, express.RequestHandler, string]>([
    ['has no such folder', (_, response) => void response.sendStatus(404), 'no such file'],
    ['fails', (_, response) => void response.sendStatus(503), 'HTTP 503'],
    [
      'answers every path with its home page',
      (_, response) => void response.send('<!doctype html>'),
      'has no such file',
    ],
  ])("says so when the server %s, without the address's query", async (_, handler, message) => {
    const { url } = await listen(express().use(handler));
    const error = await loadModelAgent(`${url}/mine?key=s3cret`).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(message);
    expect(error.message).not.toContain('s3cret');
  });

  it('gives an agent or an InputError, whatever is done to model.json', async () => {
    const property = fc.asyncProperty(fc.nat(json.length), fc.string({ maxLength: 3 }), async (at, junk) => {
      const damaged = Buffer.concat([json.subarray(0, at), Buffer.from(junk), json.subarray(at + 1)]);
      const outcome = await loadModelAgent({ json: damaged, weights }).catch((thrown) => thrown);
      if (outcome instanceof Error) expect(outcome).toBeInstanceOf(InputError);
      else expect(outcome.decide(position).probabilities).toEqual(DECISION.probabilities);
    });
    await fc.assert(property, { ...SEEDED, numRuns: 200 });
  });
});
