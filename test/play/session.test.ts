import { describe, expect, it } from 'vitest';
import type { Analysis } from '../../agents/advice/analysis.js';
import { choicesOf, costliest, reviewMove, scoreLines } from '../../play/review.js';
import { runsOf } from '../../env/position.js';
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

function sessionAfter(setup: Setup, letters = '') {
  const session = new Session(setup);
  expect(session.replay(letters)).toBe(true);
  return session;
}

describe('a session', () => {
  it('numbers only the agents that share a name', () => {
    const { names } = new Session(setupOf('standard', ['easy', 'hard', 'easy', 'You']));
    expect(names).toEqual(['You', 'easy 1', 'hard', 'easy 2', 'You 2']);
  });

  it('tells a forced take from a chosen one', () => {
    const session = sessionAfter(setupOf({ minCard: 9, maxCard: 9, removed: 0, chips: 1 }), 'pppt');
    expect(session.moves.map((move) => describeMove(move, session.names))).toEqual([
      'You passed.',
      'a passed.',
      'b passed.',
      'You had no chips and took 9 with 3 tokens.',
    ]);
  });

  it("does not tell that an opponent's take was forced", () => {
    const session = sessionAfter(setupOf({ minCard: 9, maxCard: 10, removed: 0, chips: 1 }), 'pppt' + 'pt');
    expect(session.moves.at(-1)).toMatchObject({ seat: 1, forced: true });
    expect(describeMove(session.moves.at(-1)!, session.names)).toMatch(/^a took \d+ with 1 token\.$/);
  });

  it.each(['pppp', 'ppp?t'])('replays the saved moves %j as far as they are legal', (letters) => {
    const session = new Session(setupOf({ chips: 1 }));
    expect([session.replay(letters), session.moves.length, session.table.tokens]).toEqual([false, 3, 3]);
  });
});

describe('a series', () => {
  /** One card, the 9. Whoever takes it at once scores 6, and the others −3. */
  const setup = setupOf({ minCard: 9, maxCard: 9, removed: 0, chips: 3 });

  it('moves the first player round, and plays for the total in its last game only', () => {
    const session = sessionAfter({ ...setup, series: 3 }, 't pt ');
    const starts = [...session.earlier.map(({ moves }) => moves[0].seat), session.table.player];
    expect(starts).toEqual([0, 1, 2]);
    expect(session.earlier.map(({ table }) => table.totals)).toEqual([undefined, undefined]);
    expect(session.game.position()).toMatchObject({
      earlier: [[{ card: 9, tokens: 0, player: 0 }], [{ card: 9, tokens: 1, player: 2 }]],
      totals: [6 - 3, -3 - 2, -3 + 5],
    });
  });

  it('is won by the lowest total, though another wins its last game', () => {
    const session = sessionAfter({ ...setup, series: 2 }, 't pt');
    expect(scoreLines(session).map(({ name, points, score }) => [name, points, score])).toEqual([
      ['You', 0, -3],
      ['a', 0, -2],
      ['b', 9, 5],
    ]);
    expect([...session.earlier, session].map(describeOutcome)).toEqual([
      'a and b share game 1',
      'a wins the series',
    ]);
    expect(choicesOf(session, 1)[0].position).toMatchObject({
      totals: [6, -3, -3],
      earlier: [[{ card: 9 }]],
    });
    expect(session.replay(' ')).toBe(false);
  });

  it('goes on past ten games if it has no set length, and shows the latest ten', () => {
    const { earlier, totals } = sessionAfter(setup, 't '.repeat(12)).game.position();
    expect([earlier!.map(([{ player }]) => player).join(''), totals]).toEqual(['2012012012', undefined]);
  });

  it('deals the same new decks from a seed, whatever the moves and the length', () => {
    const standard = setupOf('standard');
    const [one, other] = [
      sessionAfter(standard, `${'t'.repeat(24)} `),
      sessionAfter({ ...standard, series: 5 }, `${'pt'.repeat(24)} `),
    ];
    expect(one.game.save()).toEqual(other.game.save());
    expect(one.game.save().deck).not.toEqual(new Session(standard).game.save().deck);
    expect(sessionAfter(standard, other.letters).earlier[0].moves).toHaveLength(48);
  });
});

