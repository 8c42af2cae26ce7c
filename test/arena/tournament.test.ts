import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { evaluate } from '../../arena/evaluate.js';
import { readRecords } from '../../arena/records/reader.js';
import { type Tournament, tournament } from '../../arena/tournament.js';
import type { Position } from '../../env/position.js';
import { packageFile } from '../../io/package-files.js';
import { scratch } from '../cli.js';
import { writeModel } from '../serve/fixtures.js';
import { botFile, program, thresholdMove } from './bots.js';

/** A result without its one figure that does not repeat. */
const untimed = (result: Tournament) => ({
  ...result,
  ratings: result.ratings.map((rating) => ({ ...rating, msPerMove: 0 })),
});

test('ratings at mixed tables match a game worked by hand', async () => {
  // With only the 9 to play, whoever takes it loses, and those who spent no chip share the win. Over its three
  // seats, a taker gets 1/3 beside two takers, (0 + 1/4 + 3/4) / 3 beside one of each, and 0 beside two
  // passers: 1/4 in all. The two ratings average 1/3, which leaves 5/12 for the passer.
  const rules = { minCard: 9, maxCard: 9, removed: 0, chips: 2 };
  const { ratings, differences } = await tournament({
    agents: ['taker=threshold:99', 'passer=threshold:-99'],
    rules,
    deals: 4000,
  });
  expect(ratings).toMatchObject([
    { agent: 'passer', games: 12_000, winShare: expect.closeTo(5 / 12, 1.7) },
    { agent: 'taker', games: 12_000, winShare: expect.closeTo(1 / 4, 1.7) },
  ]);
  expect(differences).toMatchObject([
    { agent: 'passer', other: 'taker', difference: expect.closeTo(1 / 6, 1.7) },
  ]);
});

test('two agents that play alike meet the same deals and opponents, and so differ by nothing', async () => {
  const twin = { name: 'twin', act: (position: Position) => thresholdMove(position, 5) };
  const { differences } = await tournament({ agents: ['threshold:5', 'advice', twin], deals: 40 });
  expect(differences).toHaveLength(3);
  // Forty deals without a difference leave room for one in 8.8% of deals, by the binomial bound.
  expect(differences).toContainEqual({
    agent: 'threshold:5',
    other: 'twin',
    difference: 0,
    interval: [expect.closeTo(-0.088, 2), expect.closeTo(0.088, 2)],
  });
});

test('the matrix is what evaluate gives, and the order of entry changes no rating', async () => {
  const agents = ['random', 'threshold:10', 'advice'];
  const options = { deals: 30, players: 4, seed: 7 };
  const { matrix, ratings } = untimed(await tournament({ ...options, agents }));
  expect(matrix).toHaveLength(6);
  for (const { agent, ...result } of matrix) {
    expect((await evaluate({ ...options, agent, against: [result.opponent] })).results).toEqual([result]);
  }
  expect(untimed(await tournament({ ...options, agents: agents.toReversed() })).ratings).toEqual(ratings);
});

test('a tournament needs two agents with different names', async () => {
  await expect(tournament({ agents: ['advice'] })).rejects.toThrow('expected at least 2');
  await expect(tournament({ agents: ['advice', 'random', 'advice'] })).rejects.toThrow(
    '"advice" is entered twice',
  );
});

test('bots that fail are disqualified, and the standings and records are as if they had not entered', async () => {
  let moves = 0;
  const late = { name: 'late', act: () => (++moves > 2000 ? ('fold' as never) : 'pass') };
  const failing = [
    `broken=${botFile('export default (')}`,
    `hanging=${program('if (++state.seen < 5) answer(move)')}`,
    `quitting=${program('process.exit(3)')}`,
    late,
  ];
  const play = async (agents: readonly (string | typeof late)[]) => {
    const record = join(scratch(), 'games');
    const result = await tournament({ agents, deals: 8, seed: 4, timeout: 0.2, record });
    return { ...untimed(result), record, bytes: readFileSync(record, 'hex') };
  };
  const { disqualified, record, ...others } = await play(['random', ...failing, 'advice']);
  expect(await play(['random', 'advice'])).toMatchObject({ ...others, disqualified: [] });
  const position = expect.objectContaining({ card: expect.any(Number) });
  expect(disqualified.toSorted((a, b) => a.agent.localeCompare(b.agent))).toEqual([
    { agent: 'broken', cause: expect.stringContaining('cannot load'), position: null },
    { agent: 'hanging', cause: expect.stringContaining('timed out'), position },
    { agent: 'late', cause: expect.stringContaining('answered "fold"'), position },
    { agent: 'quitting', cause: expect.stringContaining('code 3'), position },
  ]);
  let games = 0;
  for await (const _ of readRecords(record)) games++;
  expect(games).toBe(2 * 2 * 8 * 3);
});

