// Keys and taps count only when they are meant.
import type { Action } from '../../env/action.js';
import type { App } from './app.js';
import { DealtGame } from './dealt-game.js';

function play(action: Action): (app: App) => void {
  return ({ game }) => game instanceof DealtGame && game.play(action, 'key');
}

/** The shortcuts, as the help lists them. */
export const KEYS: readonly { key: string; does: string; press: (app: App) => void }[] = [
  { key: 'P', does: 'Pass', press: play('pass') },
  { key: 'T', does: 'Take', press: play('take') },
  { key: 'H', does: 'Hint', press: (app) => app.game?.askHint() },
  { key: 'C', does: "Others' chips", press: (app) => app.adjust({ showChips: !app.settings.showChips }) },
  { key: 'N', does: 'New game', press: (app) => app.show('new') },
  { key: 'R', does: 'Retry', press: (app) => app.retry() },
  { key: '?', does: 'Help', press: (app) => app.show('help') },
];

export function pressKey(app: App, event: KeyboardEvent): void {
  const { target, repeat } = event;
  // A held key would take card after card, since the taker moves again. Enter repeats a button's click.
  if (repeat && event.key === 'Enter' && target instanceof HTMLButtonElement) event.preventDefault();
  if (repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const asksToken = app.notice?.needsToken && !app.notice.closed;
  const inForm = target instanceof Element && target.closest('.new-game');
  if (!app.settings.shortcuts || app.dialog || asksToken || inForm) return;
  const shortcut = KEYS.find(({ key }) => key === event.key.toUpperCase());
  if (!shortcut) return;
  event.preventDefault();
  shortcut.press(app);
}

const DOUBLE_TAP_MS = 500;

/**
 * After a tap on a control, an unseen shield covers that spot for as long as a double tap lasts, so that the second tap
 * reaches nothing that has appeared under the finger. It is the body's `::after`, and the dialog's, which lies above.
 */
export function shieldTap({ target, detail, clientX, clientY }: MouseEvent): void {
  const byKey = detail === 0;
  if (byKey || !(target instanceof Element) || !target.closest('button, a, summary, .choices')) return;
  const shield = { visibility: 'visible', left: `${clientX}px`, top: `${clientY}px` };
  for (const layer of document.querySelectorAll('body, dialog'))
    layer.animate([shield, shield], { duration: DOUBLE_TAP_MS, pseudoElement: '::after' });
}
