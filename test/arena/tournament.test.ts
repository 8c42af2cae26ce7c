import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { evaluate } from '../../arena/evaluate.js';
import { readRecords } from '../../arena/records/reader.js';
import { tournament } from '../../arena/tournament.js';
import type { Position } from '../../env/position.js';
import { scratch } from '../cli.js';
import { writeModel } from '../serve/fixtures.js';
import { botFile, program, thresholdMove } from './bots.js';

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
  const { matrix, ratings } = await tournament({ ...options, agents });
  expect(matrix).toHaveLength(6);
  for (const { agent, ...result } of matrix) {
    expect((await evaluate({ ...options, agent, against: [result.opponent] })).results).toEqual([result]);
  }
  expect((await tournament({ ...options, agents: agents.toReversed() })).ratings).toEqual(ratings);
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
    'missing.mjs',
    `hanging=${program('if (++state.seen < 5) answer(move)')}`,
    `quitting=${program('process.exit(3)')}`,
    late,
  ];
  const play = async (agents: readonly (string | typeof late)[]) => {
    const record = join(scratch(), 'games');
    const result = await tournament({ agents, deals: 8, seed: 4, timeout: 0.2, record });
    return { ...result, record, bytes: readFileSync(record, 'hex') };
  };
  const { disqualified, record, ...others } = await play(['random', ...failing, 'advice']);
  expect(await play(['random', 'advice'])).toMatchObject({ ...others, disqualified: [] });
  const position = expect.objectContaining({ card: expect.any(Number) });
  expect(disqualified.toSorted((a, b) => a.agent.localeCompare(b.agent))).toEqual([
    { agent: 'broken', cause: expect.stringContaining('cannot load'), position: null },
    { agent: 'hanging', cause: expect.stringContaining('timed out'), position },
    { agent: 'late', cause: expect.stringContaining('answered "fold"'), position },
    { agent: 'missing.mjs', cause: expect.stringContaining('no such file'), position: null },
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
  expect(await tournament({ ...options, agents: ['random', `wild=${folder}${suffix}`, 'advice'] })).toEqual({
    ...(await tournament({ ...options, agents: ['random', 'advice'] })),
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

test("a tournament ends even if nobody is left, but stops at its caller's mistake", async () => {
  expect(await tournament({ agents: ['a.mjs', 'b.mjs'] })).toMatchObject({
    ratings: [],
    disqualified: [{ agent: 'a.mjs' }, { agent: 'b.mjs' }],
  });
  await expect(tournament({ agents: ['random', 'advice', 'champoin'] })).rejects.toThrow('Did you mean');
});
