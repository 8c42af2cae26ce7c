import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Worker } from 'node:worker_threads';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { analyze } from '../../agents/advice/analysis.js';
import { loadAgent } from '../../agents/external/load.js';
import type { Decision } from '../../env/agent.js';
import { Random } from '../../env/random.js';
import type { AppOptions } from '../../serve/options.js';
import { botFile, program } from '../arena/bots.js';
import { scratch } from '../cli.js';
import { expectProblem, PATIENT, POSITION as position, serve, writeModel } from './fixtures.js';

const folder = scratch();
const checksum = writeModel(folder, 0.9);
/** On its last card, where passing wins and taking loses. */
const endgame = JSON.parse(
  readFileSync(new URL('../fixtures/endgames.jsonl', import.meta.url), 'utf8').split('\n')[0],
);
const { post } = await serve({
  models: { me: folder, searcher: `${folder}+search`, object: await loadAgent(folder) },
});

describe('POST /v1/analyze', () => {
  it('solves an endgame to its known values', async () => {
    const { body } = await post('/v1/analyze', {
      position: endgame.position,
      exact: true,
      objective: 'score',
    });
    expect(body).toMatchObject({ exact: true, action: endgame.score.action });
    expect(body.take.scores).toEqual(endgame.score.take.map((score: number) => expect.closeTo(score, 5)));
  });

  it.each(['me', 'object'])(
    'analyses with %s as the library does, against the opponents named',
    async (name) => {
      const [agent, miser] = await Promise.all([folder, 'threshold:-99'].map((name) => loadAgent(name)));
      const { body } = await post('/v1/analyze', {
        position,
        agent: name,
        opponents: ['threshold:-99', null],
      });
      expect(body).toEqual(analyze(position, { agent, opponents: [miser, null] }));
      expect(body).not.toEqual(analyze(position, { agent }));
    },
  );

  it('refuses opponents that are too few, unknown or unable to play the table', async () => {
    const ask = (opponents: unknown[], asked: object = position) =>
      post('/v1/analyze', { position: asked, agent: 'advice', opponents });
    expectProblem(await ask(['me']), 422, 'invalid_request', 'opponents lists 1, expected 2');
    expectProblem(await ask(['me', folder]), 404, 'unknown_agent', 'unknown agent');
    const four = { card: 5, tokens: 0, player: 0, hands: [[], [], [], []], chips: [11, 11, 11, 11] };
    expectProblem(await ask([null, null, 'me'], four), 422, 'unsupported_table', 'plays with 3 players');
  });

  it('refuses exact play that is beyond the budget', async () => {
    expectProblem(await post('/v1/analyze', { position, exact: true }), 422, 'over_budget', 'too early');
  });
});

describe('searching agents', () => {
  it('move in a thread as they do in the library, under seed + i', async () => {
    const close = { card: 20, tokens: 6, player: 0, hands: [[], [], []], chips: [9, 9, 9] };
    const positions = Array.from({ length: 20 }, () => close);
    const agent = await loadAgent('mcts:4');
    const expected = positions.map((_, index) => agent.act(close, new Random(3 + index, 'agent')));
    const { body } = await post('/v1/act/batch', { positions, agent: 'mcts:4', seed: 3 });
    expect(body.decisions.map(({ action }: Decision) => action)).toEqual(expected);
    expect(new Set(expected).size).toBe(2);
  });

  it.each(['me+search', 'me+search:50', 'searcher'])(
    'include %s, which overrules its model',
    async (agent) => {
      expect((await post('/v1/act', { position: endgame.position })).body.action).toBe('take');
      const { body, headers } = await post('/v1/act', { position: endgame.position, agent });
      expect(body.action).toBe(endgame.win.action);
      expect(headers.get('model-checksum')).toBe(checksum);
    },
  );

  it.each([
    ['advice+search', 'needs a plain model'],
    ['me+search:0', 'playouts from 1'],
    [`${folder}+search`, 'unknown agent'],
  ])('do not include %s', async (agent, detail) => {
    expectProblem(await post('/v1/act', { position, agent }), 404, 'unknown_agent', detail);
  });

  it('have their playouts summed over a batch', async () => {
    const reply = await post('/v1/act/batch', { positions: Array(301).fill(position), agent: 'mcts:1000' });
    expectProblem(reply, 422, 'over_budget', '301000 playouts');
  });
});

