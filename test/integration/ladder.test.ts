import { describe, expect, it } from 'vitest';
import { evaluate } from '../../arena/evaluate.js';
import { LEVELS } from '../../models/sources.js';

describe('the shipped levels', () => {
  it.each([1, 2, 3, 4])('level %i clearly beats a pair of the level below', async (level) => {
    const { results } = await evaluate({
      agent: LEVELS[level],
      against: [LEVELS[level - 1]],
      // The steps grow smaller toward the top.
      deals: 80 * 3 ** level,
      workers: 1,
    });
    expect(results[0].interval[0]).toBeGreaterThan(1 / 3);
  });

  it.each([3, 5])('get harder for a simple player, level by level, at %i seats', async (players) => {
    const { results } = await evaluate({
      agent: 'advice',
      against: LEVELS,
      players,
      deals: 1500 / players,
      workers: 1,
    });
    const shares = results.map(({ winShare }) => winShare);
    expect(shares).toEqual(shares.toSorted((a, b) => b - a));
    expect(results[0].interval[0]).toBeGreaterThan(1 / players);
  });
});
