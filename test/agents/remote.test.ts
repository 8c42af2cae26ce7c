import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { loadAgent, startAgent } from '../../agents/external/load.js';
import { evaluate, type EvaluateOptions } from '../../arena/evaluate.js';
import { tournament } from '../../arena/tournament.js';
import type { Position } from '../../env/position.js';
import { LocalSession } from '../../play/local-session.js';
import { shownPosition, thresholdMove } from '../arena/bots.js';
import { scratch } from '../cli.js';

type Body = { position: Position; positions?: Position[]; agent?: string; seed: number };
/** A reply, or nothing to leave the request hanging. */
type Handler = (
  body: Body,
  request: IncomingMessage,
) => [number, unknown, Record<string, string>?] | undefined;

const servers: Server[] = [];
afterEach(() => {
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
  for (const server of servers.splice(0)) server.close().closeAllConnections();
});

async function serve(handle: Handler) {
  const server = createServer((request, response) => {
    const answer = (body: unknown) => {
      const [status, reply, headers] = handle(body as Body, request) ?? [];
      if (status)
        response.writeHead(status, headers).end(typeof reply === 'string' ? reply : JSON.stringify(reply));
    };
    // A match that fails leaves requests on their way, and the end of the test cuts them off.
    void json(request).then(answer, () => response.destroy());
  });
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}` as const;
}

const decide = (position: Position) => ({ action: thresholdMove(position, 5) });
const honest: Handler = ({ position, positions }) => [
  200,
  positions ? { decisions: positions.map(decide) } : decide(position),
];
const options = { against: ['random'], deals: 4, seed: 1 };
const resultsOf = async (more: EvaluateOptions) => (await evaluate({ ...options, ...more })).results;
const failure = async (handle: Handler, more = {}) =>
  evaluate({ agent: await serve(handle), against: ['threshold:0'], deals: 4, ...more }).catch(
    (error) => error,
  );

test.each<[string, Handler]>([
  ['only the batch route', (body, request) => (body.positions ? honest(body, request) : [404, ''])],
  ['no batch route', (body, request) => (body.positions ? [404, 'Not Found'] : honest(body, request))],
  ['one handler for every path', (body, request) => (body.position ? honest(body, request) : [500, ''])],
  ['a limit on batches', (body, request) => (body.positions?.[3] ? [422, ''] : honest(body, request))],
  [
    'batches that come back short',
    (body, request) => honest({ ...body, positions: body.positions?.slice(1) }, request),
  ],
])('a server with %s plays the same games as the bot it imitates', async (_, handle) => {
  expect(await resultsOf({ agent: await serve(handle) })).toEqual(await resultsOf({ agent: 'threshold:5' }));
});

test('a loaded URL plays as the agent or as the opponent, but not on the spot', async () => {
  const url = await serve(honest);
  const agent = await loadAgent(url);
  const { results } = await evaluate({ agent, against: [agent, url], deals: 3 });
  expect(results).toMatchObject([0, 1].map(() => ({ opponent: url, winShare: expect.closeTo(1 / 3, 12) })));
  await agent.close();
  await expect(startAgent(url, { ask: 'sync' })).rejects.toThrow('only in an evaluation or a tournament');
});

test.each(['/bots', '/bots/', '/bots/v1/act'])(
  'requests to %s carry the path, the name and the token',
  async (path) => {
    vi.stubEnv('NOTHANKS_AGENT_TOKEN', 's3cret\n');
    const seen = new Set<string>();
    const url = await serve((body, request) => {
      seen.add(`${request.url} ${body.agent} ${request.headers.authorization}`);
      return honest(body, request);
    });
    await resultsOf({ deals: 1, agent: `${url}${path}#my bot+search:8` });
    expect([...seen]).toEqual(['/bots/v1/act/batch my bot+search:8 Bearer s3cret']);
  },
);

test('a server that tosses coins gets the same seeds by either route, and none twice', async () => {
  const play = async (hasBatchRoute: boolean) => {
    const seeds: number[] = [];
    const toss = (seed: number) => (seeds.push(seed), { action: seed % 5 === 0 ? 'take' : 'pass' });
    const agent = await serve(({ positions, seed }) => {
      if (!positions) return [200, toss(seed)];
      return hasBatchRoute ? [200, { decisions: positions.map((_, at) => toss(seed + at)) }] : [404, ''];
    });
    return { seeds, evaluation: await resultsOf({ agent }) };
  };
  const [batched, single] = [await play(true), await play(false)];
  expect(single.evaluation).toEqual(batched.evaluation);
  expect(new Set(single.seeds)).toEqual(new Set(batched.seeds));
  expect(new Set(batched.seeds).size).toBe(batched.seeds.length);
});

