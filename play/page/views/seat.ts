import { html, nothing, type TemplateResult } from 'lit-html';
import { keyed } from 'lit-html/directives/keyed.js';
import { counted } from '../../../input/count.js';
import { type GameLog, YOU } from '../../session.js';
import { figure } from '../../wording.js';
import { handView } from './cards.js';

/** More chips than this would not fit beside the figure. */
const CHIPS_DRAWN = 11;

export function avatarView(seat: number, name: string): TemplateResult {
  const [initial] = name.replace(/^stranger:(?=.)/, '');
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
export function remarkView({ moves, table }: GameLog, seat: number): unknown {
  const index = moves.findLastIndex((move) => move.seat === seat || move.action === 'take');
  const move = moves[index];
  if (seat === YOU || move?.seat !== seat) return nothing;
  if (move.action === 'pass' && table.player === seat) return nothing;
  const words = move.action === 'pass' ? 'No thanks!' : `Takes ${move.card}`;
  return keyed(index, html`<span class="remark ${move.action}" aria-hidden="true">${words}</span>`);
}

/** How a seat is shown. */
interface SeatOptions {
  /** Whether its chips can be seen. */
  chips: boolean;
  /** It is the person's, and has room for more. */
  own?: boolean;
  remark?: unknown;
}

/** The score as a sum, so that it is plain what hidden chips hide. */
function standingOf({ table }: GameLog, seat: number, { chips, own }: SeatOptions): string {
  const points = counted(table.points[seat], 'point');
  if (!chips) return table.totals ? `Total ${figure(table.points[seat])} − ? chips` : `${points} − ? chips`;
  const score = figure(table.score(seat));
  if (table.totals) return `Total ${score}${own ? `, this game ${figure(table.gameScores()[seat])}` : ''}`;
  return own ? `Score ${score} = ${points} − ${counted(table.chips[seat], 'chip')}` : `Score ${score}`;
}

export function seatView(log: GameLog, seat: number, options: SeatOptions): TemplateResult {
  const { table } = log;
  const { own, remark = nothing } = options;
  const name = log.names[seat];
  const chips = table.chips[seat];
  return html`<section
    class="seat ${own ? 'own' : 'rival'}"
    data-seat=${seat}
    aria-label=${name}
    aria-current=${!table.over && table.player === seat}
  >
    <header>
      ${avatarView(seat, name)}
      <div class="who">
        <h2>${name}</h2>
        <p>${standingOf(log, seat, options)}</p>
      </div>
      ${purseView(options.chips ? chips : undefined, own ? Math.min(chips, CHIPS_DRAWN) : 1)}
    </header>
    ${handView(table.hand(seat), table.card)} ${remark}
  </section>`;
}
