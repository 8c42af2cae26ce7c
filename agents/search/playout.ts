import { decide, type Policy } from '../../env/agent.js';
import type { Random } from '../../env/random.js';
import type { Table } from '../../env/table.js';

/** Makes a move in an imagined game, where the card after a take is drawn from the unseen ones. */
export function imagineMove(table: Table, take: boolean, cards: Random): void {
  if (!take) return table.pass();
  table.take();
  if (table.cardsLeft > 0) table.flip(table.unseen[cards.below(table.unseenCount)]);
}

/**
 * Has `policy` play every seat to the end of an imagined game, and returns the number of moves. The cards have a
 * generator of their own, so that two playouts from one seed meet the same deck whatever the players do.
 */
export function playOut(table: Table, policy: Policy, cards: Random, choices: Random): number {
  let moves = 0;
  for (; !table.over; moves++) imagineMove(table, decide(policy, table, choices), cards);
  return moves;
}
