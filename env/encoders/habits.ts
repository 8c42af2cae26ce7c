import type { Habits } from '../habits.js';
import { MAX_PLAYERS } from '../rules.js';
import { derivedEncoder } from './derived.js';
import {
  type Bounds,
  CHIPS,
  CLIPPED,
  type Declare,
  declaredBy,
  type Encoder,
  type EncoderShape,
  type Feature,
  lower,
  PRICE,
  UNIT,
  within,
} from './encoder.js';

/** The bounds of a count of cards / `scale`. */
function takesBy(scale: number): Bounds {
  return ({ played }) => [0, played / scale];
}

/** `price` is what the seat would pay if the card came round to it. */
function writeHabits(habits: Habits, price: number, out: Float32Array, at: number, declare?: Declare): void {
  const { passes, cheapestPassed: cheapest, freeTakes: takes, dearestTaken: dearest } = habits;
  const { loneTakes, lonePoints } = habits;

  declare?.('passes', 'clip(passes / 32)');
  out[at++] = lower(passes, 32) / 32;
  declare?.('giftsPassed', 'clip(passes at a price of 0 or less / 3)');
  out[at++] = lower(habits.giftsPassed, 3) / 3;
  declare?.('cheapestPassed', 'cheapest / 16', PRICE);
  out[at++] = cheapest / 16;
  declare?.('belowCheapest', 'clip((cheapest − next price − 0.5) / 4)', CLIPPED);
  out[at++] = passes > 0 ? within(2 * (cheapest - price) - 1, 8) / 8 : 0;
  declare?.('forcedTakes', 'forced takes / 3', takesBy(3));
  out[at++] = habits.forcedTakes / 3;
  declare?.('freeTakes', 'free takes / 8', takesBy(8));
  out[at++] = takes / 8;
  declare?.('dearestTaken', 'dearest / 16', PRICE);
  out[at++] = dearest / 16;
  declare?.('belowDearest', 'clip((dearest − next price + 0.5) / 4)', CLIPPED);
  out[at++] = takes > 0 ? within(2 * (dearest - price) + 1, 8) / 8 : 0;
  declare?.('meanPaid', 'the mean price of the free takes / 16', PRICE);
  out[at++] = takes > 0 ? habits.totalPaid / takes / 16 : 0;
  declare?.('lastPaid', 'the price of the last free take / 16', PRICE);
  out[at++] = habits.lastPaid / 16;
  declare?.('overlap', 'clip((dearest − cheapest + 0.5) / 8)', CLIPPED);
  out[at++] = takes > 0 && passes > 0 ? within(2 * (dearest - cheapest) + 1, 16) / 16 : 0;
  declare?.('loneTakes', 'lone takes / 4', takesBy(4));
  out[at++] = loneTakes / 4;
  declare?.('loneTokens', 'clip(tokens / points, over all lone takes)');
  out[at++] = loneTakes > 0 ? lower(habits.loneTokens, lonePoints) / lonePoints : 0;
  declare?.('loneChips', 'the mean chips held before a lone take / 16', CHIPS);
  out[at] = loneTakes > 0 ? habits.loneChips / loneTakes / 16 : 0;
}

/** All of them are secret, since chips can be counted from a history. */
function habitsOf(turn: number): Feature[] {
  const features = declaredBy(`habits${turn}`, (table, out, declare) =>
    writeHabits(table.habits[turn], 0, out, 0, declare),
  );
  return features.map((feature) => ({ ...feature, secret: true }));
}

const KNOWN = { name: 'history.known', meaning: '1 if there is a history', bounds: UNIT, secret: true };
const RIVALS = Array.from({ length: MAX_PLAYERS - 1 }, (_, index) => habitsOf(index + 1));

/** The derived inputs, then what the history shows of each opponent. Without a history, that part is 0. */
export function habitsEncoder(shape: EncoderShape): Encoder {
  const derived = derivedEncoder(shape);
  const start = derived.features.length;
  return {
    features: [...derived.features, KNOWN, ...RIVALS.slice(0, shape.seats - 1).flat()],
    write(table, viewer, out, offset) {
      derived.write(table, viewer, out, offset);
      if (!table.hasHistory) return;
      out[offset + start] = 1;
      for (let turn = 1; turn < table.players; turn++) {
        const seat = table.seatAfter(viewer, turn);
        writeHabits(
          table.habits[seat],
          table.price(seat) - turn,
          out,
          offset + start + 1 + (turn - 1) * RIVALS[0].length,
        );
      }
    },
  };
}
