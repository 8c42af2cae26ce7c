import { html, nothing, type TemplateResult } from 'lit-html';
import { live } from 'lit-html/directives/live.js';
import { writeGame } from '../../notation.js';
import type { App } from '../app.js';
import { DealtGame } from '../dealt-game.js';
import { KEYS } from '../controls.js';
import { linkOf } from '../link.js';
import { RealGame } from '../real-game.js';
import { PACES, THEMES } from '../storage.js';
import { handView } from './cards.js';
import { choicesView, exportText } from './forms.js';
import { newGameView, opponentsView } from './new-game.js';
import { sheetView } from './real-table.js';
import { scoreSheetView } from './series.js';

function settingsView(app: App): TemplateResult {
  const { settings } = app;
  const toggle = (name: 'showChips' | 'shortcuts', label: string): TemplateResult =>
    html`<label class="toggle">
      <input
        type="checkbox"
        .checked=${live(settings[name])}
        @change=${() => app.adjust({ [name]: !settings[name] })}
      />
      ${label}
    </label>`;
  return html`${choicesView("Opponents' pace", PACES, settings.pace, (pace) => app.adjust({ pace }))}
  ${choicesView('Theme', THEMES, settings.theme, (theme) => app.adjust({ theme }))}
  ${toggle('showChips', "Show others' chips")} ${toggle('shortcuts', 'Keyboard shortcuts')}`;
}

async function copyLink(event: { target: HTMLButtonElement }): Promise<void> {
  const button = event.target;
  const field = button.parentElement?.querySelector('input');
  field?.select();
  try {
    await navigator.clipboard.writeText(field?.value ?? '');
    button.textContent = 'Copied';
  } catch {
    // Browsers keep the clipboard from a page that another machine serves over plain HTTP.
    button.textContent = 'Selected: now copy it';
  }
}

function shareView({ deal, log }: DealtGame): TemplateResult {
  return html`<p>
      Whoever opens this link gets the same cards and the same opponents, from the first move of the first
      game.
    </p>
    <input aria-label="Link to this deal" readonly .value=${new URL(linkOf(deal), location.href).href} />
    <button class="primary" autofocus aria-live="polite" @click=${copyLink}>Copy link</button>
    <button @click=${() => exportText(writeGame(log))}>Export the moves so far</button>`;
}

function helpView({ game, roster }: App): TemplateResult {
  return html`<p>
      The <b>lowest score</b> wins. A card counts its number in <b>points</b>, and your <b>score</b> is your
      points less your <b>chips</b>. Others' chips are hidden, so you see only their points.
    </p>
    <p>
      On your turn, either say <b>no thanks</b> and pay a chip, which lies on the card as a <b>token</b>, or
      <b>take</b> the card. Its tokens become your chips, and you move again. With no chips you must take.
    </p>
    <p>
      A <b>run</b> counts only its lowest card. This hand is 5 + 8 = 13, and with the 7 it would be just 5. A
      run <b>glows</b> when the face-up card would join it.
    </p>
    ${handView([5, 6, 8], 7)}
    <p>
      Some cards are removed unseen, so the one that you wait for may never come. The game ends when the card
      marked <b>Last card</b> is taken.
    </p>
    <p>
      Hints and reviews come from the <b>coach</b>, which is champion, the strongest opponent. It plays the
      game out many times after each move, and takes people for strong players until earlier games show how
      they play. Under house rules that champion cannot play, the coach is advice, which follows four classic
      tips.
    </p>
    <p>
      After a game, <b>Next game</b> keeps the players and adds up their scores, and the first player moves
      round. With a set number of games, the lowest <b>total</b> wins. <b>New game</b> starts afresh.
    </p>
    <p>
      With real cards, choose <b>At a real table</b> under New game. For each card, tap its number, its tokens
      and who took it, and the page counts everyone's chips. <b>Undo</b> goes back a step, and
      <b>Correct</b> mends any card or name.
    </p>
    ${game instanceof DealtGame ? opponentsView(roster, game.deal.opponents) : nothing}
    ${navigator.serviceWorker?.controller ? html`<p class="note">This device has stored the game, and needs no network.</p>` : nothing}
    <dl class="keys">
      ${KEYS.map(
        ({ key, does }) =>
          html`<div>
            <dt><kbd>${key}</kbd></dt>
            <dd>${does}</dd>
          </div>`,
      )}
    </dl>`;
}

const DIALOGS = {
  new: { title: 'New game', view: newGameView },
  share: {
    title: 'Share this deal',
    view: ({ game }: App) => (game instanceof DealtGame ? shareView(game) : nothing),
  },
  sheet: {
    title: 'Correct the game',
    view: (app: App) => (app.game instanceof RealGame ? sheetView(app, app.game) : nothing),
  },
  scores: { title: 'Score sheet', view: ({ game }: App) => (game ? scoreSheetView(game.log) : nothing) },
  settings: { title: 'Settings', view: settingsView },
  help: { title: 'How to play', view: helpView },
};

export function dialogView(app: App): TemplateResult {
  const dialog = app.dialog && DIALOGS[app.dialog];
  const close = (): void => app.show(undefined);
  return html`<dialog aria-labelledby="dialog-title" @cancel=${close}>
    <header>
      <h2 id="dialog-title">${dialog?.title}</h2>
      <button class="close" aria-label="Close" @click=${close}>×</button>
    </header>
    ${dialog ? dialog.view(app) : nothing}
  </dialog>`;
}
