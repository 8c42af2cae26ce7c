import { describe, expect, it } from 'vitest';
import { analysisSchema, analyze, checkAnalysisBudget } from '../../agents/advice/analysis.js';
import { judge } from '../../agents/advice/judge.js';
import { playoutValues } from '../../agents/advice/playouts.js';
import { reasonToPass, reasonToTake } from '../../agents/advice/reasons.js';
import { loadPolicyAgent } from '../../agents/external/load.js';
import { hasWinInHand } from '../../agents/solver/solver.js';
import { type Agent, decide, PolicyAgent } from '../../env/agent.js';
import { Game } from '../../env/game.js';
import { Random } from '../../env/random.js';
import { readPosition } from '../../env/read-position.js';
import { InputError } from '../../input/errors.js';
import { withCardsLeft } from './tables.js';

const advice = await loadPolicyAgent('advice');
const opening = { card: 26, tokens: 3, player: 0, hands: [[22], [17], []], chips: [10, 12, 8] };
const takesAll: Agent = { name: 'takes all', act: () => 'take' };

const passesAll: Agent = { name: 'passes all', act: () => 'pass' };
const threshold = await loadPolicyAgent('threshold:10');
const released = await loadPolicyAgent('champion-1');

/** The 5, 11 and 23 are taken, and seat 0 faces the last card. */
const lastCard = (card: number, tokens: number, chips: number[]) => ({
  card,
  tokens,
  player: 0,
  hands: [[5], [11], [23]],
  chips,
  rules: { minCard: 5, maxCard: 23, removed: 15, chips: 2 },
});