test.each([
  ['', 1],
  ['+search:2000', 2],
])('a model%s whose outputs overflow is disqualified, on %d threads', async (suffix, workers) => {
  const folder = scratch();
  writeModel(folder, 0.2, /card(22|17)$/);
  const options = { deals: 20, workers };
  expect(
    untimed(await tournament({ ...options, agents: ['random', `wild=${folder}${suffix}`, 'advice'] })),
  ).toEqual({
    ...untimed(await tournament({ ...options, agents: ['random', 'advice'] })),
    disqualified: [
      {
        agent: 'wild',
        cause: expect.stringContaining('not finite'),
        position: expect.toSatisfy(({ card, hands }: Position) =>
          [card, ...hands.flat()].some((one) => one === 22 || one === 17),
        ),
      },
    ],
  });
});

test.each([{}, { series: 3 }, { series: 2, totals: true, hiddenChips: true }])(
  'against given opponents, each rating is what evaluate gives under %j',
  async (terms) => {
    const file = `mine=${botFile('export default (_, random) => +(random.next() < 0.2);')}`;
    const agents = ['advice', 'easy', file];
    const options = { ...terms, against: ['advice', 'styles', ['random', 'medium']], deals: 5, seed: 3 };
    const { ratings, matrix, differences, disqualified, against, ...conditions } = await tournament({
      ...options,
      agents,
    });
    expect([against, differences.length, disqualified]).toEqual([
      ['advice', 'styles', 'random, medium'],
      3,
      [],
    ]);
    for (const choice of agents) {
      const { agent, checksum, mean, results, ...own } = await evaluate({ ...options, agent: choice });
      expect(own).toEqual({ ...conditions, history: true, outnumber: false });
      expect(ratings.find((rating) => rating.agent === agent)).toMatchObject({
        ...mean,
        checksum,
        games: 3 * results[0].games,
      });
      expect(matrix.filter((cell) => cell.agent === agent)).toEqual(
        results.map((one) => ({ agent, ...one })),
      );
    }
  },
);

test('against given opponents, there may be 1 to 200 entrants', async () => {
  const agents = Array.from({ length: 201 }, (_, limit) => `threshold:${limit}`);
  const options = { against: ['advice'], deals: 1 };
  expect((await tournament({ ...options, agents: agents.slice(1) })).ratings).toHaveLength(200);
  expect((await tournament({ agents: ['random'], against: ['benchmark-1'], deals: 1 })).matrix).toHaveLength(
    10,
  );
  await expect(tournament({ ...options, agents })).rejects.toThrow('at most 200');
  await expect(tournament({ agents: agents.slice(0, 33) })).rejects.toThrow('--against');
});

test('against given opponents, an entrant that fails late leaves no trace, and nobody plays again', async () => {
  const failingAfter = (name: string, moves: number) => ({
    name,
    act: () => (--moves < 0 ? ('fold' as never) : 'pass'),
  });
  const play = async (others: readonly (string | ReturnType<typeof failingAfter>)[]) => {
    let moves = 0;
    const counter = {
      name: 'counter',
      actBatch: async (all: readonly Position[]) => all.map((one) => (moves++, thresholdMove(one, 5))),
      close: async () => {},
    };
    const record = join(scratch(), 'games');
    const options = { against: ['random', 'advice'], deals: 6, seed: 4, record };
    const result = untimed(await tournament({ ...options, agents: [counter, ...others, 'threshold:9'] }));
    return { ...result, moves, bytes: readFileSync(record, 'hex') };
  };
  const file = botFile('export default ({ history }) => (history.length > 20 ? process.exit(3) : "pass");');
  expect(await play([failingAfter('late', 300), `file=${file}`])).toEqual({
    ...(await play([])),
    disqualified: [
      { agent: 'late', cause: expect.stringContaining('"fold"'), position: expect.any(Object) },
      {
        agent: 'file',
        cause: 'exited with code 3',
        position: expect.objectContaining({ history: expect.toSatisfy(({ length }) => length === 21) }),
      },
    ],
  });
});

test('a bot that is still thinking when another fails is not blamed', async () => {
  const thinker = `thinker=${botFile(`let moves = 0;
    export default async () => (moves++ || (await new Promise((wake) => setTimeout(wake, 1500))), 'take');`)}`;
  const agents = [thinker, `quitter=${botFile('export default () => process.exit(3);')}`, 'advice'];
  const { disqualified } = await tournament({ agents, deals: 1, workers: 2, rules: 'short' });
  expect(disqualified).toMatchObject([{ agent: 'quitter' }]);
});

