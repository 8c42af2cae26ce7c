import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { STRANGERS } from '../../agents/strangers.js';
import type { Decision } from '../../env/agent.js';
import { pack, unpack } from '../../io/msgpack.js';
import type { AgentSummary } from '../../serve/api/schemas.js';
import { scratch } from '../cli.js';
import { expectProblem, POOR, POSITION as position, serve, writeModel } from './fixtures.js';

const folder = scratch();
const checksum = writeModel(folder, 0.2);
const { post, send, log } = await serve({
  models: {
    me: folder,
    taker: { name: 'taker', act: () => 'take' },
    broken: { name: 'b', act: () => 'fold' as never },
  },
});
const close = (value: number) => expect.closeTo(value, 6);
const actions = (reply: { body: { decisions: Decision[] } }) =>
  reply.body.decisions.map(({ action }) => action);

describe('POST /v1/act', () => {
  it("gives the first model's move, probabilities, win shares and checksum", async () => {
    const { body, headers } = await post('/v1/act', { position });
    expect(body).toEqual({
      action: 'pass',
      probabilities: { take: close(0.2), pass: close(0.8) },
      winShares: [0.5, 0.3, 0.2].map(close),
    });
    expect(headers.get('model-checksum')).toBe(checksum);
  });

  it("numbers win shares by the position's seats", async () => {
    const { body } = await post('/v1/act', { position: { ...position, history: undefined, player: 1 } });
    expect(body.winShares).toEqual([0.2, 0.5, 0.3].map(close));
  });

  it.each([
    ['threshold:22', 'pass'],
    ['threshold:23', 'take'],
    ['taker', 'take'],
  ])('lets a request pick %s', async (agent, action) => {
    const { body, headers } = await post('/v1/act', { position, agent });
    expect(body).toEqual({
      action,
      probabilities: { take: +(action === 'take'), pass: +(action === 'pass') },
    });
    expect(headers.has('model-checksum')).toBe(false);
  });

  it('takes null for what is absent, as clients in Python, Go and C# send it', async () => {
    const sent = { ...position, hands: [[22], [17], null], history: null, rules: null };
    const nulls = { agent: null, temperature: null, seed: null };
    const { body } = await post('/v1/act', { position: { ...position, history: undefined } });
    expect((await post('/v1/act', { position: sent, ...nulls })).body).toEqual(body);
    expect((await post('/v1/act/batch', { positions: [sent], ...nulls })).body).toEqual({
      decisions: [body],
    });
    expect(
      (await post('/v1/analyze', { position: sent, agent: null, exact: null, objective: null })).status,
    ).toBe(200);
  });

  it('makes a player with no chips take', async () => {
    const broke = { ...position, history: undefined, chips: [0, 22, 8] };
    const { body } = await post('/v1/act', { position: broke, temperature: 5 });
    expect(body).toMatchObject({ action: 'take', probabilities: { take: 1, pass: 0 } });
  });

  it('counts hidden chips from the history, and warns when it must guess', async () => {
    const hidden = { ...position, chips: [10, null, null] };
    expect((await post('/v1/act', { position: hidden })).body.warnings).toBeUndefined();
    const { body } = await post('/v1/act', { position: { ...hidden, history: undefined } });
    expect(body.warnings).toEqual([expect.stringContaining('20 chips were shared evenly')]);
  });

  it.each([folder, './bot.js', 'exec:true', 'http://127.0.0.1:1', '__proto__', ''])(
    'takes %j for no agent',
    async (agent) => {
      expectProblem(await post('/v1/act', { position, agent }), 404, 'unknown_agent', 'unknown agent');
    },
  );

  it('refuses a table that the model was not made for, without telling its folder', async () => {
    const four = { card: 5, tokens: 0, player: 0, hands: [[], [], [], []], chips: [11, 11, 11, 11] };
    const detail = 'position: model "me" plays with 3 players, not 4';
    expectProblem(await post('/v1/act', { position: four }), 422, 'unsupported_table', detail);
  });

  it('lets a request try a model under house rules, with a warning', async () => {
    for (const agent of ['me+anyrules', 'me+anyrules+search:2']) {
      expect((await post('/v1/act', { position: POOR, agent })).body.warnings).toEqual([
        expect.stringContaining('11 chips, not 5'),
      ]);
    }
    expectProblem(await post('/v1/act', { position: POOR }), 422, 'unsupported_table', '+anyrules');
  });

  it("blames an agent's illegal answer on the agent, and logs it", async () => {
    expectProblem(await post('/v1/act', { position, agent: 'broken' }), 500, 'agent_failed', 'no legal move');
    expect(log.at(-1)).toMatchObject({ status: 500, err: { message: expect.stringContaining('"fold"') } });
  });
});

