import './no-eval.js';
import { render } from 'lit-html';
import { App } from './app.js';
import { pressKey } from './keys.js';
import { animateMove } from './motion.js';
import { pageView } from './views/page.js';

function draw(): void {
  document.documentElement.dataset.theme = app.settings.theme;
  const hadResults = document.querySelector('#outcome');
  render(pageView(app), document.body);
  const dialog = document.querySelector('dialog');
  if (app.dialog && !dialog?.open) dialog?.showModal();
  if (!app.dialog) dialog?.close();
  // The buttons that had the focus have just gone with the table.
  if (!hadResults) document.querySelector<HTMLElement>('#outcome')?.focus();
}

const app: App = new App((move) => (move ? animateMove(move, draw) : draw()));

addEventListener('keydown', (event) => pressKey(app, event));
addEventListener('hashchange', () => app.open());
addEventListener('online', () => app.retry());
app.open();
