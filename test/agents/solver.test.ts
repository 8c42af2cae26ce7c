import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { analyze } from '../../agents/advice/analysis.js';
import { loadPolicyAgent } from '../../agents/external/load.js';
import { checkSolvable } from '../../agents/solver/budget.js';
import { Solver } from '../../agents/solver/solver.js';
import { Game } from '../../env/game.js';
import { Random } from '../../env/random.js';
import type { Table } from '../../env/table.js';
import { withCardsLeft } from './tables.js';

const endgames = readFileSync(new URL('../fixtures/endgames.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const agent = await loadPolicyAgent('advice');
const near = (values: number[]) => values.map((value) => expect.closeTo(value, 5));

/** Expected final scores by the definition: no memo, and every move through the rules engine. */
function plainScores(table: Table, take: boolean): number[] {
  const next = table.clone();
  const seats = Array.from({ length: table.players }, (_, seat) => seat);
  const best = (at: Table) => {
    const taken = plainScores(at, true);
    const passed = at.forced ? taken : plainScores(at, false);
    return taken[at.player] - passed[at.player] < 1e-9 ? taken : passed;
  };
  if (take) next.take();
  else next.pass();
  if (!take) return best(next);
  if (next.over) return seats.map((seat) => next.score(seat));
  const all = Array.from(next.unseen.subarray(0, next.unseenCount), (card) => {
    const flipped = next.clone();
    flipped.flip(card);
    return best(flipped);
  });
  return seats.map((seat) => all.reduce((sum, scores) => sum + scores[seat], 0) / all.length);
}

describe('the solver', () => {
  it.each([
    ['win', 'winShares'],
    ['score', 'scores'],
  ] as const)('matches the recorded endgames under the objective %s', (objective, field) => {
    expect(endgames).toHaveLength(40);
    for (const { position, [objective]: known } of endgames) {
      expect(analyze(position, { agent, exact: true, objective })).toMatchObject({
        action: known.action,
        exact: true,
        take: { [field]: near(known.take) },
        pass: known.pass ? { [field]: near(known.pass) } : null,
      });
    }
  });

  it('agrees with plain recursion on tiny decks, whatever it solved before', () => {
    const solver = new Solver('score');
    const random = new Random(1);
    for (const [players, maxCard] of [
      [3, 7],
      [4, 6],
      [3, 6],
      [3, 7],
    ]) {
      const rules = { maxCard, removed: 1, chips: 1 };
      const game = Game.deal({ players, rules, seed: random.below(1000) });
      for (const { table } = game; !game.over; game.move(table.forced || random.chance(0.4)))
        expect(solver.solve(table).take.slice(players)).toEqual(near(plainScores(table, true)));
    }
  });

  it('takes on three cards and refuses four, at every table size of the named rules', () => {
    for (const rules of ['standard', 'tactical', 'short'] as const) {
      for (let players = 3; players <= 7; players++) {
        expect(() => checkSolvable(withCardsLeft(3, { players, rules }).table)).not.toThrow();
        expect(() => new Solver().solve(withCardsLeft(4, { players, rules }).table)).toThrow(
          /4 cards are left.* covers 3$/,
        );
      }
    }
  });

  it.each([
    [{ chips: 100 }, 3],
    [{ minCard: 1, maxCard: 60, removed: 57 }, 3],
    [{ minCard: 1, maxCard: 60, removed: 0, chips: 100 }, 60],
  ])('refuses a game that the rules %j make too large', (rules, cards) => {
    const { table } = withCardsLeft(cards, { players: 7, rules });
    expect(() => new Solver().solve(table)).toThrow(/too early for exact play/);
  });
});
