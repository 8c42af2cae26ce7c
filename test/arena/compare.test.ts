import { expect, test } from 'vitest';
import { compare, sequentialTest } from '../../arena/compare.js';
import { evaluate } from '../../arena/evaluate.js';
import type { Position } from '../../env/position.js';
import { Random } from '../../env/random.js';
import { thresholdMove } from './bots.js';

/** The verdicts of many tests, on deals that A wins by `up` or loses by `down`, with these chances. */
async function verdicts(
  trials: number,
  margin: number,
  [up, upChance]: number[],
  [down, downChance]: number[],
) {
  const random = new Random(1);
  const deal = () => {
    const ticket = random.next();
    return ticket < upChance ? up : ticket < upChance + downChance ? -down : 0;
  };
  const rates = { better: 0, worse: 0, equal: 0, undecided: 0 };
  for (let trial = 0; trial < trials; trial++) {
    const { verdict } = await sequentialTest(
      async (_, deals) => Array.from({ length: deals }, deal),
      5000,
      margin,
    );
    rates[verdict] += 1 / trials;
  }
  return rates;
}

test.each([
  ['often', [2 / 3, 0.3], [2 / 3, 0.3]],
  ['rarely', [1, 0.005], [1, 0.005]],
  ['by many small gains and few large losses', [1 / 15, 0.3], [1, 0.02]],
])('equals that differ %s are told apart at most one time in twenty', async (_, up, down) => {
  const { better, worse } = await verdicts(500, 0, up, down);
  expect(better + worse).toBeLessThan(0.05);
});

test('a gain of just the margin is rarely called equal, and one of twice that is found', async () => {
  expect((await verdicts(500, 0.01, [1 / 3, 0.1], [1 / 3, 0.07])).equal).toBeLessThan(0.025);
  expect((await verdicts(100, 0.01, [1 / 3, 0.13], [1 / 3, 0.07])).better).toBeGreaterThan(0.97);
});

test('a large difference is told at the first look, from the deals that evaluate plays', async () => {
  const against = ['threshold:5', ['threshold:10', 'random']];
  const found = await compare({ agents: ['new=advice', 'random'], against });
  expect(found).toMatchObject({ verdict: 'better', agents: ['new', 'random'], games: 2 * 2 * 50 * 3 });
  const [a, b] = await Promise.all(
    ['advice', 'random'].map((agent) => evaluate({ agent, against, deals: 50 })),
  );
  const gaps = a.results.map(({ winShare }, row) => winShare - b.results[row].winShare);
  expect(found.results).toMatchObject([
    { opponent: 'threshold:5', difference: expect.closeTo(gaps[0], 9) },
    { opponent: 'threshold:10, random', difference: expect.closeTo(gaps[1], 9) },
  ]);
  expect(found.difference).toBeCloseTo((gaps[0] + gaps[1]) / 2, 9);
  expect(await compare({ agents: ['random', 'advice'], against })).toMatchObject({ verdict: 'worse' });
});

test('later looks play new deals, and running out of them gives no verdict', async () => {
  const actBatch = async (all: readonly Position[]) => all.map((position) => thresholdMove(position, 5));
  const twin = { name: 'twin', actBatch, close: async () => {} };
  const found = await compare({ agents: [twin, 'threshold:5'], against: ['advice'], deals: 120 });
  const [{ winShare }] = (await evaluate({ agent: 'threshold:5', against: ['advice'], deals: 120 })).results;
  expect(found).toMatchObject({ verdict: 'undecided', difference: 0, games: 720 });
  expect(found.results[0].winShares).toEqual([winShare, winShare]);
});

test('two agents that play alike are shown to be equal', async () => {
  const found = await compare({ agents: ['a=advice', 'b=advice'], against: ['random'] });
  expect(found.verdict).toBe('equal');
  expect(found.games).toBeLessThan(10_000);
});
