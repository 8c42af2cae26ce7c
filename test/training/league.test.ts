import { describe, expect, it } from 'vitest';
import { advicePolicy } from '../../agents/baselines.js';
import { Random } from '../../env/random.js';
import { resolveConfig } from '../../training/config.js';
import { League } from '../../training/league/league.js';
import { Style } from '../../training/league/styles.js';
import { initialState } from '../../training/state.js';

describe('League', () => {
  it('draws tables and opponents in the proportions of the config', async () => {
    const members = [{ agent: 'advice', weight: 1, players: 3 }];
    const config = resolveConfig({
      players: [3, 3, 3, 6],
      league: {
        selfPlay: 2,
        scripted: 3,
        snapshots: 4,
        evolved: 0,
        outnumber: 0,
        members,
        mixed: 0,
        noHistory: 0.25,
      },
    });
    const state = await initialState(config);
    const league = new League({ ...state, snapshots: [state.weights] }, [advicePolicy]);
    const random = new Random(1);
    const drawn = Array.from({ length: 10_000 }, () => league.draw(random, 1));
    const share = (test: (matchup: (typeof drawn)[0]) => boolean) => drawn.filter(test).length / drawn.length;

    expect(share(({ seats }) => seats[0] === null && new Set(seats.slice(1)).size === 1)).toBe(1);
    expect(share(({ seats, rules }) => seats.length === rules.players)).toBe(1);
    for (const [actual, expected] of [
      [share(({ seats }) => seats[1] === advicePolicy), 0.75 * 0.1],
      [share(({ seats }) => seats[1] === null), 0.75 * 0.2 + 0.25 * (2 / 9)],
      [share(({ seats }) => seats[1] instanceof Style), 0.75 * 0.3 + 0.25 * (3 / 9)],
      [share(({ rules }) => rules.players === 6), 0.25],
      [share(({ history }) => !history), 0.25],
    ]) {
      expect(Math.abs(actual - expected)).toBeLessThan(0.015);
    }
  });
});
