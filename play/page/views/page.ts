import { html, nothing, type TemplateResult } from 'lit-html';
import { keyed } from 'lit-html/directives/keyed.js';
import { describeHint, describeMove, describeOffer } from '../../wording.js';
import type { App, Trouble } from '../app.js';
import type { Sitting } from '../sitting.js';
import { cardView } from './cards.js';
import { dialogView } from './dialogs.js';
import { newGameView } from './new-game.js';
import { resultsView } from './results.js';
import { tableView } from './table.js';

const ICONS = {
  new: 'M12 5v14M5 12h14',
  share: 'M12 15V4M8 8l4-4 4 4M5 13v6h14v-6',
  settings: 'M4 8h8m4 0h4M4 16h4m4 0h8M14 5v6M10 13v6',
  help: 'M8.5 9a3.5 3.5 0 1 1 5.3 3c-1.2.7-1.8 1.4-1.8 2.6M12 18.5v.1',
};

function menuButton(app: App, dialog: keyof typeof ICONS, label: string): TemplateResult {
  return html`<button aria-haspopup="dialog" @click=${() => app.show(dialog)}>
    <svg viewBox="0 0 24 24" aria-hidden="true"><path d=${ICONS[dialog]} /></svg><span>${label}</span>
  </button>`;
}

function troubleView(app: App, { message, needsToken }: Trouble): TemplateResult {
  const submit = (event: Event & { target: HTMLFormElement }): void => {
    event.preventDefault();
    app.retry(event.target.querySelector('input')?.value.trim());
  };
  const field = html`<input
    type="password"
    aria-label="Token"
    placeholder="Token"
    pattern="[ -~]+"
    required
  />`;
  return html`<form class="trouble" @submit=${submit}>
    <p role="alert">${message} ${app.sitting ? 'Your game is safe.' : ''}</p>
    ${needsToken ? field : nothing}
    <button class="primary" aria-keyshortcuts="R">Retry</button>
  </form>`;
}

/** A screen reader speaks each line as it is added, so that no move is lost when several come quickly. */
function commentaryView({ match, hint }: Sitting): TemplateResult {
  const { moves, names, game, yourTurn } = match;
  const turn = html`<p>Your turn: ${describeOffer(game.table)}.</p>`;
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
  return html`<div class="felt welcome">
    <div class="pitch">
      <div class="fan" aria-hidden="true">${[3, 11, 19, 27, 35].map(cardView)}</div>
      <p>
        <b>Take the card, or pay a chip to refuse it.</b> Runs count only their lowest card, and the lowest
        score wins.
      </p>
    </div>
    ${app.draft.opponents.length > 0 ? form() : nothing}
  </div>`;
}

function mainView(app: App): unknown {
  const { sitting, settings } = app;
  if (!sitting) return welcomeView(app);
  return keyed(
    sitting,
    sitting.finished ? resultsView(app, sitting) : tableView(sitting, settings.showChips),
  );
}

export function pageView(app: App): TemplateResult {
  const { sitting, trouble } = app;
  return html`<header class="bar">
      <h1><i class="chip"></i>No Thanks!</h1>
      <nav aria-label="Menu">
        ${sitting ? [menuButton(app, 'new', 'New game'), menuButton(app, 'share', 'Share')] : nothing}
        ${menuButton(app, 'settings', 'Settings')} ${menuButton(app, 'help', 'Help')}
      </nav>
    </header>
    <main>
      ${trouble ? troubleView(app, trouble) : nothing} ${mainView(app)}
      ${sitting ? keyed(sitting, html`<div class="unseen" role="log" aria-label="Moves">${commentaryView(sitting)}</div>`) : nothing}
    </main>
    ${dialogView(app)}`;
}
