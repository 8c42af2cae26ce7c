import { InputError } from '../input/errors.js';
import { type Position, positionOf } from './position.js';
import { Table, UNSEEN } from './table.js';

/** Sees a move that was a real choice, before it is made. It must leave the table as it is. */
export type ChoiceVisitor = (past: Table, took: boolean) => void;

/**
 * Resets `table` and plays a game again from its start, through `history` and up to the `present` offer.
 * A history that the rules do not allow is an error that names its entry.
 */
export function replayHistory(
  table: Table,
  history: NonNullable<Position['history']>,
  present: Pick<Position, 'card' | 'tokens' | 'player'>,
  visit?: ChoiceVisitor,
): void {
  const { players } = table;
  const opening = history[0] ?? present;
  table.reset(table.rules, (((opening.player - opening.tokens) % players) + players) % players);
  for (let turn = 0; turn <= history.length; turn++) {
    const { card, tokens, player } = history[turn] ?? present;
    if (turn > 0) {
      if (!table.forced) visit?.(table, true);
      table.take();
    }
    if (table.owner[card] !== UNSEEN) throw new InputError(`history lists card ${card} twice`);
    table.flip(card);
    while (table.tokens < tokens && !table.forced) {
      visit?.(table, false);
      table.pass();
    }
    if (table.tokens === tokens && table.player === player) continue;
    const field = turn < history.length ? `history[${turn}].` : '';
    throw new InputError(
      table.tokens < tokens
        ? `${field}tokens is ${tokens}, expected at most ${table.tokens}: by the history, seat ${table.player} then has no chips`
        : `${field}player is ${player}, expected ${table.player}: seat ${history[turn - 1].player} took the card before, and ${tokens} passes followed`,
    );
  }
}

/** Shows `visit` every real choice that led to `table`, which must have a history. */
export function revisitChoices(table: Table, visit: ChoiceVisitor): void {
  replayHistory(new Table(table.rules), positionOf(table).history ?? [], table, visit);
}
