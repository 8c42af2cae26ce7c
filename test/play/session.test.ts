import { describe, expect, it } from 'vitest';
import type { Analysis } from '../../agents/advice/analysis.js';
import { costliest, type ReviewedMove, reviewMoves } from '../../play/review.js';
import { runsOf, scoreLines } from '../../play/scores.js';
import { Session, type Setup } from '../../play/session.js';
import {
  chanceText,
  describeCost,
  describeHint,
  describeMove,
  describeOutcome,
  describeSum,
} from '../../play/wording.js';

/** The first deal under these rules that starts with the person. */
function setupOf(rules: Setup['rules'], opponents = ['a', 'b']) {
  for (let seed = 0; ; seed++)
    if (new Session({ opponents, rules, seed }).yourTurn) return { opponents, rules, seed };
}

describe('a match', () => {
  it('numbers only the agents that share a name', () => {
    const { names } = new Session(setupOf('standard', ['easy', 'hard', 'easy', 'You']));
    expect(names).toEqual(['You', 'easy 1', 'hard', 'easy 2', 'You 2']);
  });

  it('tells a forced take from a chosen one', () => {
    const match = new Session(setupOf({ minCard: 9, maxCard: 9, removed: 0, chips: 1 }), 'pppt');
    expect(match.moves.map((move) => describeMove(move, match.names))).toEqual([
      'You passed.',
      'a passed.',
      'b passed.',
      'You had no chips and took 9 with 3 tokens.',
    ]);
  });

  it('refuses saved moves that the rules forbid', () => {
    expect(() => new Session(setupOf({ chips: 1 }), 'pppp')).toThrow('seat 0 has no chips');
  });
});

describe('the scores', () => {
  it('splits a hand into runs', () => {
    expect(runsOf([5, 6, 8, 33, 34, 35])).toEqual([[5, 6], [8], [33, 34, 35]]);
    expect(runsOf([])).toEqual([]);
  });

  it('count the lowest card of a run, less the chips, and share a tied win', () => {
    const match = new Session(
      setupOf({ minCard: 5, maxCard: 8, excluded: [7], removed: 0, chips: 3 }),
      'ttt',
    );
    expect(scoreLines(match).map((line) => [line.name, line.place, describeSum(line), line.score])).toEqual([
      ['a', 1, '0 − 3 chips', -3],
      ['b', 1, '0 − 3 chips', -3],
      ['You', 3, '5 + 8 − 3 chips', 10],
    ]);
    expect(describeOutcome(match)).toBe('a and b share the win');
  });

  it.each([
    [0, '0%'],
    [0.004, '<1%'],
    [0.336, '34%'],
    [0.996, '>99%'],
    [1, '100%'],
  ])('shows a chance of %d as %s', (chance, text) => {
    expect(chanceText(chance)).toBe(text);
  });
});

describe('a hint', () => {
  it('says so when its move and its estimates disagree', () => {
    const chances = 'Estimated win chance: 30% if you pass, 32% if you take.';
    const hint = { exact: false, pass: 0.3, take: 0.32 };
    expect(describeHint({ ...hint, action: 'take' })).toBe(`Hint: take. ${chances}`);
    expect(describeHint({ ...hint, action: 'pass' })).toBe(
      `Hint: pass. ${chances} The advice and the estimates disagree here.`,
    );
  });
});

describe('the review', () => {
  // The person passes on 0, 3 and 6 tokens, and takes on 9.
  const match = new Session(setupOf({ minCard: 20, maxCard: 20, removed: 0 }), 'pppppppppt');
  const verdict = (action: Analysis['action'], pass: number, take: number): Analysis => ({
    action,
    exact: false,
    pass: { winShares: [pass, 1 - pass, 0] },
    take: { winShares: [take, 1 - take, 0] },
  });
  const verdicts = [
    verdict('pass', 0.25, 0.5),
    verdict('take', 0.25, 0.375),
    verdict('take', 0.5, 0.25),
    verdict('pass', 0.75, 0.25),
  ];

  async function review(skip = 0) {
    const moves: ReviewedMove[] = [];
    for await (const move of reviewMoves(match, ({ tokens }) => verdicts[tokens / 3], skip)) moves.push(move);
    return moves;
  }

  it('charges a move only when both the advice and the estimates are against it', async () => {
    expect((await review()).map(({ chance, cost }) => [chance, cost])).toEqual([
      [0.25, 0],
      [0.25, 0.125],
      [0.5, 0],
      [0.25, 0.5],
    ]);
  });

  it('lists the worst move first', async () => {
    expect(costliest(await review()).map(describeCost)).toEqual([
      'You took 20 with 9 tokens. Passing gave 75% to win, against 25%.',
      'You passed on 20 with 3 tokens. Taking gave 38% to win, against 25%.',
    ]);
  });

  it('carries on from where it was interrupted', async () => {
    expect((await review(2)).map(({ number }) => number)).toEqual([3, 4]);
  });
});
