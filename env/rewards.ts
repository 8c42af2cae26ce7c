import type { Table } from './table.js';

/** How far a seat's score lies below the mean of the others' scores. */
export function margin(table: Table, seat: number): number {
  let others = 0;
  for (let other = 0; other < table.players; other++) if (other !== seat) others += table.score(other);
  return others / (table.players - 1) - table.score(seat);
}

/** What a finished game is worth to a seat, by the reward's name. More is better. */
export const OUTCOMES = {
  win: (table: Table, seat: number): number => table.winShare(seat),
  score: (table: Table, seat: number): number => 0 - table.score(seat),
  margin,
} as const;
