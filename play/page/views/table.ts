import { html, nothing, type TemplateResult } from 'lit-html';
import { keyed } from 'lit-html/directives/keyed.js';
import type { Action } from '../../../env/action.js';
import { NO_CARD, type Table } from '../../../env/table.js';
import { counted } from '../../../input/count.js';
import { YOU } from '../../session.js';
import { chanceAfter, describeHint, describeMove, describeOffer, signed } from '../../wording.js';
import type { App } from '../app.js';
import type { DealtGame } from '../dealt-game.js';
import { cardView, pileView } from './cards.js';
import { remarkView, seatView } from './seat.js';

function centreView(table: Table): TemplateResult {
  const { card, tokens, cardsLeft } = table;
  const label =
    card === NO_CARD
      ? 'No cards are left'
      : `Face up: ${describeOffer(table)}. ${cardsLeft === 0 ? 'It is the last card' : `${counted(cardsLeft, 'card')} to come`}.`;
  const backs = Array.from({ length: Math.ceil(cardsLeft / 5) }, (_, depth) => {
    return html`<span class="card back" .style=${`--depth: ${depth}`}><span class="face"></span></span>`;
  });
  return html`<div class="centre" role="img" aria-label=${label}>
    <div class="spot">
      <div class="deck">${backs}</div>
      <p>${cardsLeft > 0 || card === NO_CARD ? html`<b>${cardsLeft}</b> more` : html`<b>Last card</b>`}</p>
    </div>
    <div class="offer">${card === NO_CARD ? nothing : keyed(card, cardView(card))}</div>
    <div class="spot">
      ${pileView(tokens)}
      <p><b>${tokens}</b> ${tokens === 1 ? 'token' : 'tokens'}</p>
    </div>
  </div>`;
}

/** What taking would do, in the terms of the rules. */
function describeTake(table: Table): string {
  const { card, tokens } = table;
  const added = table.addedPoints(YOU);
  const change = added === 0 ? 'adds no points' : `takes ${counted(-added, 'point')} off`;
  const points = added > 0 ? `counts ${counted(added, 'point')}` : `joins your glowing run and ${change}`;
  const chips =
    tokens === 1 ? ', and its token becomes your chip' : `, and its ${tokens} tokens become your chips`;
  return `The ${card} ${points}${tokens === 0 ? '' : chips}.`;
}

function statusOf({ notice }: App, { log, hint }: DealtGame): string {
  const { table, names, moves, yourTurn } = log;
  if (hint) return hint === 'pending' ? 'Working out a hint…' : describeHint(hint);
  const last = moves.at(-1);
  const news = last ? describeMove(last, names) : '';
  if (table.over) return news;
  if (notice?.closed) return `${notice.message} Trying again…`;
  if (!yourTurn) return `${news} Waiting for ${names[table.player]}…`;
  return `${news} ${table.forced ? 'You have no chips, so you must take.' : 'Your turn.'} ${describeTake(table)}`;
}

// `aria-disabled`, unlike `disabled`, leaves the focus on the button while the opponents move.
function moveButton(game: DealtGame, action: Action, label: string, detail: string): TemplateResult {
  const hint = game.hint === 'pending' ? undefined : game.hint;
  // A close call has one chance, which the coach's move carries.
  const hasChance = hint && hint[action] !== null && (!hint.close || hint.action === action);
  const key = action[0].toUpperCase();
  return html`<button
    class="move ${action} ${hint?.action === action ? 'advised' : ''} ${hint?.close ? 'narrowly' : ''}"
    aria-disabled=${!game.ready || !game.log.game.legalActions().includes(action)}
    aria-keyshortcuts=${key}
    @click=${() => game.play(action, 'button')}
  >
    <b>${label}</b> <small>${detail}</small> <kbd aria-hidden="true">${key}</kbd>
    ${hasChance ? html`<span class="chance">${chanceAfter(hint, action)} ${hint.close ? 'either way' : 'to win'}</span>` : nothing}
  </button>`;
}

function controlsView(game: DealtGame): TemplateResult {
  const { table, yourTurn } = game.log;
  return html`<div class="controls">
    ${moveButton(game, 'pass', 'No thanks!', table.chips[YOU] > 0 ? 'Pay a chip' : 'No chips left')}
    ${moveButton(game, 'take', 'Take it', `Score ${signed(table.price(YOU))}`)}
    <button class="move hint" aria-disabled=${!yourTurn} aria-keyshortcuts="H" @click=${() => game.askHint()}>
      <b>Hint</b> <kbd aria-hidden="true">H</kbd>
    </button>
  </div>`;
}

export function tableView(app: App, game: DealtGame): TemplateResult {
  const { log, deal } = game;
  const rivals = deal.opponents.map((_, index) =>
    seatView(log, index + 1, { chips: app.settings.showChips, remark: remarkView(log, index + 1) }),
  );
  // On a small screen the opponents may scroll, so the keyboard must be able to reach them.
  return html`<div class="felt table" data-opponents=${rivals.length} .style=${`--rivals: ${rivals.length}`}>
    <div class="rivals" role="group" aria-label="Opponents" tabindex="0">${rivals}</div>
    ${centreView(log.table)}
    <p class="status" tabindex="-1">${statusOf(app, game)}</p>
    ${seatView(log, YOU, { chips: true, own: true })} ${controlsView(game)}
  </div>`;
}