describe('a model whose training diverged', () => {
  it('is refused at the start', async () => {
    const wild = scratch();
    writeModel(wild, 0.2, /./);
    await expect(serve({ models: { me: wild } })).rejects.toThrow('not finite');
  });

  it('fails with 500, and never gives null, where only some positions overflow', async () => {
    const wild = scratch();
    writeModel(wild, 0.2, /card(22|17)$/);
    const server = await serve({ models: { me: wild } });
    for (const [path, body] of [
      ['/v1/act', { position }],
      ['/v1/act', { position, agent: 'me+search:4' }],
      ['/v1/act/batch', { positions: [position] }],
      ['/v1/analyze', { position }],
    ] as const) {
      expectProblem(await server.post(path, body), 500, 'agent_failed', "see the server's log");
      expect(server.log.at(-1)).toMatchObject({ err: { message: expect.stringContaining('not finite') } });
    }
  });
});

describe('POST /v1/act/batch', () => {
  const positions = Array.from({ length: 1000 }, () => position);

  it('gives item i the answer that seed + i gives alone', async () => {
    const batch = await post('/v1/act/batch', { positions: positions.slice(0, 20), temperature: 2, seed: 7 });
    const alone = await Promise.all(
      positions
        .slice(0, 20)
        .map((_, index) => post('/v1/act', { position, temperature: 2, seed: 7 + index })),
    );
    expect(batch.body.decisions).toEqual(alone.map(({ body }) => body));
    expect(new Set(actions(batch)).size).toBe(2);
  });

  it.each([2n ** 64n - 99n, 2n ** 63n - 9n, 2n ** 53n + 1n, -(2n ** 63n)])(
    'reads the seed %d to its last digit, in both formats',
    async (seed) => {
      const asked = { positions: positions.slice(0, 64), agent: 'random' };
      const json = (digits: bigint) =>
        JSON.stringify({ ...asked, seed: 0 }).replace('"seed":0', `"seed": ${digits}`);
      const moves = actions(await post('/v1/act/batch', json(seed)));
      expect(actions(await post('/v1/act/batch', json(seed + 1n))).slice(0, -1)).toEqual(moves.slice(1));
      const headers = { 'content-type': 'application/msgpack', accept: 'application/json' };
      expect(actions(await post('/v1/act/batch', pack({ ...asked, seed }), headers))).toEqual(moves);
    },
  );

  // Odds of 1 to 4, raised to 1 / temperature.
  it.each([
    [0, 0],
    [0.5, 1 / 17],
    [1, 1 / 5],
    [2, 1 / 3],
  ])('takes at temperature %d with chance %d', async (temperature, chance) => {
    const reply = await post('/v1/act/batch', { positions, temperature, seed: 1 });
    const takes = actions(reply).filter((action: string) => action === 'take').length;
    expect(Math.abs(takes - 1000 * chance)).toBeLessThanOrEqual(3 * Math.sqrt(1000 * chance * (1 - chance)));
    expect(reply.body.decisions[0].probabilities.take).toBeCloseTo(0.2);
  });

  it('varies without a seed', async () => {
    const ask = () =>
      post('/v1/act/batch', { positions: positions.slice(0, 64), agent: 'random' }).then(actions);
    expect(await ask()).not.toEqual(await ask());
  });

  it('names the bad item, answers an empty batch, and refuses one over the limit', async () => {
    const bad = await post('/v1/act/batch', { positions: [position, { ...position, card: 22 }] });
    expectProblem(bad, 422, 'invalid_position', 'positions[1].card is 22');
    expect((await post('/v1/act/batch', { positions: [] })).body).toEqual({ decisions: [] });
    const long = await post('/v1/act/batch', { positions: [...positions, position] });
    expectProblem(long, 413, 'batch_too_large', '1001 positions');
  });
});

