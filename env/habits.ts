import { MAX_PLAYERS } from './rules.js';

// A price is the points a card adds to the mover's hand, less the tokens on it.
export const FREE_TAKES = 0;
export const FORCED_TAKES = 1;
export const PASSES = 2;
/** Passes of a card whose price was zero or less. */
export const GIFTS_PASSED = 3;
export const DEAREST_TAKEN = 4;
export const CHEAPEST_PASSED = 5;
export const LAST_PAID = 6;
export const TOTAL_PAID = 7;
/** Points and tokens of the free takes that joined no run, and the chips held before them. */
export const LONE_POINTS = 8;
export const LONE_TOKENS = 9;
export const LONE_CHIPS = 10;
export const LONE_TAKES = 11;
const TALLIES = 12;

/** Running tallies of how each seat has played. They follow from a position's history alone. */
export class Habits {
  private readonly tallies = new Int16Array(MAX_PLAYERS * TALLIES);

  get(seat: number, tally: number): number {
    return this.tallies[seat * TALLIES + tally];
  }

  clear(): void {
    this.tallies.fill(0);
  }

  copyFrom(other: Habits): void {
    this.tallies.set(other.tallies);
  }

  notePass(seat: number, price: number): void {
    const { tallies } = this;
    const at = seat * TALLIES;
    if (tallies[at + PASSES]++ === 0 || price < tallies[at + CHEAPEST_PASSED])
      tallies[at + CHEAPEST_PASSED] = price;
    if (price <= 0) tallies[at + GIFTS_PASSED]++;
  }

  noteTake(seat: number, card: number, added: number, tokens: number, chips: number): void {
    const { tallies } = this;
    const at = seat * TALLIES;
    if (chips === 0) {
      tallies[at + FORCED_TAKES]++;
      return;
    }
    const price = added - tokens;
    if (tallies[at + FREE_TAKES]++ === 0 || price > tallies[at + DEAREST_TAKEN])
      tallies[at + DEAREST_TAKEN] = price;
    tallies[at + LAST_PAID] = price;
    tallies[at + TOTAL_PAID] += price;
    if (added !== card) return;
    tallies[at + LONE_TAKES]++;
    tallies[at + LONE_POINTS] += card;
    tallies[at + LONE_TOKENS] += tokens;
    tallies[at + LONE_CHIPS] += chips;
  }
}
