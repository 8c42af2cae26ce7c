import { type Position, positionOf } from '../../env/position.js';
import { resolveRules } from '../../env/rules.js';
import { Table } from '../../env/table.js';
import type { AgentSummary } from './schemas.js';

/** A short position to show in a request, at a table that `agent` plays: the first card, after a round of passes. */
export function examplePosition({
  players = [3],
  rules = ['standard'],
}: Partial<AgentSummary> = {}): Position {
  const table = new Table(resolveRules(players[0], rules[0]));
  const { cards } = table.rules;
  table.flip(cards[cards.length >> 1]);
  while (table.tokens < table.players) table.pass();
  table.hasHistory = false;
  return positionOf(table);
}
