import { describe, expect, it } from 'vitest';
import { analysisSchema, analyze, checkAnalysisBudget } from '../../agents/advice/analysis.js';
import { loadPolicyAgent } from '../../agents/external/load.js';
import { type Agent, PolicyAgent } from '../../env/agent.js';
import { Game } from '../../env/game.js';
import type { Table } from '../../env/table.js';
import { InputError } from '../../input/errors.js';
import { withCardsLeft } from './tables.js';

const advice = await loadPolicyAgent('advice');
const opening = { card: 26, tokens: 3, player: 0, hands: [[22], [17], []], chips: [10, 12, 8] };
const takesAll: Agent = { name: 'takes all', act: () => 'take' };

/** Its estimate for seat 0 is the face-up card in percent. */
const model = new PolicyAgent('model', {
  takeChance: () => 0.9,
  winShares: ({ card, tokens }: Table) => [card / 100, tokens / 100, 1 - (card + tokens) / 100],
});

describe('analyze', () => {
  it("averages a model's estimates over the next card after a take, and recommends the model's move", () => {
    // The cards 3 to 35 add up to 627, and 30 of them are unseen.
    const nextCard = (627 - 26 - 22 - 17) / 30 / 100;
    expect(analyze(opening, { agent: model })).toEqual({
      action: 'take',
      exact: false,
      take: { winShares: [expect.closeTo(nextCard, 9), 0, expect.closeTo(1 - nextCard, 9)] },
      pass: { winShares: [0.26, 0.04, 0.7] },
    });
  });

  it('plays out with an agent that has no estimates', () => {
    // Whoever takes first takes all that is left, so the others keep their scores, and the taker loses.
    const { action, take, pass } = analyze(opening, { agent: takesAll });
    expect(take).toEqual({ winShares: [0, 0, 1], scores: [expect.any(Number), 17 - 12, -8] });
    expect(pass).toEqual({ winShares: [0, 0, 1], scores: [22 - 9, expect.any(Number), -8] });
    expect(action).toBe('pass');
  });

  it('estimates scores by playouts under the objective score, even with a model', () => {
    expect(analyze(opening, { agent: model, objective: 'score' }).take.scores).toHaveLength(3);
  });

  it('repeats under a seed, and differs between seeds', () => {
    const [first, again, other] = [1, 1, 2].map((seed) => analyze(opening, { agent: advice, seed }));
    expect(again).toEqual(first);
    expect(other).not.toEqual(first);
    expect(analysisSchema.parse(first)).toEqual(first);
  });

  it("leaves a searching agent's search out of the playouts", async () => {
    const agent = await loadPolicyAgent('mcts:100k');
    expect(analyze(opening, { agent })).toEqual(analyze(opening, { agent: advice }));
  });

  it.each([advice, model])('offers no pass to a player with no chips, with $name', (agent) => {
    const broke = { ...opening, chips: [0, 22, 8] };
    expect(analyze(broke, { agent })).toMatchObject({ action: 'take', pass: null });
  });

  it('solves two cards unasked at every table size, and three only when asked', () => {
    for (let players = 3; players <= 7; players++) {
      const exactWith = (cards: number) =>
        analyze(withCardsLeft(cards, { players, rules: 'short' }).position(), { agent: model }).exact;
      expect([exactWith(2), exactWith(3)]).toEqual([true, false]);
    }
    expect(analyze(withCardsLeft(3).position(), { agent: model, exact: true }).exact).toBe(true);
  });

  it('refuses exact play early in a game, as the budget check does', () => {
    const game = Game.deal({ seed: 1 });
    const options = { agent: advice, exact: true };
    expect(() => analyze(game.position(), options)).toThrow(/24 cards are left/);
    expect(() => checkAnalysisBudget(game.table, options)).toThrow(InputError);
  });

  it("asks about the agent's rules only when it needs the agent", () => {
    const agent = new PolicyAgent('picky', {
      takeChance: () => 1,
      checkRules() {
        throw new InputError('not these rules');
      },
    });
    expect(() => analyze(opening, { agent })).toThrow('not these rules');
    expect(analyze(withCardsLeft(1).position(), { agent }).exact).toBe(true);
  });

  it('passes on a warning about guessed purses', () => {
    const { warnings } = analyze({ ...opening, chips: [10, null, null] }, { agent: model });
    expect(warnings).toEqual([expect.stringContaining('shared evenly')]);
  });

  it('names a bad option', () => {
    expect(() => analyze(opening, { agent: advice, objective: 'wins' as never })).toThrow(
      'options.objective is "wins", expected "win" or "score"',
    );
    expect(() => analyze(opening, { agent: 'advice' as never })).toThrow(/options.agent is "advice"/);
  });
});
