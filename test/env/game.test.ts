import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Game } from '../../env/game.js';
import { Random } from '../../env/random.js';
import { anyDeal, playRandomly, SEEDED } from './deals.js';

const vectors = readFileSync(new URL('../fixtures/games.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

const sum = (values: (number | null)[]) => values.reduce<number>((total, value) => total + value!, 0);

describe('Game', () => {
  it('replays the games of an independent engine to their outcomes', () => {
    expect(vectors).toHaveLength(100);
    for (const { players, firstPlayer, deck, moves, hands, chips, scores, winShares } of vectors) {
      const game = Game.restore({ players, firstPlayer, deck, moves });
      expect(game.over).toBe(true);
      expect(game.position()).toMatchObject({
        chips,
        hands: hands.map((hand: number[]) => hand.toSorted((a, b) => a - b)),
      });
      expect(game.scores()).toEqual(scores);
      game.winShares().forEach((share, seat) => expect(share).toBeCloseTo(winShares[seat], 5));
      expect(game.save().moves).toBe(moves);
    }
  });

  it('counts only the lowest card of a run', () => {
    const game = Game.deal({ rules: { minCard: 5, maxCard: 8, removed: 0, chips: 3 }, deck: [5, 6, 8, 7] });
    for (let take = 0; take < 3; take++) game.play('take');
    expect(game.scores()[0]).toBe(13 - 3);
    game.play('take');
    expect(game.scores()).toEqual([2, -3, -3]);
    expect(game.winShares()).toEqual([0, 0.5, 0.5]);
  });

  it.each([
    [3, 11],
    [4, 11],
    [5, 11],
    [6, 9],
    [7, 7],
  ])('gives each of %i players %i chips', (players, chips) => {
    expect(Game.deal({ players }).position().chips).toEqual(Array(players).fill(chips));
  });

  it('conserves chips, has the taker move again, and plays 24 cards (23 when short)', () => {
    fc.assert(
      fc.property(anyDeal, (deal) => {
        const game = Game.deal(deal);
        const total = sum(game.position().chips);
        playRandomly(game, deal.seed, (before, action) => {
          const after = game.position();
          expect(sum(after.chips) + after.tokens).toBe(total);
          expect(after.player).toBe(action === 'take' ? before.player : (before.player + 1) % deal.players);
        });
        const cards = game.position().hands.flat();
        expect(new Set(cards).size).toBe(deal.rules === 'short' ? 23 : 24);
        expect(deal.rules === 'tactical' && cards.some((card) => card % 10 === 0)).toBe(false);
      }),
      SEEDED,
    );
  });

  it('shows the same position whatever the order of the deck and the removed cards', () => {
    fc.assert(
      fc.property(anyDeal, (deal) => {
        const game = Game.deal(deal);
        playRandomly(game, deal.seed, () => {
          if (game.over) return;
          const state = game.save();
          const seen = state.deck.slice(0, game.table.takenCount + 1);
          const rest = game.table.rules.cards.filter((card) => !seen.includes(card));
          new Random(deal.seed).shuffle(rest);
          const twin = Game.restore({ ...state, deck: [...seen, ...rest].slice(0, state.deck.length) });
          expect(twin.position()).toEqual(game.position());
          expect(JSON.stringify(twin.table)).toBe(JSON.stringify(game.table));
        });
      }),
      { ...SEEDED, numRuns: 20 },
    );
  });

  it('deals every card and first player about equally often, and a seed always alike', () => {
    const deals = Array.from({ length: 6600 }, (_, seed) => Game.deal({ seed }).position());
    for (let card = 3; card <= 35; card++) {
      expect(Math.abs(deals.filter((deal) => deal.card === card).length - 200)).toBeLessThan(56);
    }
    for (const seat of [0, 1, 2]) {
      expect(Math.abs(deals.filter((deal) => deal.player === seat).length - 2200)).toBeLessThan(150);
    }
    expect(Game.deal({ seed: 0 }).save()).toEqual(Game.deal({ seed: 0 }).save());
    expect(Game.deal({ seed: 2 ** 32 }).save()).not.toEqual(Game.deal({ seed: 0 }).save());
  });

  it('refuses an illegal move and changes nothing', () => {
    const game = Game.deal({ seed: 1, firstPlayer: 0, rules: { chips: 1 } });
    for (let pass = 0; pass < 3; pass++) game.play(0);
    const before = game.save();
    expect(game.legalActions()).toEqual(['take']);
    expect(() => game.play('pass')).toThrow('seat 0 has no chips, so it cannot pass');
    expect(() => game.play(2)).toThrow('the action is 2, expected "pass" (0) or "take" (1)');
    expect(game.save()).toEqual(before);
    while (!game.over) game.play('take');
    expect(() => game.play('take')).toThrow('the game is over');
  });

  it('clones into a game that goes its own way', () => {
    const game = Game.deal({ seed: 5 });
    const before = game.save();
    const clone = game.clone();
    clone.play('take');
    expect(game.save()).toEqual(before);
    expect(clone.save()).toEqual({ ...before, moves: 't' });
  });

  it.each([
    [{ players: 2 }, 'options.players is 2, expected at least 3'],
    [{ playrs: 4 }, 'options has an unknown key "playrs". Did you mean "players"?'],
    [{ firstPlayer: 3 }, 'firstPlayer is 3, expected a seat from 0 to 2'],
    [{ deck: [3, 4] }, 'deck has 2 cards, expected 24'],
    [{ deck: Array(24).fill(3) }, 'deck holds 3 twice'],
    [
      { rules: 'tactcal' },
      'options.rules is "tactcal", expected "standard" or "tactical" or "short" or an object',
    ],
    [{ rules: { chips: '9' } }, 'options.rules.chips is "9", expected a number'],
    [{ rules: { removd: 1 } }, 'options.rules has an unknown key "removd". Did you mean "removed"?'],
    [{ rules: { removed: 33 } }, 'rules.removed is 33, expected fewer than the 33 cards in the deck'],
    [{ rules: { excluded: [40] } }, 'rules.excluded holds 40, expected cards from 3 to 35'],
  ])('refuses the options %j', (options, message) => {
    expect(() => Game.deal(options as never)).toThrow(message);
  });
});