describe('the judge', () => {
  it('values each move against the opponents that are named', () => {
    // Whoever takes first takes all that is left, so the others keep their scores, and the taker loses.
    const after = (...opponents: Agent[]) => analyze(opening, { agent: takesAll, opponents }).pass;
    expect(after(takesAll, passesAll)).toEqual({
      winShares: [0, 0, 1],
      scores: [22 - 9, expect.any(Number), -8],
    });
    expect(after(passesAll, takesAll)).toEqual({
      winShares: [0, 1, 0],
      scores: [22 - 9, 17 - 11, expect.any(Number)],
    });
  });

  it('counts the opponents from the mover', () => {
    const { pass } = analyze(
      { ...opening, player: 2 },
      { agent: takesAll, opponents: [passesAll, takesAll] },
    );
    expect(pass!.scores).toEqual([22 - 9, expect.any(Number), -7]);
  });

  it('overrules the coach by a clear gap', () => {
    // The 25 is a gift to seat 2, who has the chips to wait for it. Long playouts give about 28% and 51%.
    const position = {
      card: 25,
      tokens: 1,
      player: 0,
      hands: [[3], [16, 29], [6, 24, 26, 27, 28, 32, 33]],
      chips: [1, 5, 26],
    };
    const history = [
      [6, 1, 2],
      [33, 3, 2],
      [16, 2, 1],
      [28, 4, 2],
      [26, 3, 2],
      [27, 6, 2],
      [3, 1, 0],
      [29, 4, 1],
      [32, 4, 2],
      [24, 6, 2],
    ].map(([card, tokens, player]) => ({ card, tokens, player }));
    expect(released.act({ ...position, history })).toBe('take');
    const { action, close, take, pass } = analyze({ ...position, history }, { agent: released });
    expect({ action, close }).toEqual({ action: 'pass', close: false });
    expect(Math.abs(take.winShares[0] - 0.28)).toBeLessThan(0.08);
    expect(Math.abs(pass!.winShares[0] - 0.51)).toBeLessThan(0.08);
  });

  it("advises the higher figure outside its margin, and the coach's move inside it", () => {
    const game = Game.deal({ seed: 3 });
    const random = new Random(1);
    const seen = new Set<boolean>();
    for (const { table } = game; !game.over;) {
      const own = decide(advice.policy, table, random);
      if (!table.forced) {
        const options = { coach: advice.policy, opponents: [threshold.policy, threshold.policy], seed: 1 };
        const { action, close, margin, take, pass } = judge(table, { ...options, playouts: 60 });
        const gain = take.winShares[table.player] - pass!.winShares[table.player];
        if (Math.abs(gain) > margin) expect([action, close]).toEqual([gain > 0 ? 'take' : 'pass', false]);
        if (close) expect(action).toBe(own ? 'take' : 'pass');
        seen.add(close);
      }
      game.move(own);
    }
    expect(seen.size).toBe(2);
  });

  it('states a margin that holds about 95% of estimates', () => {
    const { table } = withCardsLeft(8, { seed: 4 });
    const seats = [advice.policy, threshold.policy, advice.policy];
    const estimates = Array.from({ length: 200 }, (_, seed) =>
      playoutValues(table, seats, { seed, playouts: 100 }),
    );
    const gaps = estimates.map(({ take, pass }) => take[table.player] - pass![table.player]);
    const mean = gaps.reduce((sum, gap) => sum + gap) / gaps.length;
    const within = (scale: number) =>
      gaps.filter((gap, seed) => Math.abs(gap - mean) <= scale * estimates[seed].winMargin).length /
      gaps.length;
    expect(within(1)).toBeGreaterThan(0.9);
    expect(within(0.5)).toBeLessThan(0.85);
  });

  it('takes a win in hand, which only exact play sends round for more tokens', () => {
    // The 6 joins the 5. Either opponent would lose by taking it, so with exact play it comes back.
    const position = lastCard(6, 0, [2, 2, 2]);
    expect(analyze(position, { agent: passesAll, exact: true })).toMatchObject({
      action: 'pass',
      exact: true,
    });
    for (const opponents of [undefined, [passesAll, passesAll]]) {
      const { action, reason } = analyze(position, { agent: passesAll, opponents });
      expect([action, reason]).toEqual(['take', 'Taking it wins the game.']);
    }
  });

  it('gives a win in hand its whole figure, though the coach would let it go', () => {
    const rules = {
      minCard: 5,
      maxCard: 40,
      excluded: Array.from({ length: 28 }, (_, at) => 11 + at),
      removed: 1,
    };
    const position = { card: 6, tokens: 0, player: 0, hands: [[5], [39], [40]], chips: [20, 7, 6], rules };
    const { action, take } = analyze(position, { agent: passesAll, opponents: [takesAll, takesAll] });
    expect([action, take.winShares]).toEqual(['take', [1, 0, 0]]);
  });

  it('sees a win in hand only where no cards to come can undo it', () => {
    const wins = (rival: number) => {
      const excluded = Array.from({ length: 14 }, (_, at) => 26 + at).filter((card) => card !== rival);
      const rules = { minCard: 5, maxCard: 40, excluded, removed: 18, chips: 2 };
      return hasWinInHand(
        readPosition({ ...lastCard(6, 0, [2, 2, 2]), hands: [[5], [rival], [40]], rules }).table,
      );
    };
    // The dearest unseen card is the 25, which would make the hand worth 30.
    expect([wins(30), wins(31)]).toEqual([false, true]);
  });

  it('answers known opponents on the last card as well as can be, whatever the coach would do', () => {
    // Taking the 15 loses, now or with 3 tokens. Passed twice, it is forced on seat 1.
    const position = lastCard(15, 0, [3, 1, 2]);
    const { action, pass, margin } = analyze(position, {
      agent: takesAll,
      opponents: [passesAll, passesAll],
    });
    expect([action, pass!.winShares, margin]).toEqual(['pass', [1, 0, 0], 0]);
  });

  it('milks the last card from opponents who have shown that they will not spoil it', () => {
    const missed = [];
    for (let seed = 0; missed.length < 3; seed++) {
      const game = Game.deal({ seed });
      const { table } = game;
      const move = () =>
        game.move(decide((table.player === 0 ? released : advice).policy, table, new Random(0)));
      while (table.cardsLeft > 0) move();
      while (!game.over && (table.player !== 0 || table.forced)) move();
      if (game.over || table.price() > 0) continue;
      const position = game.position();
      const exact = analyze(position, { agent: released, exact: true });
      while (!game.over) move();
      if (exact.action === 'take' && exact.take.winShares[0] === 0 && table.winShare(0) === 1)
        missed.push(position);
    }
    for (const position of missed) {
      expect(analyze(position, { agent: released })).toMatchObject({
        action: 'pass',
        exact: false,
        close: false,
      });
      expect(analyze({ ...position, history: undefined }, { agent: released }).exact).toBe(true);
    }
  });

  it('advises by score when the game is lost', () => {
    const { action, reason, close } = analyze(opening, { agent: takesAll });
    expect([action, close]).toEqual(['pass', false]);
    expect(reason).toMatch(/win is out of reach/);
  });

  it.each([
    [reasonToTake, { card: 23 }, 'It joins your run.'],
    [reasonToTake, { card: 23, hands: [[22, 24], [17], []] }, 'It joins two of your runs.'],
    [reasonToTake, { card: 3 }, 'Its tokens pay for it.'],
    [reasonToTake, { chips: [2, 20, 8] }, 'You are nearly out of chips.'],
    [reasonToTake, { card: 18 }, "It would join an opponent's run."],
    [reasonToPass, { chips: [10, 0, 20] }, 'The next player has no chips, and must take it.'],
    [reasonToPass, { card: 23 }, 'It would cost the others points, so it may come back with more tokens.'],
    [reasonToPass, {}, 'It would add 23 to your score, even with its tokens.'],
  ])('gives a reason that is true of the table: %#', (reasonOf, change, reason) => {
    expect(reasonOf(readPosition({ ...opening, ...change }).table)).toBe(reason);
  });
});

