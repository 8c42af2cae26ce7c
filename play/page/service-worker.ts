// The service worker of a static site. `writeSite` puts the list of the site's files before it.
import { PrecacheController, type PrecacheEntry, PrecacheRoute } from 'workbox-precaching';

interface FetchEvent extends Event {
  readonly request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

declare const self: {
  SITE_FILES?: PrecacheEntry[];
  skipWaiting(): Promise<void>;
  clients: { claim(): Promise<void> };
  addEventListener(type: 'fetch', listener: (event: FetchEvent) => void): void;
};

// With no list, as when a server has taken a site's address, it stores nothing and empties what the site stored.
const files = self.SITE_FILES ?? [];

/** A host may serve another export's index for a while. Stored with these files, it would never find its script. */
async function isFit(request: Request, response: Response): Promise<boolean> {
  if (!response.ok || !new URL(request.url).pathname.endsWith('/index.html')) return response.ok;
  const needed = (await response.clone().text()).match(/assets\/index-[\w-]+\.\w+/g);
  return needed?.every((asset) => files.some(({ url }) => url === asset)) ?? false;
}

// One unfit file fails the whole copy, so the copy before it stays in use until a later visit.
const store = new PrecacheController({
  plugins: [
    {
      cacheWillUpdate: async ({ request, response }) => ((await isFit(request, response)) ? response : null),
    },
  ],
});
store.precache(files);
const route = new PrecacheRoute(store, { ignoreURLParametersMatching: [/./] });

self.addEventListener('fetch', (event) => {
  const { request } = event;
  const url = new URL(request.url);
  const params: unknown = route.match({ event, request, url, sameOrigin: url.origin === location.origin });
  if (!params) return;
  event.respondWith(route.handler.handle({ event, request, url, params }));
  if (request.mode !== 'navigate') return;
  // A browser may clear the files and keep this worker. Installing again fetches only those that are missing.
  const waitUntil = (work: Promise<unknown>): void => event.waitUntil(work.catch(() => undefined));
  store.install({ type: 'install', waitUntil }).catch(() => undefined);
});

// Neither a first visit nor a newer export waits for the page to be closed.
void self.skipWaiting();
addEventListener('activate', () => void self.clients.claim());
