import type { Table } from '../env/table.js';

/**
 * Whether the mover can pass and expect the card back with a round of tokens on it: every opponent has a chip
 * to pass with, and would pay more than `tempting` for the card when it reaches them.
 */
export function comesBack(table: Table, tempting: number): boolean {
  for (let turn = 1; turn < table.players; turn++) {
    const rival = table.seatAfter(table.player, turn);
    if (table.chips[rival] === 0 || table.price(rival) - turn <= tempting) return false;
  }
  return true;
}