describe('formats', () => {
  const asked = { position, agent: 'threshold:23' };
  const text = JSON.stringify(asked, null, 2);
  const taken = { action: 'take', probabilities: { take: 1, pass: 0 } };
  const msgpack = { 'content-type': 'application/msgpack' };

  it.each<[string, string | Buffer, Record<string, string>]>([
    ['curl -d', text, { 'content-type': 'application/x-www-form-urlencoded' }],
    ['plain text', text, { 'content-type': 'text/plain;charset=UTF-8' }],
    ['a byte order mark and CRLF', `\ufeff${text.replaceAll('\n', '\r\n')}`, {}],
    ['UTF-16', Buffer.from(`\ufeff${text}`, 'utf16le'), {}],
    ['gzip', gzipSync(text), { 'content-encoding': 'gzip' }],
    ['MessagePack, when JSON is accepted', pack(asked), { ...msgpack, accept: 'application/json' }],
    [
      'MessagePack, when JSON with a charset is accepted',
      pack(asked),
      { ...msgpack, accept: 'application/json; charset=UTF-8, */*;q=0.1' },
    ],
    [
      'JSON, when that is preferred with a charset',
      text,
      { accept: 'application/json;charset=utf-8, application/msgpack;q=0.5' },
    ],
    ['JSON, when nothing on offer is accepted', text, { accept: 'text/html' }],
  ])('reads %s', async (_, body, headers) => {
    expect((await post('/v1/act', body, headers)).body).toEqual(taken);
  });

  it("replies in MessagePack when asked to, or when that is the request's format", async () => {
    for (const reply of [
      await post('/v1/act', asked, { accept: 'application/json;q=0.5, application/msgpack' }),
      await post('/v1/act', pack(asked), msgpack),
    ]) {
      expect(reply.headers.get('content-type')).toBe('application/msgpack');
      expect(unpack(reply.bytes)).toEqual(taken);
    }
  });
});

describe('GET routes', () => {
  it('lists the agents', async () => {
    const { body } = await send('/v1/agents');
    expect(body.default).toBe('me');
    expect(body.agents[0]).toEqual({
      name: 'me',
      description: "Is a model of this server's own.",
      kind: 'model',
      winShares: true,
      checksum,
      players: [3],
      rules: ['standard'],
    });
    expect(body.agents).toContainEqual({
      name: 'advice',
      description: 'Follows four classic tips.',
      kind: 'bot',
      winShares: false,
    });
    expect(body.agents).toContainEqual(expect.objectContaining({ name: 'mcts', kind: 'search' }));
  });

  it('describes each agent by what it is, whatever it is served as, and lists the strangers', async () => {
    const models = { hard: 'threshold:8', deep: 'champion+anyrules+search:9', own: `${folder}+search` };
    const { body } = await (await serve({ models })).send('/v1/agents');
    const { hard, deep, own, ...builtIn } = Object.fromEntries(
      body.agents.map(({ name, description }: AgentSummary) => [name, description]),
    );
    expect([hard, deep, own]).toEqual([
      'Takes any card that raises its score by 8 or less.',
      'Plays as champion does, and looks ahead.',
      "Is a model of this server's own, and looks ahead.",
    ]);
    expect(Object.keys(builtIn)).toEqual(expect.arrayContaining([...STRANGERS.keys()]));
    expect(Object.values(builtIn).join()).not.toContain("this server's own");
  });

  it('counts and logs requests by route, never by the path that was asked for', async () => {
    const fresh = await serve({ models: { me: 'advice' } });
    await fresh.post('/v1/act/batch', { positions: [position, position] });
    await fresh.send('/secret');
    const { body } = await fresh.send('/metrics');
    expect(body).toContain('nothanks_requests_total{route="/v1/act/batch",status="200"} 1\n');
    expect(body).toContain('nothanks_requests_total{route="other",status="404"} 1\n');
    expect(body).toContain('nothanks_decisions_total 2\n');
    expect(body).toContain('process_cpu_seconds_total');
    expect(body).not.toContain('secret');
    expect(fresh.log).toMatchObject([
      { method: 'POST', route: '/v1/act/batch', status: 200 },
      { method: 'GET', status: 404, code: 'unknown_route' },
    ]);
  });
});