describe('a client that leaves', () => {
  it('ends no thread that is starting, so that the next client finds it warm', async () => {
    const threads: Worker[] = [];
    const onWorker = (thread: Worker) => void threads.push(thread);
    process.on('worker', onWorker);
    onTestFinished(() => void process.off('worker', onWorker));
    const cold = await serve({ models: { me: 'advice' } });
    const leave = new AbortController();
    process.once('worker', () => leave.abort());
    await expect(cold.post('/v1/analyze', { position }, {}, leave.signal)).rejects.toThrow('aborted');
    expect((await cold.post('/v1/analyze', { position })).status).toBe(200);
    expect(threads).toHaveLength(1);
  });

  it.each(['answers', 'hangs'])(
    'frees the thread that waits for a bot that %s, which keeps its one process',
    async (how) => {
      const [started, released] = ['started', 'released'].map((name) => join(scratch(), name));
      const bot = botFile(`import { appendFileSync, existsSync } from 'node:fs';
      appendFileSync(${JSON.stringify(started)}, 'started ');
      export default ({ card }) => {
        if (card !== 35) appendFileSync(${JSON.stringify(started)}, 'asked ');
        while (!existsSync(${JSON.stringify(released)})) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
        return 'take';
      };`);
      const served = await serve({ models: { bot }, timeout: 600 });
      const leave = new AbortController();
      const left = served.post('/v1/analyze', { position }, {}, leave.signal).catch(() => undefined);
      await vi.waitUntil(() => readFileSync(started, 'utf8').includes('asked'), PATIENT);
      leave.abort();
      await left;
      await vi.waitUntil(() => served.log.some(({ status }) => status === 499), PATIENT);
      if (how === 'answers') writeFileSync(released, '');
      expect((await served.post('/v1/act', { position, agent: 'mcts:2' })).status).toBe(200);
      writeFileSync(released, '');
      expect((await served.post('/v1/act', { position: { ...position, card: 35 } })).status).toBe(200);
      expect(readFileSync(started, 'utf8')).toBe('started asked ');
    },
  );
});

describe('an analysis that asks a bot', async () => {
  const models = {
    quick: program('answer(move)'),
    slow: program('Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10); answer(move)'),
    broken: program('answer("fold")'),
  };
  const bots = await serve({ models });

  it('is that of the library', async () => {
    const agent = await loadAgent(models.quick);
    onTestFinished(() => agent.close());
    const late = { ...position, rules: { removed: 28 } };
    const { body } = await bots.post('/v1/analyze', { position: late });
    expect(body).toEqual({ ...analyze(late, { agent }), exact: false });
  });

  it('is over budget if the bot is slow, unless it is solved without the bot', async () => {
    const refusal = await bots.post('/v1/analyze', { position, agent: 'slow' });
    expectProblem(refusal, 422, 'over_budget', /agent "slow" takes [\d.]+ ms a move/);
    expect((await bots.post('/v1/analyze', { position: endgame.position, agent: 'slow' })).body.exact).toBe(
      true,
    );
  });

  it('fails with the bot, whose fault is logged', async () => {
    expectProblem(await bots.post('/v1/analyze', { position, agent: 'broken' }), 500, 'agent_failed', 'log');
    expect(JSON.stringify(bots.log)).toContain('fold');
  });
});

describe('a full pool', () => {
  /** A server with an agent whose analyses never end. */
  async function serveStuck(options: AppOptions) {
    const bot = join(scratch(), 'stuck.mjs');
    writeFileSync(bot, 'export default () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);');
    const busy = await serve({ models: { me: 'advice', stuck: bot }, timeout: 600, ...options });
    const pending = (count: number) =>
      vi.waitFor(
        async () => expect((await busy.send('/metrics')).body).toContain(`searches_pending ${count}\n`),
        PATIENT,
      );
    return { busy, pending };
  }

  it.each([1, 2])(
    'of %d gives the thread of a client that left to those waiting, in order',
    async (workers) => {
      const { busy, pending } = await serveStuck({ workers });
      const clients = Array.from({ length: workers }, () => new AbortController());
      const stuck = Promise.allSettled(
        clients.map(({ signal }) => busy.post('/v1/analyze', { position, agent: 'stuck' }, {}, signal)),
      );
      await pending(workers);
      const answered: number[][] = [];
      const waiting = [];
      for (const index of [0, 1, 2, 3]) {
        const reply = busy.post('/v1/act', { position, agent: 'mcts:2' });
        waiting.push(reply.then(({ status }) => answered.push([index, status])));
        await pending(workers + index + 1);
      }
      clients[0].abort();
      await Promise.all(waiting);
      expect(answered).toEqual([0, 1, 2, 3].map((index) => [index, 200]));
      for (const client of clients) client.abort();
      await stuck;
    },
  );

  it('turns searches away, keeps answering moves, and recovers when the clients leave', async () => {
    const { busy, pending } = await serveStuck({ workers: 1, queue: 1 });
    const leave = new AbortController();
    const stuck = Promise.allSettled(
      [1, 2].map(() => busy.post('/v1/analyze', { position, agent: 'stuck' }, {}, leave.signal)),
    );
    await pending(2);

    const refused = await busy.post('/v1/act', { position, agent: 'mcts:2' });
    expectProblem(refused, 503, 'overloaded', 'queue of searches is full');
    expect(refused.headers.get('retry-after')).toBe('1');
    expect((await busy.post('/v1/act', { position })).status).toBe(200);
    expect((await busy.post('/v1/act', { position: {}, agent: 'mcts:2' })).status).toBe(422);

    leave.abort();
    await stuck;
    await pending(0);
    expect((await busy.post('/v1/act', { position, agent: 'mcts:2' })).status).toBe(200);
    expect(busy.log.filter(({ status }) => status === 499)).toHaveLength(2);
  });
});
