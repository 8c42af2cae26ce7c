import { html, nothing, type TemplateResult } from 'lit-html';
import { keyed } from 'lit-html/directives/keyed.js';
import { type Session, YOU } from '../../session.js';
import { counted, figure } from '../../wording.js';
import { handView } from './cards.js';

/** More chips than this would not fit beside the figure. */
const CHIPS_DRAWN = 11;

export function avatarView(seat: number, name: string): TemplateResult {
  const [initial] = name;
  return html`<span class="avatar seat-${seat}" aria-hidden="true">${initial}</span>`;
}

function purseView(chips: number | undefined, drawn: number): TemplateResult {
  const label = chips === undefined ? 'Chips hidden' : counted(chips, 'chip');
  const stack = Array.from({ length: Math.max(1, drawn) }, () => html`<i class="chip"></i>`);
  return html`<span class="purse ${chips === 0 ? 'empty' : ''}" role="img" aria-label=${label} title=${label}>
    <span class="stack">${stack}</span><b>${chips ?? '?'}</b>
  </span>`;
}

/** What the seat last did, for as long as that is news: until its next turn or the next card taken. */
function remarkView({ moves, game }: Session, seat: number): unknown {
  const index = moves.findLastIndex((move) => move.seat === seat || move.action === 'take');
  const move = moves[index];
  if (seat === YOU || move?.seat !== seat) return nothing;
  if (move.action === 'pass' && game.player === seat) return nothing;
  const words = move.action === 'pass' ? 'No thanks!' : `Takes ${move.card}`;
  return keyed(index, html`<span class="remark ${move.action}" aria-hidden="true">${words}</span>`);
}

export function seatView(match: Session, seat: number, showChips: boolean): TemplateResult {
  const { table, over } = match.game;
  const name = match.names[seat];
  const open = seat === YOU || showChips;
  const chips = table.chips[seat];
  const standing = open ? `Score ${figure(table.score(seat))}` : counted(table.points[seat], 'point');
  return html`<section
    class="seat ${seat === YOU ? 'own' : 'rival'}"
    data-seat=${seat}
    aria-label=${name}
    aria-current=${!over && table.player === seat}
  >
    <header>
      ${avatarView(seat, name)}
      <div class="who">
        <h2 title=${name}>${name}</h2>
        <p>${standing}</p>
      </div>
      ${purseView(open ? chips : undefined, seat === YOU ? Math.min(chips, CHIPS_DRAWN) : 1)}
    </header>
    ${handView(table.hand(seat), table.card)} ${remarkView(match, seat)}
  </section>`;
}
