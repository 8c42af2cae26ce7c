import { html, nothing, type TemplateResult } from 'lit-html';
import { keyed } from 'lit-html/directives/keyed.js';
import type { Action } from '../../../env/action.js';
import { NO_CARD, type Table } from '../../../env/table.js';
import { YOU } from '../../session.js';
import { chanceText, counted, describeHint, describeMove, describeOffer, signed } from '../../wording.js';
import type { Sitting } from '../sitting.js';
import { cardView, pileView } from './cards.js';
import { seatView } from './seat.js';

function centreView(table: Table): TemplateResult {
  const { card, tokens, cardsLeft } = table;
  const label =
    card === NO_CARD
      ? 'No cards are left'
      : `Face up: ${describeOffer(table)}. ${counted(cardsLeft, 'card')} left in the deck.`;
  const backs = Array.from({ length: Math.ceil(cardsLeft / 5) }, (_, depth) => {
    return html`<span class="card back" .style=${`--depth: ${depth}`}><span class="face"></span></span>`;
  });
  return html`<div class="centre" role="img" aria-label=${label}>
    <div class="spot">
      <div class="deck">${backs}</div>
      <p><b>${cardsLeft}</b> left</p>
    </div>
    <div class="offer">${card === NO_CARD ? nothing : keyed(card, cardView(card))}</div>
    <div class="spot">
      ${pileView(tokens)}
      <p><b>${tokens}</b> ${tokens === 1 ? 'token' : 'tokens'}</p>
    </div>
  </div>`;
}

function statusOf({ match, hint }: Sitting): string {
  const { game, names, moves, yourTurn } = match;
  if (hint) return hint === 'pending' ? 'Working out a hint…' : describeHint(hint);
  const last = moves.at(-1);
  const news = last ? describeMove(last, names) : '';
  if (game.over) return news;
  if (!yourTurn) return `${news} Waiting for ${names[game.player]}…`;
  return `${news} ${game.table.forced ? 'You have no chips, so you must take.' : 'Your turn.'}`;
}

// `aria-disabled`, unlike `disabled`, leaves the focus on the button while the opponents move.
function moveButton(sitting: Sitting, action: Action, label: string, detail: string): TemplateResult {
  const { match } = sitting;
  const hint = sitting.hint === 'pending' ? undefined : sitting.hint;
  const chance = hint?.[action] ?? undefined;
  const key = action[0].toUpperCase();
  const click = ({ detail: clicks }: MouseEvent): void => {
    // The taker moves again, so a double click would also take the next card, unseen.
    if (action === 'pass' || clicks < 2) sitting.play(action);
  };
  return html`<button
    class="move ${action} ${hint?.action === action ? 'advised' : ''}"
    aria-disabled=${!match.yourTurn || !match.game.legalActions().includes(action)}
    aria-keyshortcuts=${key}
    @click=${click}
  >
    <b>${label}</b> <small>${detail}</small> <kbd aria-hidden="true">${key}</kbd>
    ${chance === undefined ? nothing : html`<span class="chance">${chanceText(chance)} to win</span>`}
  </button>`;
}

function controlsView(sitting: Sitting): TemplateResult {
  const { table } = sitting.match.game;
  return html`<div class="controls">
    ${moveButton(sitting, 'pass', 'No thanks!', table.chips[YOU] > 0 ? 'Pay a chip' : 'No chips left')}
    ${moveButton(sitting, 'take', 'Take it', `Score ${signed(table.price(YOU))}`)}
    <button
      class="move hint"
      aria-disabled=${!sitting.match.yourTurn}
      aria-keyshortcuts="H"
      @click=${() => sitting.askHint()}
    >
      <b>Hint</b> <kbd aria-hidden="true">H</kbd>
    </button>
  </div>`;
}

export function tableView(sitting: Sitting, showChips: boolean): TemplateResult {
  const { match } = sitting;
  const { opponents } = match.setup;
  return html`<div
    class="felt table"
    data-opponents=${opponents.length}
    .style=${`--rivals: ${opponents.length}`}
  >
    <div class="rivals">${opponents.map((_, index) => seatView(match, index + 1, showChips))}</div>
    ${centreView(match.game.table)}
    <p class="status">${statusOf(sitting)}</p>
    ${seatView(match, YOU, showChips)} ${controlsView(sitting)}
  </div>`;
}
