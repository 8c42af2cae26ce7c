import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createEncoder, ENCODER_NAMES, type EncoderName, encoderSpecFor } from '../../env/encoders/index.js';
import { Game } from '../../env/game.js';
import { readPosition } from '../../env/read-position.js';
import type { Table } from '../../env/table.js';
import { packageFile } from '../../io/package-files.js';

/** The features that are not 0, by name. */
function encode(name: EncoderName, table: Table, viewer: number) {
  const encoder = createEncoder(encoderSpecFor(name, [table.rules]));
  const out = new Float32Array(encoder.features.length);
  encoder.write(table, viewer, out, 0);
  return Object.fromEntries(encoder.features.flatMap(({ name }, at) => (out[at] ? [[name, out[at]]] : [])));
}

function flat(groups: Record<string, Record<string, number>>) {
  return Object.fromEntries(
    Object.entries(groups).flatMap(([group, values]) =>
      Object.entries(values).map(([name, value]) => [`${group}.${name}`, expect.closeTo(value, 6)]),
    ),
  );
}

describe('an opening, worked by hand', () => {
  // Scores are 36, 5 and -8. Of the 29 unseen cards, which add up to 541, 20 are to come.
  const { table } = readPosition({
    card: 23,
    tokens: 3,
    player: 0,
    hands: [[22, 24], [17], []],
    chips: [10, 12, 8],
    history: [
      { card: 17, tokens: 4, player: 1 },
      { card: 22, tokens: 2, player: 0 },
      { card: 24, tokens: 0, player: 0 },
    ],
  });
  const chance = 20 / 29;
  // oxfmt-ignore
  const derived = {
    table: {
      card: 23 / 32, tokens: 3 / 16, tokensPerPoint: 3 / 23, cardsLeft: 20 / 24, drawChance: chance,
      meanUnseen: 541 / 29 / 32, rivalPrice: 18 / 16, rivalChips: 1, safeRounds: 2 / 4, lead: -44 / 32,
      leadIfTaken: -1, leadsIfTaken: -1,
    },
    seat0: {
      present: 1, added: -24 / 32, price: -27 / 16, priceSign: -1, chips: 10 / 16, score: 25 / 32, gap: 1,
      holdsLower: 1, holdsUpper: 1, links: (2 * chance) / 4, savings: ((22 + 25) * chance) / 64,
    },
    seat1: {
      present: 1, added: 23 / 32, price: 20 / 16, priceSign: 1, chips: 12 / 16, score: -6 / 32, gap: 13 / 16,
      links: (2 * chance) / 4, savings: ((17 + 18) * chance) / 64,
    },
    seat2: { present: 1, added: 23 / 32, price: 20 / 16, priceSign: 1, chips: 8 / 16, score: -19 / 32, gap: -13 / 16 },
  };

  test('planes count the seats from the viewer', () => {
    expect(encode('planes', table, 1)).toEqual(
      flat({
        table: { tokens: 3 / 16, cardsLeft: 20 / 24, card23: 1 },
        seat0: { present: 1, chips: 12 / 16, card17: 1 },
        seat1: { present: 1, chips: 8 / 16 },
        seat2: { present: 1, toMove: 1, chips: 10 / 16, card22: 1, card24: 1 },
      }),
    );
  });

  test('derived inputs price a card that joins two runs', () => {
    expect(encode('derived', table, 0)).toEqual(flat(derived));
  });

  test('habits follow from the history', () => {
    // Seat 1 passed at prices of 16, 22 and 22, and took at 13. Seat 2 passed at 15, 21 and 21.
    // oxfmt-ignore
    const habits1 = {
      passes: 3 / 32, cheapestPassed: 1, belowCheapest: -3.5 / 4, freeTakes: 1 / 8, dearestTaken: 13 / 16,
      belowDearest: -1, meanPaid: 13 / 16, lastPaid: 13 / 16, overlap: -2.5 / 8, loneTakes: 1 / 4,
      loneTokens: 4 / 17, loneChips: 10 / 16,
    };
    const habits2 = { passes: 3 / 32, cheapestPassed: 15 / 16, belowCheapest: -3.5 / 4 };
    expect(encode('habits', table, 0)).toEqual(flat({ ...derived, history: { known: 1 }, habits1, habits2 }));
  });

  test('combined adds the planes of the card and the hands to the habits', () => {
    const planes = flat({ table: { card23: 1 }, seat0: { card17: 1 }, seat2: { card22: 1, card24: 1 } });
    expect(encode('combined', table, 1)).toEqual({ ...encode('habits', table, 1), ...planes });
  });
});

