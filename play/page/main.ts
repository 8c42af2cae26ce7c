import './no-eval.js';
import { render } from 'lit-html';
import { App } from './app.js';
import { ServerBackend, WorkerBackend } from './backends.js';
import { pressKey, shieldTap } from './controls.js';
import { animateMove } from './views/cards.js';
import { pageView } from './views/page.js';

/** Each gets the focus as it appears, since what had the focus has gone or is of no use until then. */
const TAKES_FOCUS = '#outcome, .notice input, .entry h2, .status, .welcome .primary';

/** A newer export has taken over, and this one's files are gone. */
let outdated = false;

function draw(): void {
  if (outdated && app.isSaved) location.reload();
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

/** Stores the whole site on this device. Browsers allow that only over HTTPS, or from the same machine. */
async function keepOffline(workers: ServiceWorkerContainer): Promise<void> {
  const compare = async (): Promise<void> => {
    if (!workers.controller) return;
    const storedIndex = await (await fetch('./index.html')).text();
    outdated = !storedIndex.includes(import.meta.url.replace(/.*\//, ''));
    if (outdated) draw();
  };
  workers.addEventListener('controllerchange', () => void compare());
  // A newer export may have taken over while this one was loading.
  await compare();
  await workers.register('./service-worker.js');
  const registration = await workers.ready;
  // The address without its last slash is beyond a service worker's reach. A browser keeps the host's redirect from it.
  await fetch(registration.scope.slice(0, -1)).catch(() => undefined);
  // On a home screen, the page may live for weeks without a reload.
  addEventListener('visibilitychange', () => void registration.update().catch(() => undefined));
}

const isSite = document.documentElement.dataset.backend === 'browser';
const backend = isSite ? new WorkerBackend() : new ServerBackend();
const app: App = new App(backend, (move) => (move ? animateMove(move, draw) : draw()));

addEventListener('keydown', (event) => pressKey(app, event));
addEventListener('click', shieldTap, { capture: true });
addEventListener('hashchange', () => app.open());
addEventListener('online', () => app.retry());
addEventListener('visibilitychange', () => app.viewChanged());
document.querySelector('#starting')?.remove();
app.open();
if (isSite && 'serviceWorker' in navigator) keepOffline(navigator.serviceWorker).catch(console.warn);
