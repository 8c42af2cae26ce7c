import { expect, test } from 'vitest';
import { boundedInterval, meanInterval, pairedDifference, seedInterval } from '../../arena/statistics.js';
import { Random } from '../../env/random.js';

// From a printed table of Student's t. One 1 among n − 1 zeros has a mean of 1/n and a standard error of 1/n.
test.each([
  [1, 12.7062],
  [2, 4.3027],
  [3, 3.1824],
  [4, 2.7764],
  [9, 2.2622],
  [30, 2.0423],
  [1000, 1.9623],
  [10_000, 1.9602],
])('with %i degrees of freedom, the interval reaches %f standard errors', (degrees, quantile) => {
  const { mean, interval } = meanInterval([1, ...Array(degrees).fill(0)]);
  expect(mean * (degrees + 1)).toBeCloseTo(1, 9);
  expect(interval[1] / mean - 1).toBeCloseTo(quantile, 4);
  expect(1 - interval[0] / mean).toBeCloseTo(quantile, 4);
});

test('one value says nothing about the mean, and none is an error', () => {
  expect(meanInterval([0.4]).interval).toEqual([-Infinity, Infinity]);
  expect(boundedInterval([0.4], 0, 1).interval).toEqual([0, 1]);
  expect(() => meanInterval([])).toThrow('at least one value');
});

test('ten losses or ten wins in a row get the Clopper-Pearson bound, not an empty interval', () => {
  expect(boundedInterval(Array(10).fill(0), 0, 1).interval).toEqual([0, expect.closeTo(0.3085, 4)]);
  expect(boundedInterval(Array(10).fill(1), 0, 1).interval).toEqual([expect.closeTo(0.6915, 4), 1]);
});

// From a printed table of exact binomial intervals.
test.each([
  [1, 100, 0.0003, 0.0545],
  [5, 100, 0.0164, 0.1128],
  [50, 100, 0.3983, 0.6017],
  [10, 1000, 0.0048, 0.0183],
])('%i wins in %i give the Clopper-Pearson interval', (wins, deals, low, high) => {
  const { interval } = boundedInterval(
    Array.from({ length: deals }, (_, deal) => +(deal < wins)),
    0,
    1,
  );
  expect(interval).toEqual([expect.closeTo(low, 3), expect.closeTo(high, 3)]);
});

/** A deal's mean over three games, which all go the same way in half of the deals. */
function dealShare(random: Random, chance: number) {
  const win = () => +random.chance(chance);
  return random.chance(0.5) ? win() : (win() + win() + win()) / 3;
}

const TRIALS = 2000;
/** 95%, less three standard errors of the simulation. */
const LEAST_COVERAGE = 0.935;

test.each([10, 100])('over %i deals, the intervals cover the truth however rare wins are', (deals) => {
  const random = new Random(deals);
  for (const chance of [0.002, 0.01, 0.03, 0.1, 0.33, 0.98]) {
    let [alone, paired] = [0, 0];
    for (let trial = 0; trial < TRIALS; trial++) {
      const shares = Array.from({ length: deals }, () => dealShare(random, chance));
      const [low, high] = boundedInterval(shares, 0, 1).interval;
      alone += +(low <= chance && chance <= high);
      // A rival that lets a quarter of those deals slip.
      const { interval } = pairedDifference(
        shares,
        shares.map((share) => (random.chance(0.25) ? 0 : share)),
      );
      paired += +(interval[0] <= chance / 4 && chance / 4 <= interval[1]);
    }
    expect(Math.min(alone, paired) / TRIALS, `at ${chance}`).toBeGreaterThan(LEAST_COVERAGE);
    // An interval can also cover by being far too wide.
    if (chance === 0.33 && deals >= 100) expect(alone / TRIALS).toBeLessThan(0.98);
  }
});

test('pairing removes what the deals have in common', () => {
  const luck = Array.from({ length: 1000 }, (_, deal) => (deal % 2) * 0.8);
  const { mean, interval } = pairedDifference(
    luck.map((share) => share + 0.02),
    luck,
  );
  expect(mean).toBeCloseTo(0.02, 9);
  expect(interval[1] - interval[0]).toBeLessThan(0.01);
  expect(() => pairedDifference([1], [1, 0])).toThrow('cannot pair 1 deals with 2');
});

test('equal seeds keep the luck of the deals, and unequal ones add their spread', () => {
  const run = (winShare: number) => [{ winShare, interval: [winShare - 0.03, winShare + 0.03] as const }];
  expect(seedInterval([run(0.287), run(0.287)]).interval).toEqual([
    expect.closeTo(0.257, 9),
    expect.closeTo(0.317, 9),
  ]);
  const reach = Math.hypot((4.3027 * 0.01) / Math.sqrt(3), 0.03);
  expect(seedInterval([0.29, 0.3, 0.31].map(run)).interval[1]).toBeCloseTo(0.3 + reach, 5);
});
