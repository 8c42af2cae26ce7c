import * as tally from '../habits.js';
import type { Table } from '../table.js';
import { derivedEncoder } from './derived.js';
import {
  type Bounds,
  bySeat,
  CHIPS,
  CLIPPED,
  type Encoder,
  type EncoderShape,
  featureGroup,
  lower,
  PRICE,
  within,
} from './encoder.js';

// oxfmt-ignore
const HABITS = [
  'passes', 'giftsPassed', 'cheapestPassed', 'belowCheapest', 'forcedTakes', 'freeTakes', 'dearestTaken',
  'belowDearest', 'meanPaid', 'lastPaid', 'overlap', 'loneTakes', 'loneTokens', 'loneChips',
];
const BOUNDS: Record<string, Bounds> = {
  cheapestPassed: PRICE,
  belowCheapest: CLIPPED,
  forcedTakes: ({ played }) => [0, played / 3],
  freeTakes: ({ played }) => [0, played / 8],
  dearestTaken: PRICE,
  belowDearest: CLIPPED,
  meanPaid: PRICE,
  lastPaid: PRICE,
  overlap: CLIPPED,
  loneTakes: ({ played }) => [0, played / 4],
  loneChips: CHIPS,
};

function writeHabits(table: Table, seat: number, price: number, out: Float32Array, at: number): void {
  const { habits } = table;
  const passes = habits.get(seat, tally.PASSES);
  const cheapest = habits.get(seat, tally.CHEAPEST_PASSED);
  if (passes > 0) {
    out[at] = lower(passes, 32) / 32;
    out[at + 1] = lower(habits.get(seat, tally.GIFTS_PASSED), 3) / 3;
    out[at + 2] = cheapest / 16;
    out[at + 3] = within(2 * (cheapest - price) - 1, 8) / 8;
  }
  out[at + 4] = habits.get(seat, tally.FORCED_TAKES) / 3;
  const takes = habits.get(seat, tally.FREE_TAKES);
  if (takes > 0) {
    const dearest = habits.get(seat, tally.DEAREST_TAKEN);
    out[at + 5] = takes / 8;
    out[at + 6] = dearest / 16;
    out[at + 7] = within(2 * (dearest - price) + 1, 8) / 8;
    out[at + 8] = habits.get(seat, tally.TOTAL_PAID) / takes / 16;
    out[at + 9] = habits.get(seat, tally.LAST_PAID) / 16;
    out[at + 10] = passes > 0 ? within(2 * (dearest - cheapest) + 1, 16) / 16 : 0;
  }
  const loneTakes = habits.get(seat, tally.LONE_TAKES);
  if (loneTakes > 0) {
    out[at + 11] = loneTakes / 4;
    const points = habits.get(seat, tally.LONE_POINTS);
    out[at + 12] = lower(habits.get(seat, tally.LONE_TOKENS), points) / points;
    out[at + 13] = habits.get(seat, tally.LONE_CHIPS) / loneTakes / 16;
  }
}

/** The derived inputs, then what the history shows of each opponent. Without a history, that part is 0. */
export function habitsEncoder(shape: EncoderShape): Encoder {
  const derived = derivedEncoder(shape);
  const start = derived.features.length;
  return {
    features: [
      ...derived.features,
      ...featureGroup('history', ['known'], {}, ['known']),
      ...bySeat(1, shape.seats, (turn) => featureGroup(`habits${turn}`, HABITS, BOUNDS, HABITS)),
    ],
    write(table, viewer, out, offset) {
      derived.write(table, viewer, out, offset);
      if (!table.hasHistory) return;
      out[offset + start] = 1;
      for (let turn = 1; turn < table.players; turn++) {
        const seat = table.seatAfter(viewer, turn);
        // The price that this seat would face if the card came round to it.
        const price = table.price(seat) - turn;
        writeHabits(table, seat, price, out, offset + start + 1 + (turn - 1) * HABITS.length);
      }
    },
  };
}
