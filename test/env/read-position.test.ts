import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createEncoder, ENCODER_NAMES, encoderSpecFor } from '../../env/encoders/index.js';
import { Game } from '../../env/game.js';
import { positionOf } from '../../env/position.js';
import { readPosition } from '../../env/read-position.js';
import type { Table } from '../../env/table.js';
import { anyDeal, playRandomly, SEEDED } from './deals.js';

const history = [
  { card: 17, tokens: 4, player: 1 },
  { card: 22, tokens: 2, player: 0 },
];
const position = { card: 26, tokens: 3, player: 0, hands: [[22], [17], []], chips: [10, 12, 8], history };

function views(table: Table) {
  return ENCODER_NAMES.map((name) => {
    const encoder = createEncoder(encoderSpecFor(name, [table.rules]));
    const out = new Float32Array(encoder.features.length);
    encoder.write(table, table.player, out, 0);
    return Buffer.from(out.buffer).toString('base64');
  });
}

describe('readPosition', () => {
  it('gives the table that the game had, from shuffled hands and hidden chips', () => {
    fc.assert(
      fc.property(anyDeal, (deal) => {
        const game = Game.deal(deal);
        playRandomly(game, deal.seed, () => {
          if (game.over) return;
          const seen = game.position();
          const hands = seen.hands.map((hand) => hand.toReversed());
          const { table, warnings } = readPosition({ ...seen, hands, chips: seen.chips.map(() => null) });
          expect(positionOf(table)).toEqual(seen);
          expect(views(table)).toEqual(views(game.table));
          expect(warnings).toEqual([]);
          const bare = readPosition({ ...seen, hands, history: undefined }).table;
          expect(views(bare).slice(0, 2)).toEqual(views(game.table).slice(0, 2));
        });
      }),
      { ...SEEDED, numRuns: 8 },
    );
  });

  it('counts one hidden purse from the total, and shares several with a warning', () => {
    const read = (chips: (number | null)[]) => readPosition({ ...position, history: undefined, chips });
    expect(positionOf(read([10, null, 8]).table).chips).toEqual([10, 12, 8]);
    expect(read([10, null, 8]).warnings).toEqual([]);
    expect(positionOf(read([9, null, null]).table).chips).toEqual([9, 11, 10]);
    expect(read([9, null, null]).warnings[0]).toContain('21 chips were shared evenly');
  });

  it.each([
    [{ card: 36 }, 'position.card is 36, expected a card from 3 to 35'],
    [{ card: -1 }, 'position.card is -1, expected a card from 3 to 35'],
    [{ card: 17 }, 'position.card is 17, which is already in hands[1]'],
    [{ card: '26' }, 'position.card is "26", expected a number'],
    [{ card: undefined }, 'position.card is missing'],
    [{ tokens: 1.5 }, 'position.tokens is 1.5, expected a whole number'],
    [{ player: 3 }, 'position.player is 3, expected a seat from 0 to 2'],
    [{ hands: [[22], [22], []] }, 'position.hands[1] holds 22, which is already in hands[0]'],
    [{ hands: [[], []] }, 'position.hands is a list of 2, expected at least 3 items'],
    [{ chips: [10, 12, 8, 0] }, 'position.chips has 4 entries, expected one for each of the 3 hands'],
    [{ chips: [10, 12, 6] }, 'chips add up to 31 (28 held, 3 on the card), but 3 players have 33'],
    [{ chips: [20, 12, null] }, 'chips add up to 35'],
    [{ chips: [11, 11, 8] }, 'position.chips[0] is 11, expected 10 by the history'],
    [{ player: 1 }, 'position.player is 1, expected 0: seat 0 took the card before, and 3 passes followed'],
    [{ history: [] }, 'position.history lists 0 cards, expected the 2 in the hands'],
    [{ history: [history[0], history[0]] }, 'position.history lists card 17 twice'],
    [
      { history: [history[0], { ...history[1], player: 2 }] },
      'gives card 22 to seat 2, but hands[2] does not hold it',
    ],
    [
      { history: [{ ...history[0], tokens: 34 }, history[1]] },
      'position.history[0].tokens is 34, expected at most 33',
    ],
    [{ rules: { excluded: [26] } }, 'position.card is 26, which the rules exclude'],
    [{ rules: { removed: 31 } }, 'position.hands hold 2 cards, expected at most 1: the game is over after 2'],
    [{ token: 3 }, 'position has an unknown key "token". Did you mean "tokens"?'],
  ])('refuses %j', (change, message) => {
    expect(() => readPosition({ ...position, ...change })).toThrow(message);
  });
});
