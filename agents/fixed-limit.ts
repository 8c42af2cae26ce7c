import { CHEAPEST_PASSED, DEAREST_TAKEN, FREE_TAKES, PASSES } from '../env/habits.js';
import type { Table } from '../env/table.js';

/** What is known of a limit on the price: it is at least `paid`, and less than `refused`. */
export interface LimitRange {
  paid: number;
  refused: number;
}

/** Where a seat's limit lies, if one limit on the price explains all of its moves. The table must have a history. */
export function fixedLimit({ habits }: Table, seat: number): LimitRange | undefined {
  if (habits.get(seat, PASSES) === 0) return undefined;
  const refused = habits.get(seat, CHEAPEST_PASSED);
  // A player who has taken nothing freely is expected to take a gift, unless they have passed one.
  const paid = habits.get(seat, FREE_TAKES) > 0 ? habits.get(seat, DEAREST_TAKEN) : Math.min(0, refused - 1);
  return paid < refused ? { paid, refused } : undefined;
}
