import { html, nothing, type TemplateResult } from 'lit-html';
import type { App, Notice } from '../app.js';
import { exportGame } from '../saved-games.js';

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
export function noticesView(app: App): TemplateResult {
  const { notice, game } = app;
  const unsaved =
    game?.save.failed &&
    !game.warned &&
    html`<div class="notice">
      <p role="alert">
        This game is not being saved: the browser's storage is full or blocked. A reload loses it.
      </p>
      <button @click=${() => exportGame(game.log)}>Export</button>
      ${closeButton(() => app.closeWarning())}
    </div>`;
  return html`${notice && !notice.closed ? noticeView(app, notice) : nothing} ${unsaved || nothing}`;
}
