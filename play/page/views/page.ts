import { html, nothing, type TemplateResult } from 'lit-html';
import { keyed } from 'lit-html/directives/keyed.js';
import { writeGame } from '../../notation.js';
import { describeHint, describeMove, describeOffer } from '../../wording.js';
import type { App, Notice } from '../app.js';
import { DealtGame } from '../dealt-game.js';
import { cardView } from './cards.js';
import { dialogView } from './dialogs.js';
import { exportText } from './forms.js';
import { newGameView } from './new-game.js';
import { realTableView } from './real-table.js';
import { resultsView } from './results.js';
import { stakesView } from './series.js';
import { tableView } from './table.js';

const ICONS = {
  new: 'M12 5v14M5 12h14',
  retry: 'M19 12a7 7 0 1 1-2.3-5.2M17.5 3v4.5H13',
  share: 'M12 15V4M8 8l4-4 4 4M5 13v6h14v-6',
  settings: 'M4 8h8m4 0h4M4 16h4m4 0h8M14 5v6M10 13v6',
  help: 'M8.5 9a3.5 3.5 0 1 1 5.3 3c-1.2.7-1.8 1.4-1.8 2.6M12 18.5v.1',
};

function menuButton(app: App, item: keyof typeof ICONS, label: string): TemplateResult {
  const click = (): void => (item === 'retry' ? app.retry() : app.show(item));
  return html`<button class=${item} aria-haspopup=${item === 'retry' ? nothing : 'dialog'} @click=${click}>
    <svg viewBox="0 0 24 24" aria-hidden="true"><path d=${ICONS[item]} /></svg><span>${label}</span>
  </button>`;
}

function closeButton(close: () => void): TemplateResult {
  return html`<button type="button" class="close" aria-label="Close this message" @click=${close}>×</button>`;
}

function noticeView(app: App, { message, needsToken, retry }: Notice): TemplateResult {
  const submit = (event: Event & { target: HTMLFormElement }): void => {
    event.preventDefault();
    app.retry(event.target.querySelector('input')?.value.trim());
  };
  const safe = retry && app.game && !app.game.save.failed;
  const field = html`<input
    type="password"
    aria-label="Token"
    placeholder="Token"
    pattern="[ -~]+"
    required
  />`;
  return html`<form class="notice" @submit=${submit}>
    <p role="alert">${message} ${safe ? 'Your game is saved.' : ''}</p>
    ${needsToken ? field : nothing}
    ${retry ? html`<button class="primary" aria-keyshortcuts="R">Retry</button>` : nothing}
    ${closeButton(() => app.closeNotice())}
  </form>`;
}

/** They stand above the table, and cover none of it. */
function noticesView(app: App): TemplateResult {
  const { notice, game } = app;
  const unsaved =
    game?.save.failed &&
    !game.warned &&
    html`<div class="notice">
      <p role="alert">
        This game is not being saved: the browser's storage is full or blocked. A reload loses it.
      </p>
      <button @click=${() => exportText(writeGame(game.log))}>Export</button>
      ${closeButton(() => app.closeWarning())}
    </div>`;
  return html`${notice && !notice.closed ? noticeView(app, notice) : nothing} ${unsaved || nothing}`;
}

/** A screen reader speaks each line as it is added, so that no move is lost when several come quickly. */
function commentaryView({ log, hint }: DealtGame): TemplateResult {
  const { moves, names, table, yourTurn } = log;
  const turn = html`<p>Your turn: ${describeOffer(table)}.</p>`;
  return html`${moves.map((move) => html`<p>${describeMove(move, names)}</p>`)}
  ${yourTurn ? keyed(moves.length, turn) : nothing}
  ${typeof hint === 'object' ? html`<p>${describeHint(hint)}</p>` : nothing}`;
}

function welcomeView(app: App): TemplateResult {
  const form = (): TemplateResult =>
    html`<section class="sheet">
      <h2>New game</h2>
      ${newGameView(app)}
    </section>`;
  const loading =
    app.notice && !app.notice.closed
      ? nothing
      : html`<p class="loading" role="status">
          Loading the opponents… <progress aria-label="Loading"></progress>
        </p>`;
  return html`<div class="felt welcome">
    <div class="pitch">
      <div class="fan" aria-hidden="true">${[3, 11, 19, 27, 35].map(cardView)}</div>
      <p>
        <b>Take the card, or pay a chip to refuse it.</b> A card counts its number, and brings the chips that
        were paid on it. Each chip takes a point off, a run counts only its lowest card, and the lowest score
        wins.
      </p>
    </div>
    ${app.loading ? loading : form()}
  </div>`;
}

function mainView(app: App): unknown {
  const { game } = app;
  if (!game) return welcomeView(app);
  if (game.finished) return keyed(game, resultsView(app, game));
  const table = game instanceof DealtGame ? tableView(app, game) : realTableView(app, game);
  return keyed(game, [stakesView(app, game.log), table]);
}

export function pageView(app: App): TemplateResult {
  const { game, notice } = app;
  const dealt = game instanceof DealtGame;
  return html`<header class="bar">
      <h1><i class="chip"></i><span>No Thanks!</span></h1>
      <nav aria-label="Menu">
        ${notice?.closed ? menuButton(app, 'retry', 'Retry') : nothing}
        ${game ? menuButton(app, 'new', 'New game') : nothing}
        ${dealt ? menuButton(app, 'share', 'Share') : nothing} ${menuButton(app, 'settings', 'Settings')}
        ${menuButton(app, 'help', 'Help')}
      </nav>
    </header>
    <main>
      ${noticesView(app)} ${mainView(app)}
      ${dealt ? keyed(game, html`<div class="unseen" role="log" aria-label="Moves">${commentaryView(game)}</div>`) : nothing}
    </main>
    ${dialogView(app)}`;
}