test('a server is sent the temperature, and is not asked when it has no chips', async () => {
  const asked: unknown[] = [];
  const url = await serve((body, request) => (asked.push(body), honest(body, request)));
  const free = { card: 30, tokens: 0, player: 0, hands: [[], [3], []], chips: [11, 22, 0] };
  const agent = await loadAgent(url);
  expect(await agent.actBatch([{ ...free, player: 2 }, free])).toEqual(['take', 'pass']);
  expect(asked).toEqual([{ positions: [free], seed: expect.any(Number) }]);
  await agent.close();
  await resultsOf({ deals: 1, agent: url, temperature: 0.5 });
  expect(asked.at(-1)).toMatchObject({ temperature: 0.5 });
});

test.each<[string, Handler]>([
  ['answered HTTP 404: unknown agent', () => [404, { detail: 'unknown agent' }]],
  ['answered HTTP 302', () => [302, '']],
  ['(set NOTHANKS_AGENT_TOKEN', () => [401, '']],
  ['answered with no JSON: <html>', () => [200, '<html>']],
  ['answered with no "action" field', () => [200, { move: 'take' }]],
  ['answered "fold", expected "pass" or "take"', () => [200, { action: 'fold' }]],
  ['gave no usable reply: other side closed', (_, request) => void request.socket.destroy()],
])('a server ends the match with: %s', async (problem, handle) => {
  const error = await failure(handle);
  expect(error.message).toMatch(/^agent "http:\/\/127.0.0.1:\d+" /);
  expect(error.message).toContain(problem);
  expect(shownPosition(error).hands).toHaveLength(3);
});

test('a server that closes a connection as it is used again has not failed', async () => {
  const used = new WeakSet();
  let dropped = false;
  const agent = await serve((body, request) => {
    if (!body.positions) return [404, ''];
    if (used.has(request.socket) && !dropped) return void (dropped = !!request.socket.destroy());
    used.add(request.socket);
    return honest(body, request);
  });
  expect(await resultsOf({ agent })).toEqual(await resultsOf({ agent: 'threshold:5' }));
  expect(dropped).toBe(true);
});

test('a server that hangs is timed out', async () => {
  expect((await failure(() => undefined, { timeout: 0.1 })).message).toContain('timed out after 0.1 s');
});

test('a batch that fails is narrowed down to the position at fault', async () => {
  const error = await failure((body, request) =>
    (body.positions ?? [body.position]).some(({ tokens }) => tokens === 5)
      ? [500, 'oops']
      : honest(body, request),
  );
  expect(error.message).toContain('answered HTTP 500: oops\n');
  expect(shownPosition(error).tokens).toBe(5);
});

test('a secret is never shown, even if the server echoes it', async () => {
  vi.stubEnv('NOTHANKS_AGENT_TOKEN', 's3cret');
  const shown = [
    await failure((_, { headers }) => [401, { detail: `bad ${headers.authorization}` }]),
    await failure((_, { headers }) => [403, headers]),
    await failure((_, { headers }) => [200, { action: headers.authorization }]),
  ];
  for (const error of shown) expect(error.message).toContain('Bearer [token]');
  const url = await serve(honest);
  const agent = await loadAgent(url);
  await agent.close();
  shown.push(agent);
  shown.push(await loadAgent(url.replace('//', '//me:s3cret@')).catch((error) => error));
  expect(shown.at(-1).message).toContain('cannot hold a user or a password');
  vi.stubEnv('NOTHANKS_AGENT_TOKEN', 'Bearer s3cret');
  shown.push(await loadAgent(url).catch((error) => error));
  expect(shown.at(-1).message).toContain('expected the bare token');
  expect(inspect(shown, { depth: 6, showHidden: true })).not.toContain('s3cret');
});

const FREE = { card: 30, tokens: 0, player: 0, hands: [[], [], []], chips: [11, 11, 11] };

test.each([
  ['http://localhost:1', true],
  ['http://127.1:1', true],
  ['http://[::1]:1', true],
  ['https://bot.example', false],
  ['http://192.0.2.7:8080', false],
  ['http://localhost.bot.example', false],
  ['http://127.0.0.1.bot.example', false],
  ['http://bot.localhost', false],
] as const)('a bare token goes to loopback only: %s', async (url, isSent) => {
  vi.stubEnv('NOTHANKS_AGENT_TOKEN', 's3cret');
  const sent = new Set();
  vi.stubGlobal('fetch', async (_: URL, { headers }: RequestInit) => {
    sent.add(new Headers(headers).get('authorization'));
    return new Response('', { status: 401 });
  });
  const agent = await loadAgent(url);
  const error = await agent.actBatch([FREE]).catch((thrown) => thrown);
  await agent.close();
  expect([...sent]).toEqual([isSent ? 'Bearer s3cret' : null]);
  expect(error.message.includes(`NOTHANKS_AGENT_TOKEN="${url}=TOKEN"`)).toBe(!isSent);
});

