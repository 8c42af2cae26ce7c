import { InputError } from '../input/errors.js';
import { type History, type Offer, type Table, UNSEEN, type Watcher } from './table.js';

/** The seat that started a game, from an offer of its first card. */
export function starterOf({ player, tokens }: Offer, players: number): number {
  return (((player - tokens) % players) + players) % players;
}

/**
 * Resets `table` and plays a game again from its start, through `history`, and then up to the `present` offer if it
 * is not over. A history that the rules do not allow is an error that names its entry, starting at `label`.
 */
export function replayHistory(
  table: Table,
  history: History,
  present: Offer | undefined,
  label = 'history',
  watcher?: Watcher,
): void {
  table.reset(table.rules, starterOf(history[0] ?? present, table.players));
  table.watcher = watcher;
  for (let turn = 0; turn <= history.length; turn++) {
    if (turn > 0) table.take();
    const offer = history.at(turn) ?? present;
    if (!offer) return;
    const { card, tokens, player } = offer;
    if (table.owner[card] !== UNSEEN) {
      throw new InputError(
        table.rules.cards.includes(card)
          ? `${label} lists card ${card} twice`
          : `${label}[${turn}].card is ${card}, which these rules do not play`,
      );
    }
    table.flip(card);
    while (table.tokens < tokens && !table.forced) table.pass();
    if (table.tokens === tokens && table.player === player) continue;
    const field = turn < history.length ? `${label}[${turn}].` : '';
    throw new InputError(
      table.tokens < tokens
        ? `${field}tokens is ${tokens}, expected at most ${table.tokens}: by the history, seat ${table.player} then has no chips`
        : `${field}player is ${player}, expected ${table.player}: seat ${history[turn - 1].player} took the card before, and ${tokens} passes followed`,
    );
  }
}
