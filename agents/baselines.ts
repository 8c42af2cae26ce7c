import { type Policy, Rule } from '../env/agent.js';
import type { Table } from '../env/table.js';

/** A fair coin. */
export const randomPolicy: Policy = new Rule(() => 0.5);

/** Takes exactly when that raises its score by `limit` or less. */
export function thresholdPolicy(limit: number): Policy {
  return new Rule((table) => +(table.price() <= limit));
}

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

/** An opponent is expected to take a card at this price. */
const TEMPTING = 12;
/** What a run that cannot grow one way is marked down by. */
const BLOCKED_RUN = 3;

/** Points that one more chip is worth: one at the end, and more while it can still buy passes. */
function chipWorth(table: Table): number {
  const scarcity = Math.max(0.3, 1 - table.chips[table.player] / 20);
  return 1 + 3 * scarcity * Math.min(1, table.cardsLeft / 8);
}

function startsBlockedRun(table: Table): boolean {
  const { card, owner, player, players } = table;
  const joinsOwn = owner[card - 1] === player || owner[card + 1] === player;
  return !joinsOwn && (owner[card - 1] < players || owner[card + 1] < players);
}

/** The four classic tips. */
export const advicePolicy: Policy = new Rule((table) => {
  // Tip 1: the cost is to its own hand alone, so it never pays to spoil another's run.
  let cost = table.addedPoints(table.player);
  // Tip 2: a card that it wants and nobody else does goes round for more tokens.
  if (table.price() <= 0 && comesBack(table, TEMPTING)) return 0;
  // Tip 4: a run that an opponent's card already blocks is worth less.
  if (startsBlockedRun(table)) cost += BLOCKED_RUN;
  // Tip 3: tokens count at the end and buy passes until then, so enough of them pay for any card.
  return +(cost <= table.tokens * chipWorth(table));
});
