import { NO_CARD, type Table } from '../table.js';
import {
  CARDS_LEFT,
  CHIPS,
  type Declare,
  declaredBy,
  type Encoder,
  type EncoderShape,
  type Feature,
  UNIT,
} from './encoder.js';
import { habitsEncoder } from './habits.js';

/** The plane of the face-up card, and then that of each seat's hand. */
function planesOf({ seats, minCard, maxCard }: EncoderShape): Feature[][] {
  return Array.from({ length: 1 + seats }, (_, plane) =>
    Array.from({ length: maxCard - minCard + 1 }, (__, index) => ({
      name: `${plane === 0 ? 'table' : `seat${plane - 1}`}.card${minCard + index}`,
      meaning: plane === 0 ? '1 if card C is face up' : '1 if it holds card C',
      bounds: UNIT,
      secret: false,
    })),
  );
}

function writeTable(table: Table, out: Float32Array, at: number, declare?: Declare): void {
  declare?.('tokens', 'tokens / 16', CHIPS);
  out[at++] = table.tokens / 16;
  declare?.('cardsLeft', 'cards left / 24', CARDS_LEFT);
  out[at] = table.cardsLeft / 24;
}

function writeSeat(
  table: Table,
  viewer: number,
  turn: number,
  out: Float32Array,
  at: number,
  declare?: Declare,
): void {
  const seat = table.seatAfter(viewer, turn);
  declare?.('present', '1');
  out[at++] = 1;
  declare?.('toMove', '1 if it is to move');
  out[at++] = +(seat === table.player);
  declare?.('chips', 'chips / 16', CHIPS, turn > 0);
  out[at] = table.chips[seat] / 16;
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
  const { minCard } = shape;
  const [cards, ...hands] = planesOf(shape);
  const head = declaredBy('table', (table, out, declare) => writeTable(table, out, 0, declare));
  const seats = hands.map((hand, turn) => [
    ...declaredBy(`seat${turn}`, (table, out, declare) => writeSeat(table, 0, turn, out, 0, declare)),
    ...hand,
  ]);
  const seatWidth = seats[0].length;
  return {
    features: [...head, ...cards, ...seats.flat()],
    write(table, viewer, out, offset) {
      writeTable(table, out, offset);
      if (table.card !== NO_CARD) out[offset + head.length + table.card - minCard] = 1;
      const firstSeat = offset + head.length + cards.length;
      for (let turn = 0; turn < table.players; turn++)
        writeSeat(table, viewer, turn, out, firstSeat + turn * seatWidth);
      writeHands(table, viewer, out, firstSeat + seatWidth - cards.length - minCard, seatWidth);
    },
  };
}

/** All of `habits`, then the plane of the face-up card and the plane of each hand. */
export function combinedEncoder(shape: EncoderShape): Encoder {
  const habits = habitsEncoder(shape);
  const planes = planesOf(shape);
  const width = planes[0].length;
  const origin = habits.features.length - shape.minCard;
  return {
    features: [...habits.features, ...planes.flat()],
    write(table, viewer, out, offset) {
      habits.write(table, viewer, out, offset);
      if (table.card !== NO_CARD) out[offset + origin + table.card] = 1;
      writeHands(table, viewer, out, offset + origin + width, width);
    },
  };
}
