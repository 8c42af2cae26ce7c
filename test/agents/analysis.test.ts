import { describe, expect, it } from 'vitest';
import { analysisSchema, analyze, checkAnalysisBudget, knownOpponent } from '../../agents/advice/analysis.js';
import { playoutValues } from '../../agents/advice/playouts.js';
import { loadPolicyAgent } from '../../agents/external/load.js';
import { hasWinInHand } from '../../agents/solver/solver.js';
import { type Agent, decide } from '../../env/agent.js';
import { Game } from '../../env/game.js';
import { Random } from '../../env/random.js';
import { readPosition } from '../../env/read-position.js';
import { InputError } from '../../input/errors.js';
import { withCardsLeft } from './tables.js';
import { agentFrom, policyFrom } from './policies.js';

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

  it('keeps an opponent who stands for many players the same through each playout', () => {
    const many = agentFrom('many', {
      takeChance: () => expect.unreachable(),
      seated(random) {
        const chance = +random.chance(0.5);
        return policyFrom({ takeChance: () => chance });
      },
    });
    // Seat 1 takes every card and loses to seat 2, or takes none and wins.
    const { pass } = analyze(opening, { agent: takesAll, opponents: [many, takesAll] });
    expect(pass!.winShares[1]).toBeCloseTo(0.5, 1);
    // Half of the time it takes the last card, for 22 points and a token, and otherwise it pays a chip.
    const last = lastCard(22, 0, [2, 2, 2]);
    const { scores } = analyze(last, { agent: takesAll, opponents: [many, takesAll] }).pass!;
    expect(Math.abs(scores![1] - (11 - 2 + 22 - 1 + (11 - 1)) / 2)).toBeLessThan(2);
  });

  it('counts the opponents from the mover', () => {
    const { pass } = analyze(
      { ...opening, player: 2 },
      { agent: takesAll, opponents: [passesAll, takesAll] },
    );
    expect(pass!.scores).toEqual([22 - 9, expect.any(Number), -7]);
  });

  it('has the coach play for unknown opponents, whatever their moves so far, and says so', () => {
    const position = withCardsLeft(6).position();
    const [unknown, mixed, known] = [undefined, [null, released], [released, released]].map((opponents) =>
      analyze(position, { agent: released, opponents }),
    );
    expect(known.strangers).toBe(false);
    for (const analysis of [unknown, mixed]) expect(analysis).toEqual({ ...known, strangers: true });
  });

  it('plays an unknown opponent by their profile if that foresaw their earlier games better than the coach', () => {
    const hintAfter = (rival: Agent) => {
      const earlier = [1, 2, 3].map((seed) => {
        const game = Game.deal({ seed });
        while (!game.over) game.play(rival.act(game.position()));
        return game.position().history;
      });
      const position = { ...withCardsLeft(12).position(), earlier };
      const [unknown, known, coached] = [null, rival, released].map((one) =>
        analyze(position, { agent: released, opponents: [one, one] }),
      );
      const errorOf = ({ take }: typeof known) =>
        Math.abs(take.scores![position.player] - known.take.scores![position.player]);
      return { unknown, errors: [unknown, coached].map(errorOf) };
    };
    const [plain, subtle] = [threshold, released].map(hintAfter);
    expect(plain.unknown).toMatchObject({ profiled: true, strangers: false });
    expect(plain.errors[0]).toBeLessThan(plain.errors[1] / 2);
    expect([subtle.unknown.profiled, subtle.unknown.strangers, subtle.errors[0]]).toEqual([
      undefined,
      true,
      0,
    ]);
  });

  it("advises the higher figure outside its margin, and the coach's move inside it", () => {
    const game = withCardsLeft(9, { seed: 3 });
    const random = new Random(1);
    const seen = new Set<boolean>();
    for (const { table } = game; !game.over;) {
      const own = decide(advice.policy, table, random);
      if (!table.forced) {
        const options = { agent: advice, opponents: [threshold, threshold] };
        const { action, close, margin, take, pass } = analyze(game.position(), options);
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

  it('advises by score when the game is lost', () => {
    const { action, reason, close } = analyze(opening, { agent: takesAll });
    expect([action, close]).toEqual(['pass', false]);
    expect(reason).toMatch(/win is out of reach/);
  });
});

describe('a reason', () => {
  const names = ['Ann', 'Bob', 'Cy'];
  /** Like `advice`, but it makes this move on the first card, as does everyone in its care. */
  const coach = (action: string) =>
    agentFrom(action, {
      takeChance: (table, random) =>
        table.takenCount > 2 ? advice.policy.takeChance(table, random) : +(action === 'take'),
    });

  it.each([
    [
      { card: 23, tokens: 9, chips: [10, 6, 8] },
      'take',
      "It joins Ann's run, so it adds no points. After a pass, Bob would usually take it.",
    ],
    [
      { card: 21, tokens: 9, chips: [10, 6, 8] },
      'take',
      "It becomes the lowest card of Ann's run, which takes 1 point off. After a pass, Bob would usually take it.",
    ],
    [
      { card: 35 },
      'take',
      "It would add 32 to Ann's score. After a pass, Bob would usually take it, at a cost of 31 points.",
    ],
    [
      { card: 35, chips: [20, 5, 5] },
      'pass',
      'It would usually come back to Ann with 6 tokens, which makes it cheaper.',
    ],
  ])('names the players, and who takes the card after a pass: %j', (change, others, reason) => {
    const opponents = [coach(others), coach(others)];
    expect(analyze({ ...opening, ...change }, { agent: advice, opponents, names }).reason).toBe(reason);
  });

  it("holds true in the game that follows, and never tells of the others' chips", () => {
    const claims = new Set<string>();
    for (let seed = 0; seed < 3; seed++) {
      const game = Game.deal({ seed, rules: { chips: 4, removed: 25 } });
      const { table } = game;
      for (; !game.over; game.move(decide(threshold.policy, table, new Random(0)))) {
        if (table.forced) continue;
        const { player, tokens } = table;
        const { reason } = analyze(game.position(), {
          agent: advice,
          opponents: [threshold, threshold],
          names,
        });
        const passed = table.clone();
        do passed.pass();
        while (passed.player !== player && !decide(threshold.policy, passed, new Random(0)));
        const facts: [RegExp, unknown][] = [
          [/(\w+) would usually take it/, names[passed.player]],
          [/at a cost of (\d+)/, passed.price()],
          [/come back to \w+ with (\d+)/, passed.player === player && tokens + 3],
          [/would add (\d+)/, table.price()],
          [/A pass would leave (\w+)/, names[player]],
        ];
        for (const [claim, fact] of facts) {
          const [, said] = claim.exec(reason) ?? [];
          if (said && claims.add(claim.source)) expect(said, reason).toBe(String(fact));
        }
        expect(reason.replace(/A pass would leave.*|a pass costs one chip/, '')).not.toMatch(/chip|must/);
      }
    }
    expect(claims.size).toBe(5);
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
    const agent = agentFrom('picky', {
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
    const agent = agentFrom('wary', { takeChance: () => 1, checkRules: () => ['may play badly'] });
    expect(analyze(opening, { agent, opponents: [agent, null] }).warnings).toEqual(['may play badly']);
  });

  it('refuses exact play against named opponents, which it would ignore', () => {
    const exactly = (...opponents: (Agent | null)[]) =>
      analyze(withCardsLeft(1).position(), { agent: advice, exact: true, opponents });
    expect(() => exactly(null, advice)).toThrow('takes no opponents');
    expect(exactly(null, null).exact).toBe(true);
  });

  it('knows only the built-in agents that play the rules', () => {
    const { rules } = Game.deal({ rules: { maxCard: 40 } }).table;
    expect([advice, released, takesAll].map((agent) => knownOpponent(agent, rules))).toEqual([
      advice,
      null,
      null,
    ]);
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