describe('analyze', () => {
  it('advises the lower score under the objective score', () => {
    const { action, take, pass } = analyze(opening, { agent: takesAll, objective: 'score' });
    expect([action, pass!.scores![0]]).toEqual(['pass', 22 - 9]);
    expect(take.scores![0]).toBeGreaterThan(22 - 9);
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

  it('offers no pass to a player with no chips', () => {
    const broke = { ...opening, chips: [0, 22, 8] };
    expect(analyze(broke, { agent: advice })).toMatchObject({ action: 'take', pass: null });
  });

  it('solves two cards unasked at every table size, and three only when asked', () => {
    for (let players = 3; players <= 7; players++) {
      const exactWith = (cards: number) =>
        analyze(withCardsLeft(cards, { players, rules: 'short' }).position(), { agent: advice }).exact;
      expect([exactWith(2), exactWith(3)]).toEqual([true, false]);
    }
    expect(analyze(withCardsLeft(3).position(), { agent: advice, exact: true }).exact).toBe(true);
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
    const { warnings } = analyze({ ...opening, chips: [10, null, null] }, { agent: advice });
    expect(warnings).toEqual([expect.stringContaining('shared evenly')]);
  });

  it("passes on an agent's warning about the rules, once", () => {
    const agent = new PolicyAgent('wary', { takeChance: () => 1, checkRules: () => 'may play badly' });
    expect(analyze(opening, { agent, opponents: [agent, null] }).warnings).toEqual(['may play badly']);
  });

  it('names a bad option', () => {
    expect(() => analyze(opening, { agent: advice, objective: 'wins' as never })).toThrow(
      'options.objective is "wins", expected "win" or "score"',
    );
    expect(() => analyze(opening, { agent: advice, opponents: [advice] })).toThrow(
      'opponents lists 1, expected 2',
    );
    expect(() => analyze(opening, { agent: 'advice' as never })).toThrow(/options.agent is "advice"/);
  });
});
