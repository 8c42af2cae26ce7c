// Why a move is advised, in a player's words. The figures choose the move; a reason names the plainest fact on the
// table that speaks for it.
import type { Table } from '../../env/table.js';
import { comesBack } from '../baselines.js';

const FEW_CHIPS = 3;
const LOW_CARD = 12;

function rivalsOf(table: Table): number[] {
  return Array.from({ length: table.players - 1 }, (_, turn) => table.seatAfter(table.player, turn + 1));
}

export function reasonToTake(table: Table): string {
  const { card, tokens, player, cardsLeft, chips } = table;
  const added = table.addedPoints(player);
  if (added < -1) return 'It joins two of your runs.';
  if (added <= 0) return 'It joins your run.';
  if (added <= tokens) return 'Its tokens pay for it.';
  if (cardsLeft > 0 && chips[player] <= FEW_CHIPS) return 'You are nearly out of chips.';
  if (rivalsOf(table).some((rival) => table.addedPoints(rival) <= 0))
    return "It would join an opponent's run.";
  if (rivalsOf(table).every((rival) => chips[rival] >= chips[player]) && cardsLeft === 0)
    return 'The others have the chips to keep refusing it.';
  if (card <= LOW_CARD) return 'It is a low card, and taking it saves you a chip.';
  return tokens > 0
    ? 'Its tokens are worth the points: they pay for later passes.'
    : 'Passing would cost you a chip.';
}

export function reasonToPass(table: Table): string {
  const { tokens, player, chips } = table;
  const rivals = rivalsOf(table);
  const price = table.price();
  if (chips[rivals[0]] === 0) return 'The next player has no chips, and must take it.';
  if (price <= 0) {
    return comesBack(table, 0)
      ? 'It would cost the others points, so it may come back with more tokens.'
      : 'It is cheap, but you do better by passing it on.';
  }
  if (rivals.some((rival) => chips[rival] < Math.min(chips[player], FEW_CHIPS)))
    return 'An opponent will run out of chips before you do.';
  const cost = `It would add ${price} to your score`;
  return tokens === 0 ? `${cost}, and brings no tokens.` : `${cost}, even with its tokens.`;
}
