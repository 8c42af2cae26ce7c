import './no-eval.js';
import { render } from 'lit-html';
import { App } from './app.js';
import { pressKey } from './keys.js';
import { animateMove } from './motion.js';
import { ServerBackend } from './server-backend.js';
import { pageView } from './views/page.js';
import { WorkerBackend } from './worker-backend.js';

/** Each gets the focus as it appears, since what had the focus has gone or is of no use until then. */
const TAKES_FOCUS = '#outcome, .notice input, .entry h2, .welcome .primary';

function draw(): void {
  document.documentElement.dataset.theme = app.settings.theme;
  const before = [...document.querySelectorAll(TAKES_FOCUS)];
  render(pageView(app), document.body);
  const dialog = document.querySelector('dialog');
  if (app.dialog && !dialog?.open) dialog?.showModal();
  if (!app.dialog) dialog?.close();
  const fresh = [...document.querySelectorAll<HTMLElement>(TAKES_FOCUS)].find((one) => !before.includes(one));
  fresh?.focus({ preventScroll: true });
  if (fresh) scrollTo(0, 0);
}

const backend =
  document.documentElement.dataset.backend === 'browser' ? new WorkerBackend() : new ServerBackend();
const app: App = new App(backend, (move) => (move ? animateMove(move, draw) : draw()));

addEventListener('keydown', (event) => pressKey(app, event));
addEventListener('hashchange', () => app.open());
addEventListener('online', () => app.retry());
addEventListener('visibilitychange', () => app.viewChanged());
document.querySelector('#starting')?.remove();
app.open();
