import { counted } from '../../input/count.js';
import { describeHand } from '../position.js';
import type { Table } from '../table.js';

/** The table as text. With `onlyPurse`, the other seats' chips and scores are hidden until the game is over. */
export function renderTable(table: Table, onlyPurse?: number): string {
  const { over } = table;
  const seats = Array.from({ length: table.players }, (_, seat) => {
    const shown = over || onlyPurse === undefined || seat === onlyPurse;
    const figure = (value: number): string => String(shown ? value : '?').padStart(3);
    const mark = over ? table.winShare(seat) > 0 && '*' : seat === table.player && '>';
    const figures = `chips ${figure(table.chips[seat])}  score ${figure(table.score(seat))}`;
    return `${mark || ' '} seat ${seat}  ${figures}  ${describeHand(table.hand(seat))}`.trimEnd();
  });
  const heading = over
    ? 'Game over'
    : `Card ${table.card} with ${counted(table.tokens, 'token')}, ${counted(table.cardsLeft, 'card')} to come`;
  return [heading, ...seats].join('\n');
}