describe('the scores', () => {
  it('splits a hand into runs', () => {
    expect(runsOf([5, 6, 8, 33, 34, 35])).toEqual([[5, 6], [8], [33, 34, 35]]);
    expect(runsOf([])).toEqual([]);
  });

  it('count the lowest card of a run, less the chips, and share a tied win', () => {
    const session = sessionAfter(
      setupOf({ minCard: 5, maxCard: 8, excluded: [7], removed: 0, chips: 3 }),
      'ttt',
    );
    expect(scoreLines(session).map((line) => [line.name, line.place, describeSum(line), line.score])).toEqual(
      [
        ['a', 1, '0 − 3 chips', -3],
        ['b', 1, '0 − 3 chips', -3],
        ['You', 3, '5 + 8 − 3 chips', 10],
      ],
    );
    expect(describeOutcome(session)).toBe('a and b share the win');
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
  const hint = {
    action: 'pass',
    reason: 'It is dear.',
    exact: false,
    pass: 0.3,
    take: 0.32,
    margin: 0.041,
    winInHand: false,
  } as const;

  it('gives the move, its reason and its figures', () => {
    expect(describeHint({ ...hint, take: 0.2, close: false })).toBe(
      'Hint: pass. It is dear. Win chance: 30% if you pass, 20% if you take.',
    );
  });

  it('shows one chance when it is too close to call, and says what it assumes of strangers', () => {
    expect(describeHint({ ...hint, close: true, strangers: true })).toBe(
      'Too close to call. The coach would pass. It is dear. Win chance, assuming strong players: 31% either way.',
    );
  });

  it.each([
    [{}, '<1% if you pass, >99% if you take'],
    [{ winInHand: true }, '<1% if you pass, 100% if you take'],
    [{ exact: true }, '0% if you pass, 100% if you take'],
  ])('calls a chance certain only if it is not sampled: %j', (kind, figures) => {
    expect(describeHint({ ...hint, action: 'take', close: false, pass: 0, take: 1, ...kind })).toContain(
      figures,
    );
  });
});

describe('the review', () => {
  const verdict = (action: Analysis['action'], pass: number, take: number, close = false): Analysis => ({
    action,
    reason: 'A reason.',
    close,
    margin: 0.1,
    exact: false,
    pass: { winShares: [pass, 1 - pass, 0] },
    take: { winShares: [take, 1 - take, 0] },
  });
  // The person passes the first card on 0 and 3 tokens and takes it on 6, takes the next, and passes the last.
  const session = sessionAfter(
    setupOf({ minCard: 20, maxCard: 24, excluded: [21, 23], removed: 0 }),
    'ppppppttpt',
  );
  const verdicts = [
    verdict('take', 0.25, 0.375),
    verdict('take', 0.25, 0.5),
    verdict('take', 0.25, 0.5),
    verdict('pass', 0.75, 0.25),
    verdict('take', 0.25, 0.3125, true),
  ];
  const review = choicesOf(session, 0).map((choice, index) => reviewMove(choice, verdicts[index]));

  it('charges a move only when the other was clearly better', () => {
    expect(review.map(({ chance, cost }) => [chance, cost])).toEqual([
      [0.25, 0.125],
      [0.25, 0.25],
      [0.5, 0],
      [0.25, 0.5],
      [0.25, 0],
    ]);
  });

  it('lists a card once, the worst first, and says which move was made', () => {
    const [first, second] = session.game.save().deck;
    expect(costliest(review).map((move) => describeCost(move, 'You'))).toEqual([
      `Card 2: you took the ${second} with no tokens. Passing was better: 75% to win, against 25%. A reason.`,
      `Card 1: you passed on the ${first} with 3 tokens. Taking was better: 50% to win, against 25%. A reason.`,
    ]);
  });

  it('leaves out forced takes', () => {
    const forced = sessionAfter(setupOf({ minCard: 9, maxCard: 9, removed: 0, chips: 1 }), 'pppt');
    expect(choicesOf(forced, 0).map(({ action }) => action)).toEqual(['pass']);
  });
});
