import { describe, expect, it } from 'vitest';
import { analyze, loadAgent } from '../../agents/index.js';
import { Solver } from '../../agents/solver/solver.js';
import { encode, Game, type Position } from '../../env/index.js';
import { Random } from '../../env/random.js';
import { readPosition } from '../../env/read-position.js';
import { resolveRules } from '../../env/rules.js';
import { Series } from '../../env/series.js';

/** Plays a series at random, and gives each game's first position, its history and its scores. */
function play(games: number, totals = false) {
  const rules = resolveRules(4);
  const random = new Random(5);
  const series = new Series(rules);
  series.begin({ rules, seats: [null, null, null, null], games, totals, temperature: 0 }, random);
  return Array.from({ length: games }, () => {
    series.deal(random);
    const start = series.game.position();
    for (; !series.game.over; series.playOn()) series.move(random.chance(0.2));
    const { game } = series;
    return { start, history: game.position().history!, scores: game.scores(), winShares: game.winShares() };
  });
}

describe('a series', () => {
  it('moves the first player round, and shows each game the latest ten before it', () => {
    const games = play(13);
    games.forEach(({ start }, index) => {
      expect(start.player).toBe((games[0].start.player + index) % 4);
      expect(start.earlier ?? []).toEqual(
        games.slice(Math.max(0, index - 10), index).map((game) => game.history),
      );
      expect(start).not.toHaveProperty('totals');
      readPosition(start);
    });
  });

  it('gives the totals in its last game only, which the lowest sum then wins', () => {
    const games = play(3, true);
    const sumOf = (count: number) =>
      [0, 1, 2, 3].map((seat) => games.slice(0, count).reduce((sum, { scores }) => sum + scores[seat], 0));
    expect(games.map(({ start }) => start.totals)).toEqual([undefined, undefined, sumOf(2)]);
    expect(games[2].scores).toEqual(play(3)[2].scores);
    expect(games[2].winShares).toEqual(sumOf(3).map((total) => +(total === Math.min(...sumOf(3)))));
  });
});

describe('a position', () => {
  const [{ history }, { start }] = play(2);
  const withGame = (game: unknown) => ({ ...start, earlier: [history, game] });

  it.each([
    [withGame(history.slice(1)), 'position.earlier[1] lists 23 cards, expected the 24 of a whole game'],
    [withGame([]), 'position.earlier[1] lists 0 cards'],
    [
      withGame(history.with(3, { ...history[3], card: history[0].card })),
      `position.earlier[1] lists card ${history[0].card} twice`,
    ],
    [withGame(history.with(3, { ...history[3], card: 99 })), 'position.earlier[1][3].card is 99'],
    [
      withGame(history.with(0, { ...history[0], player: 4 })),
      'position.earlier[1][0].player is 4, expected a seat',
    ],
    [
      withGame(history.with(23, { ...history[23], player: (history[23].player + 1) % 4 })),
      'position.earlier[1][23].player is',
    ],
    [withGame(history.with(5, { ...history[5], tokens: 300 })), 'position.earlier[1][5].tokens is 300'],
    [{ ...start, earlier: Array.from({ length: 11 }, () => history) }, 'send the latest'],
    [{ ...start, totals: [1, 2, 3] }, 'position.totals has 3 entries, expected one for each of the 4 hands'],
    [{ ...start, totals: [1, 2, 3, 40_000] }, 'position.totals[3]'],
  ])('that no series gives is refused: %#', (position, message) => {
    expect(() => readPosition(position)).toThrow(message);
  });

  it('shows a model its totals as points already held', () => {
    const position: Position = { card: 30, tokens: 0, player: 0, hands: [[], [], []], chips: [11, 11, 11] };
    const lead = (totals?: number[]) => encode({ ...position, totals }, { observation: 'derived' })[16];
    expect([lead(), lead([5, 5, 5]), lead([10, 26, 50])]).toEqual([0, 0, 0.5]);
  });

  it('has exact play and hints aim for the lowest total', async () => {
    // After a pass, seat 1 must take, and the game ends on 3, 11 and 2.
    const rules = { minCard: 3, maxCard: 7, removed: 1, chips: 1 };
    const position = { card: 7, tokens: 0, player: 0, hands: [[3], [5], [4]], chips: [1, 0, 2], rules };
    const agent = await loadAgent('advice');
    const shares = (totals?: number[]) =>
      analyze({ ...position, totals }, { agent, exact: true }).pass!.winShares;
    expect(shares()).toEqual([0, 0, 1]);
    expect(shares([0, 0, 2])).toEqual([1, 0, 0]);
    expect(shares([20, 0, 20])).toEqual([0, 1, 0]);
  });

  it("is not solved from another one's totals", () => {
    const position = Game.deal({ rules: { maxCard: 7, removed: 2, chips: 2 }, seed: 1 }).position();
    const solver = new Solver();
    solver.solve(readPosition(position).table);
    expect(solver.solve(readPosition({ ...position, totals: [99, 0, 99] }).table).take.slice(0, 3)).toEqual([
      0, 1, 0,
    ]);
  });
});