describe('an ending, worked by hand', () => {
  // Scores are 5, 11 and 9. Two of the unseen 4, 6, 8, 10 and 12 are to come.
  const rules = { maxCard: 12, removed: 3, chips: 2 };
  const position = { card: 7, tokens: 3, player: 1, hands: [[5], [3, 9], [11]], chips: [0, 1, 2], rules };

  test('a seat out of turn sees short purses and near misses, and no habits without a history', () => {
    const alike = { present: 1, added: 7 / 32, price: 4 / 16, priceSign: 1 };
    const mean = 25 / 3;
    // oxfmt-ignore
    expect(encode('habits', readPosition(position).table, 2)).toEqual(flat({
      table: {
        card: 7 / 32, tokens: 3 / 16, tokensPerPoint: 3 / 7, cardsLeft: 2 / 24, endNear: 4 / 6, drawChance: 0.4,
        meanUnseen: 8 / 32, lowerUnseen: 0.4, upperUnseen: 0.4, wait: 1 / 3, rivalPrice: 2 / 16, safeRounds: 2 / 4,
        lead: -4 / 32, leadIfTaken: -8 / 16, leadsIfTaken: -1,
      },
      seat0: {
        ...alike, chips: 2 / 16, fewChips: 6 / 8, twoChips: 1, score: (9 - mean) / 32, gap: 4 / 16,
        links: 0.8 / 4, savings: (0.4 * (11 + 12)) / 64,
      },
      seat1: {
        ...alike, fewChips: 1, noChips: 1, score: (5 - mean) / 32, gap: -4 / 16, gapBelow: 0.4,
        links: 0.8 / 4, savings: (0.4 * (5 + 6)) / 64,
      },
      seat2: {
        ...alike, chips: 1 / 16, fewChips: 7 / 8, oneChip: 1, score: (11 - mean) / 32, gap: 6 / 16, gapAbove: 0.4,
        links: 1.2 / 4, savings: (0.4 * (4 + 9 + 10)) / 64,
      },
    }));
  });

  test('the unseen 10 would bridge 9 and 11, and a rival who holds the 6 wants the 7', () => {
    const { table } = readPosition({ ...position, hands: [[6], [9, 11], [3]] });
    expect(encode('derived', table, 1)).toMatchObject(
      flat({ table: { rivalWants: 1 }, seat0: { bridges: (0.4 * 11) / 32 } }),
    );
  });
});

// Saved models rely on these numbers. If this fails, undo the change and add a version instead.
const DIGESTS: Record<EncoderName, string[]> = {
  planes: ['77c8da8249d89fb5'],
  derived: ['b8185d4355fb33d5'],
  habits: ['94dcc20b01760f8e'],
  profiles: ['70e5cff38a5233e1'],
  combined: ['76f84a39b53413ba'],
};

const games = readFileSync(packageFile('test', 'fixtures', 'games.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

function digest(name: EncoderName, version: number) {
  const encoder = createEncoder({ name, version, seats: 7, minCard: 3, maxCard: 35 });
  const hash = createHash('sha256').update(encoder.features.map((feature) => feature.name).join());
  const out = new Float32Array(encoder.features.length);
  const lastGames = new Map();
  for (const { players, deck, firstPlayer, moves } of games) {
    const game = Game.deal({ players, deck, firstPlayer });
    game.table.earlier = lastGames.get(players) ?? [];
    for (const [turn, move] of [...moves].entries()) {
      game.play(move === 't' ? 'take' : 'pass');
      encoder.write(game.table, turn % players, out.fill(0), 0);
      hash.update(out);
    }
    lastGames.set(players, [game.table.history()]);
  }
  return hash.digest('hex').slice(0, 16);
}

test.each(ENCODER_NAMES)('every version of %s gives the numbers that it always has', (name) => {
  const { version } = encoderSpecFor(name, [Game.deal().table.rules]);
  expect(Array.from({ length: version }, (_, index) => digest(name, index + 1))).toEqual(DIGESTS[name]);
});