test('a query is sent, but is in no result, record or error, and still tells two entrants apart', async () => {
  const asked = new Set();
  const url = await serve((body, request) => {
    asked.add(request.url);
    const { searchParams } = new URL(request.url!, url);
    if (searchParams.has('v')) return [404, `no ${request.url} for ${searchParams.get('key')}`];
    return honest(body, request);
  });
  const agents = [`${url}/?key=s3cret-a#me`, `${url}/?key=s3cret-b#me`, `${url}/?v=1&key=s3cret%2Fc`];
  const rules = { removed: 31 };
  const record = join(scratch(), 'games.msgpack');
  const result = await tournament({ agents, deals: 1, record, rules });
  expect(asked).toContain('/v1/act/batch?key=s3cret-b');
  expect(result.ratings.map(({ agent }) => agent).sort()).toEqual([`${url}/?…#me`, `${url}/?…2#me`]);
  expect(result.disqualified).toMatchObject([
    { agent: `${url}/?…3`, cause: 'answered HTTP 404: no /v1/act?v=1&key=… for …' },
  ]);
  const shown = [
    result,
    readFileSync(record, 'latin1'),
    await evaluate({ agent: agents[0], against: [agents[1], [agents[1], 'random']], deals: 1, rules }),
    await evaluate({ agent: 'random', against: [[agents[1], 'random', 'random']] }).catch((error) => error),
    await loadAgent(agents[0]),
    (await LocalSession.open({ opponents: [agents[0]], rules: 'standard' })).names,
    await loadAgent('http://[?key=s3cret').catch((error) => error),
  ];
  expect(inspect(shown, { depth: 9, showHidden: true, maxStringLength: null })).not.toContain('s3cret');
});

describe('a busy server', () => {
  /** It refuses its first requests, and notes the route of each. */
  async function busy(refusals: number, status: number, headers: Record<string, string>, timeout = 600) {
    const routes: unknown[] = [];
    const url = await serve((body, request) =>
      routes.push(request.url) > refusals ? honest(body, request) : [status, '', headers],
    );
    return { routes, agent: await loadAgent(url, { timeout }) };
  }

  test.each([
    [429, { 'retry-after': '0' }],
    [503, {}],
  ])('that answers %d with %j is asked again, and still in batches', async (status, headers) => {
    const { routes, agent } = await busy(2, status, headers);
    expect([await agent.actBatch([FREE]), await agent.actBatch([FREE])]).toEqual([['pass'], ['pass']]);
    expect(routes).toEqual(Array(4).fill('/v1/act/batch'));
  });

  test('is left alone for as long as it asks', async () => {
    let isBusy = true;
    const url = await serve((body, request) => {
      if (!isBusy) return honest(body, request);
      refusals++;
      setTimeout(() => (isBusy = false), 200);
      return [429, '', { 'retry-after': '0.3' }];
    });
    let refusals = 0;
    expect([await (await loadAgent(url)).actBatch([FREE]), refusals]).toEqual([['pass'], 1]);
  });

  test.each<Record<string, string>>([
    { 'retry-after': '3600' },
    { 'retry-after': 'Mon, 01 Jan 2001 01:00:00 GMT', date: 'Mon, 01 Jan 2001 00:00:00 GMT' },
  ])('that asks for more than the timeout, by %j, fails at once', async (headers) => {
    const { routes, agent } = await busy(1, 503, headers);
    await expect(agent.actBatch([FREE])).rejects.toThrow('HTTP 503, and asks for a pause of 3600 s');
    expect(routes).toHaveLength(1);
  });

  test('that never recovers fails', async () => {
    const { agent } = await busy(Infinity, 503, {}, 0.2);
    await expect(agent.actBatch([FREE])).rejects.toThrow(/answered HTTP 503|timed out/);
  });
});

describe('with two servers', () => {
  async function tokensSent(variable: (first: string, second: string) => string) {
    const seen = [new Set<unknown>(), new Set<unknown>()];
    const [first, second] = await Promise.all(
      seen.map((sent) =>
        serve((body, request) => (sent.add(request.headers.authorization), honest(body, request))),
      ),
    );
    vi.stubEnv('NOTHANKS_AGENT_TOKEN', variable(first, second));
    const error = await evaluate({ agent: first, against: [`${first}#other`, second], deals: 1 }).then(
      () => undefined,
      (thrown) => thrown,
    );
    return { sent: seen.map((sent) => [...sent]), error };
  }

  test('a bare token is refused before it is sent', async () => {
    const { sent, error } = await tokensSent(() => 'abc');
    expect(sent).toEqual([[], []]);
    expect(error).toMatchObject({ name: 'InputError', message: expect.stringContaining('name its server') });
  });

  test('a token reaches only the server that it names', async () => {
    expect(await tokensSent((_, second) => `${second}/=a=b,c=`)).toEqual({
      sent: [[undefined], ['Bearer a=b,c=']],
    });
    expect(await tokensSent((first, second) => `${first}=one, ${second}=two`)).toEqual({
      sent: [['Bearer one'], ['Bearer two']],
    });
  });
});
