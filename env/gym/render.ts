import { counted } from '../../input/count.js';
import type { Table } from '../table.js';

/** An ascending hand with its runs joined, as in `5-7 22`. */
function runsOf(hand: readonly number[]): string {
  const starts = hand.filter((card) => !hand.includes(card - 1));
  const ends = hand.filter((card) => !hand.includes(card + 1));
  return starts.map((start, run) => (start === ends[run] ? start : `${start}-${ends[run]}`)).join(' ');
}

/** The table as text. With `onlyPurse`, the other seats' chips and scores are hidden until the game is over. */
export function renderTable(table: Table, onlyPurse?: number): string {
  const { over } = table;
  const seats = Array.from({ length: table.players }, (_, seat) => {
    const shown = over || onlyPurse === undefined || seat === onlyPurse;
    const figure = (value: number): string => String(shown ? value : '?').padStart(3);
    const mark = over ? table.winShare(seat) > 0 && '*' : seat === table.player && '>';
    const figures = `chips ${figure(table.chips[seat])}  score ${figure(table.score(seat))}`;
    return `${mark || ' '} seat ${seat}  ${figures}  ${runsOf(table.hand(seat))}`.trimEnd();
  });
  const heading = over
    ? 'Game over'
    : `Card ${table.card} with ${counted(table.tokens, 'token')}, ${counted(table.cardsLeft, 'card')} to come`;
  return [heading, ...seats].join('\n');
}
