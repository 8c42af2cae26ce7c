import { describe, expect, it } from 'vitest';
import { advicePolicy } from '../../agents/baselines.js';
import { policyOf } from '../../env/agent.js';
import type { Position } from '../../env/position.js';
import { Game } from '../../env/game.js';
import { Random } from '../../env/random.js';
import { readPosition } from '../../env/read-position.js';
import { resolveConfig } from '../../training/config.js';
import { League } from '../../training/league/league.js';
import { evolve, initialPopulation, traitsOf } from '../../training/league/population.js';
import { noTraits, Style, Styles } from '../../agents/styles.js';
import { Episode } from '../../env/episode.js';
import { initialState } from '../../training/initial-state.js';
import { playedTrajectory } from './tiny.js';

describe('League', () => {
  it('draws tables and opponents in the proportions of the config', async () => {
    const members = [{ agent: 'advice', weight: 1, players: 3 }];
    const config = resolveConfig({
      players: [{ players: 3, weight: 3 }, 6],
      rules: ['standard', { rules: { chips: 5 }, weight: 0.25 }],
      league: {
        selfPlay: 2,
        scripted: 3,
        snapshots: 4,
        evolved: 0,
        outnumber: 0,
        members,
        mixed: 0,
        noHistory: 0.25,
        hiddenChips: 0.2,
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
      [share(({ rules }) => rules.chips === 5), 0.2],
      [share(({ hidden }) => hidden?.[0] === 'history'), 0.8 * 0.25],
      [share(({ hidden }) => hidden?.[0] === 'chips'), 0.2],
    ]) {
      expect(Math.abs(actual - expected)).toBeLessThan(0.015);
    }
  });
});

describe('a series of the league', () => {
  it.each([1, 3, 6, 10])(
    'has a mean length of %i, and now and then other players halfway',
    async (series) => {
      const league = new League(await initialState(resolveConfig({ series, league: { swaps: 0.3 } })), []);
      const random = new Random(1);
      const drawn = Array.from({ length: 4000 }, () => league.draw(random, 0));
      expect(Math.abs(drawn.reduce((sum, { games }) => sum + games, 0) / 4000 - series)).toBeLessThan(0.15);
      expect(drawn.every(({ games, change }) => games <= 11 && (!change || change.after < games))).toBe(true);
      const long = drawn.filter(({ games }) => games > 1);
      if (series > 1) expect(long.filter(({ change }) => change).length / long.length).toBeCloseTo(0.3, 1);
    },
  );

  it("keeps a member's style, shows the newcomers the earlier games, and is saved across the change", async () => {
    const config = resolveConfig({
      series: 10,
      league: { ...ALONE, members: ['styles'], swaps: 1, noHistory: 0 },
    });
    const league = new League(await initialState(config), [new Styles()]);
    const [episode, twin] = [new Episode(league), new Episode(league)];
    episode.seed(1);
    const styles = new Set();
    do {
      episode.next();
      expect(episode.game.table.earlier).toHaveLength(episode.dealt - 1);
      styles.add(episode.matchup.seats[1]);
      for (episode.playOn(); !episode.game.over; episode.playOn())
        episode.move(episode.game.table.price() < 9);
    } while (!episode.isLastGame);
    expect([...styles]).toEqual([expect.any(Style), expect.any(Style)]);
    twin.restore(episode.save());
    expect([twin.matchup, twin.game.position()]).toEqual([episode.matchup, episode.game.position()]);
  });
});

const ALONE = { selfPlay: 0, scripted: 0, evolved: 0, snapshots: 0, mixed: 0, outnumber: 0 };

describe('a table', () => {
  it('can seat the learner everywhere but in one place', async () => {
    const league = { ...ALONE, members: ['advice'], outnumber: 0.3 };
    const tables = new League(await initialState(resolveConfig({ players: 5, league })), [advicePolicy]);
    const random = new Random(1);
    const learners = Array.from(
      { length: 4000 },
      () => tables.draw(random, 0).seats.filter((seat) => !seat).length,
    );
    expect(new Set(learners)).toEqual(new Set([1, 4]));
    expect(learners.filter((count) => count === 4).length / 4000).toBeCloseTo(0.3, 1);
  });

  it("that hides chips shows a bot of one's own no purse but its own, and no history", async () => {
    const ppo = { games: 4, shards: 1, horizon: 8 };
    const state = await initialState(
      resolveConfig({ hiddenChips: true, league: { ...ALONE, members: ['random'] }, ppo }),
    );
    const seen = new Set<string>();
    const act = ({ chips, history }: Position) => {
      seen.add(`${chips.filter((purse) => purse === null).length} hidden, history ${typeof history}`);
      return 'pass' as const;
    };
    playedTrajectory(state, policyOf({ name: 'teacher', act }), [policyOf({ name: 'member', act })]);
    expect([...seen]).toEqual(['2 hidden, history undefined']);
  });

  it('rates an evolved style by the games in which the learner was alone against it', async () => {
    const league = new League(await initialState(resolveConfig({ league: { ...ALONE, evolved: 1 } })), []);
    const tallies = league.startTallies();
    const matchup = league.draw(new Random(1), 0);
    // Seat 1 takes the only card, so seats 0 and 2 share the win.
    const rules = { minCard: 9, maxCard: 9, removed: 0 };
    const { table } = Game.restore({ players: 3, rules, deck: [9], firstPlayer: 1, moves: 't' });
    league.ended(matchup, table);
    league.ended({ ...matchup, seats: [null, matchup.seats[1], null] }, table);
    expect(tallies.filter(({ games }) => games > 0)).toEqual([{ games: 1, wins: 210 }]);
  });
});

describe('a style', () => {
  // The price is 24 − 4 = 20, with 20 of 24 cards to come. The 23 would link the card to the hand.
  const { table } = readPosition({
    card: 24,
    tokens: 4,
    player: 0,
    hands: [[22], [30], [32]],
    chips: [10, 2, 17],
  });
  const takes = (traits: object) =>
    new Style({ ...noTraits(), rivalLimit: Infinity, ...traits } as never).takeChance(
      table,
      new Random(1),
    ) === 1;

  it.each([
    [{ perPoint: 0.5 }, 12],
    [{ perPointEarly: 0.75 }, 15],
    [{ comfortableChips: 12, perChipShort: 2 }, 4],
    [{ comfortableChips: 7, perChipSpare: -1 }, -3],
    [{ perOpenNeighbour: 3 }, 3],
    [{ perLink: 5 }, 5],
    [{ perRivalChipShort: -2 }, -4],
    [{ perLead: 32 }, 3],
    [{ baseEarly: 6 }, 5],
  ])('with %j pays %d more', (traits, more) => {
    expect([20 - more, 19.9 - more].map((base) => takes({ ...traits, base }))).toEqual([true, false]);
  });

  it('milks a card until a rival would be tempted', () => {
    // The second rival would pay 18.
    const milker = { base: 30, milksUpTo: 20, rivalPerPoint: 0.5 };
    expect([5.9, 6].map((rivalLimit) => takes({ ...milker, rivalLimit }))).toEqual([false, true]);
  });
});

describe('evolution', () => {
  const config = resolveConfig({ players: [3, 5], league: { evolved: 1 } });

  it('moves each table size toward the styles that beat the learner there', () => {
    const random = new Random(1);
    let population = initialPopulation(config);
    for (let generation = 0; generation < 10; generation++) {
      const tallies = population.map(({ genes }, index) => ({
        games: 200,
        wins: 200 * 420 * (index < 32 ? genes[0] : 1 - genes[0]),
      }));
      population = evolve(population, tallies, random);
    }
    const medianBase = (from: number) =>
      population
        .slice(from, from + 32)
        .map((style) => traitsOf(style).base)
        .toSorted((a, b) => a - b)[16];
    expect(medianBase(0)).toBeLessThan(-6);
    expect(medianBase(32)).toBeGreaterThan(10);
  });

  it('waits until every style has been rated', () => {
    const population = initialPopulation(config);
    const tallies = population.map((_, index) => ({ games: index % 32 === 0 ? 1 : 500, wins: index }));
    const genesOf = (styles: typeof population) => styles.map(({ genes }) => genes);
    expect(genesOf(evolve(population, tallies, new Random(1)))).toEqual(genesOf(population));
  });
});

describe('a league with rounds', () => {
  it.each([
    [{ responses: 1 }, 'rounds of 0 and responses of 1, expected both above 0 or both 0'],
    [
      { responses: 1, rounds: 2, responseSteps: '6M' },
      'expected less than steps (12000000), which include them',
    ],
  ])('refuses %j', (league, message) => {
    expect(() => resolveConfig({ steps: '12M', league })).toThrow(message);
  });
});
