import { html, nothing, type TemplateResult } from 'lit-html';
import { live } from 'lit-html/directives/live.js';
import type { App } from '../app.js';
import { KEYS } from '../keys.js';
import { PACES, THEMES } from '../storage.js';
import { handView } from './cards.js';
import { choicesView } from './choices.js';
import { newGameView } from './new-game.js';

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

function shareView(): TemplateResult {
  return html`<p>Whoever opens this link gets the same cards and the same opponents, from the first move.</p>
    <input aria-label="Link to this deal" readonly .value=${location.href} />
    <button class="primary" autofocus aria-live="polite" @click=${copyLink}>Copy link</button>`;
}

function helpView(): TemplateResult {
  return html`<p>
      The <b>lowest score</b> wins. Cards count against you, and each chip takes a point off. Some cards are
      removed unseen before the game.
    </p>
    <p>
      On your turn, either say <b>no thanks</b> and put a chip on the card, or <b>take</b> it with all its
      tokens and move again. With no chips you must take.
    </p>
    <p>A run counts only its lowest card. This hand is 5 + 8 = 13. With the 7, it would be just 5.</p>
    ${handView([5, 6, 8])}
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
