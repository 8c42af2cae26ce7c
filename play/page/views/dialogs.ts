import { html, nothing, type TemplateResult } from 'lit-html';
import { live } from 'lit-html/directives/live.js';
import type { App } from '../app.js';
import { DealtGame } from '../dealt-game.js';
import { KEYS } from '../keys.js';
import { RealGame } from '../real-game.js';
import { exportGame } from '../saved-games.js';
import { PACES, THEMES } from '../storage.js';
import { handView } from './cards.js';
import { choicesView } from './choices.js';
import { newGameView, opponentsView } from './new-game.js';
import { sheetView } from './real-table.js';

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
  button.parentElement?.querySelector('input')?.select();
  try {
    await navigator.clipboard.writeText(location.href);
    button.textContent = 'Copied';
  } catch {
    // Browsers keep the clipboard from a page that another machine serves over plain HTTP.
    button.textContent = 'Selected: now copy it';
  }
}

function shareView({ game }: App): TemplateResult {
  return html`<p>Whoever opens this link gets the same cards and the same opponents, from the first move.</p>
    <input aria-label="Link to this deal" readonly .value=${location.href} />
    <button class="primary" autofocus aria-live="polite" @click=${copyLink}>Copy link</button>
    <button @click=${() => game && exportGame(game.log)}>Export the moves so far</button>`;
}

function helpView({ game }: App): TemplateResult {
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
    ${game instanceof DealtGame ? opponentsView(game.deal.opponents) : nothing}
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
  share: { title: 'Share this deal', view: shareView },
  sheet: {
    title: 'Correct the game',
    view: (app: App) => (app.game instanceof RealGame ? sheetView(app, app.game) : nothing),
  },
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
