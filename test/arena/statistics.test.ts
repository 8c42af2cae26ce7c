import { expect, test } from 'vitest';
import { boundedInterval, meanInterval, pairedDifference } from '../../arena/statistics.js';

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

test('pairing removes what the deals have in common', () => {
  const { mean, interval } = pairedDifference([0.2, 0.7, 1], [0.1, 0.5, 0.7]);
  expect(mean).toBeCloseTo(0.2);
  expect(interval[1]).toBeCloseTo(0.2 + (4.3027 * 0.1) / Math.sqrt(3), 4);
  expect(() => pairedDifference([1], [1, 0])).toThrow('cannot pair 1 deals with 2');
});