test('an opponent that fails ends the tournament, and no entrant may take its name', async () => {
  const against = [{ name: 'fragile', act: () => undefined as never }];
  await expect(tournament({ agents: ['advice'], against })).rejects.toMatchObject({
    name: 'AgentError',
    agent: 'fragile',
  });
  await expect(tournament({ agents: ['fragile=advice'], against })).rejects.toThrow('entered twice');
});

test('whatever exists and cannot be loaded is disqualified by name', async () => {
  const [cut, plain, strange, empty, notes] = ['cut', 'plain', 'strange', 'empty', 'notes.txt'].map((name) =>
    join(scratch(), name),
  );
  for (const folder of [cut, plain])
    cpSync(packageFile('models', 'shipped', 'champion-1'), folder, { recursive: true });
  truncateSync(
    join(
      cut,
      readdirSync(cut).find((name) => name.endsWith('.bin'))!,
    ),
    100,
  );
  const { userDefinedMetadata: _, ...model } = JSON.parse(readFileSync(join(plain, 'model.json'), 'utf8'));
  writeFileSync(join(plain, 'model.json'), JSON.stringify(model));
  cpSync(packageFile('test', 'fixtures', 'custom-model-v1'), strange, { recursive: true });
  mkdirSync(empty);
  writeFileSync(notes, '');
  const broken = [cut, plain, strange, empty, notes, packageFile('test', 'fixtures', 'run-v1')];
  const { ratings, disqualified } = await tournament({
    agents: ['advice', ...broken, 'random'],
    players: 7,
    deals: 1,
  });
  expect(ratings).toHaveLength(2);
  expect(disqualified).toEqual(broken.map((agent) => ({ agent, cause: expect.any(String), position: null })));
});

test.each([
  ['typo.mjs', 'no such file'],
  ['mine=runs/typo+search', 'runs/typo'],
  ['champoin', 'Did you mean'],
  ['exec:./typo', 'no program'],
  ['http://', 'not a valid URL'],
])("%s is the caller's mistake, found before any game", async (typo, message) => {
  const act = vi.fn();
  const record = join(scratch(), 'games');
  await expect(tournament({ agents: [{ name: 'spy', act }, 'advice', typo], record })).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(message),
  });
  expect([act.mock.calls, existsSync(record)]).toEqual([[], false]);
});

test('a tournament with no standings replaces no record, and leaves no new one', async () => {
  const [old, fresh] = ['old', 'fresh'].map((name) => join(scratch(), name));
  writeFileSync(old, 'kept');
  const fragile = { name: 'fragile', act: () => undefined as never };
  for (const record of [old, fresh]) {
    for (const options of [{ agents: ['advice', fragile] }, { agents: [fragile], against: ['advice'] }]) {
      const result = await tournament({ ...options, deals: 1, record, overwrite: true });
      expect(result).toMatchObject({ ratings: [], disqualified: [{ agent: 'fragile' }] });
    }
  }
  expect([readFileSync(old, 'utf8'), existsSync(fresh)]).toEqual(['kept', false]);
});

test('each entrant is charged its own time, and progress names the one that holds the rest up', async () => {
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const thinker = (ms: number) => (position: Position) => ((now += ms), thresholdMove(position, 5));
  const slow = {
    name: 'slow',
    actBatch: async (all: readonly Position[]) => all.map(thinker(200)),
    close: async () => {},
  };
  const onProgress = vi.fn();
  const agents = [{ name: 'brisk', act: thinker(0.5) }, slow, 'advice'];
  const { ratings } = await tournament({ agents, deals: 2, onProgress });
  expect(Object.fromEntries(ratings.map(({ agent, msPerMove }) => [agent, msPerMove]))).toEqual({
    brisk: 0.5,
    slow: 200,
    advice: 0,
  });
  expect(onProgress.mock.calls[0]).toEqual([0, 54]);
  expect(new Set(onProgress.mock.calls.map(([, , slowest]) => slowest))).toEqual(
    new Set([undefined, 'slow']),
  );
});

test('a bot is named while its first answer is still awaited', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const actBatch = () => new Promise<never>(() => setImmediate(() => vi.advanceTimersByTime(3000)));
  const onProgress = (_played: number, _games: number, slowest?: string) => {
    if (slowest) throw new Error(`held up by ${slowest}`);
  };
  const agents = ['advice', { name: 'stuck', actBatch, close: async () => {} }];
  await expect(tournament({ agents, deals: 1, onProgress })).rejects.toThrow('held up by stuck');
});
