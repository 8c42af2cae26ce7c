import type { App } from './app.js';

/** The shortcuts, as the help lists them. */
export const KEYS: readonly { key: string; does: string; press: (app: App) => void }[] = [
  { key: 'P', does: 'Pass', press: (app) => app.sitting?.play('pass') },
  { key: 'T', does: 'Take', press: (app) => app.sitting?.play('take') },
  { key: 'H', does: 'Hint', press: (app) => app.sitting?.askHint() },
  { key: 'C', does: "Others' chips", press: (app) => app.adjust({ showChips: !app.settings.showChips }) },
  { key: 'N', does: 'New game', press: (app) => app.show('new') },
  { key: 'R', does: 'Retry', press: (app) => app.retry() },
  { key: '?', does: 'Help', press: (app) => app.show('help') },
];

export function pressKey(app: App, event: KeyboardEvent): void {
  // A held key would take card after card, since the taker moves again.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!app.settings.shortcuts || app.dialog || event.target instanceof HTMLInputElement) return;
  const shortcut = KEYS.find(({ key }) => key === event.key.toUpperCase());
  if (!shortcut) return;
  event.preventDefault();
  shortcut.press(app);
}
