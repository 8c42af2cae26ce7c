import { NO_CARD, type Table } from '../table.js';
import { bySeat, CARDS_LEFT, CHIPS, type Encoder, type EncoderShape, featureGroup } from './encoder.js';
import { habitsEncoder } from './habits.js';

const BOUNDS = { tokens: CHIPS, cardsLeft: CARDS_LEFT, chips: CHIPS };

function cardNames({ minCard, maxCard }: EncoderShape): string[] {
  return Array.from({ length: maxCard - minCard + 1 }, (_, index) => `card${minCard + index}`);
}

/** Sets `out[origin + turn * stride + card]` for each card of the seat that moves `turn` places after `viewer`. */
function writeHands(table: Table, viewer: number, out: Float32Array, origin: number, stride: number): void {
  const { players, owner, takenCards, takenCount } = table;
  for (let index = 0; index < takenCount; index++) {
    const card = takenCards[index];
    const ahead = owner[card] - viewer;
    // Adds `players` to a negative difference without a branch, which could not be predicted.
    const turn = ahead + (players & (ahead >> 31));
    out[origin + turn * stride + card] = 1;
  }
}

/** The table as it is: one plane for the face-up card and one for each hand. */
export function planesEncoder(shape: EncoderShape): Encoder {
  const { seats, minCard } = shape;
  const cards = cardNames(shape);
  const tableWidth = 2 + cards.length;
  const seatWidth = 3 + cards.length;
  return {
    features: [
      ...featureGroup('table', ['tokens', 'cardsLeft', ...cards], BOUNDS),
      ...bySeat(0, seats, (turn) =>
        featureGroup(
          `seat${turn}`,
          ['present', 'toMove', 'chips', ...cards],
          BOUNDS,
          turn > 0 ? ['chips'] : [],
        ),
      ),
    ],
    write(table, viewer, out, offset) {
      out[offset] = table.tokens / 16;
      out[offset + 1] = table.cardsLeft / 24;
      if (table.card !== NO_CARD) out[offset + 2 + table.card - minCard] = 1;
      const firstSeat = offset + tableWidth;
      for (let turn = 0; turn < table.players; turn++) {
        const seat = table.seatAfter(viewer, turn);
        const at = firstSeat + turn * seatWidth;
        out[at] = 1;
        out[at + 1] = +(seat === table.player);
        out[at + 2] = table.chips[seat] / 16;
      }
      writeHands(table, viewer, out, firstSeat + 3 - minCard, seatWidth);
    },
  };
}

/** All of `habits`, then the plane of the face-up card and the plane of each hand. */
export function combinedEncoder(shape: EncoderShape): Encoder {
  const habits = habitsEncoder(shape);
  const cards = cardNames(shape);
  const origin = habits.features.length - shape.minCard;
  return {
    features: [
      ...habits.features,
      ...featureGroup('table', cards),
      ...bySeat(0, shape.seats, (turn) => featureGroup(`seat${turn}`, cards)),
    ],
    write(table, viewer, out, offset) {
      habits.write(table, viewer, out, offset);
      if (table.card !== NO_CARD) out[offset + origin + table.card] = 1;
      writeHands(table, viewer, out, offset + origin + cards.length, cards.length);
    },
  };
}
