// The service worker of a static site. `writeSite` puts the list of the site's files before it.
import { precacheAndRoute } from 'workbox-precaching';

declare const self: {
  SITE_FILES?: Parameters<typeof precacheAndRoute>[0];
  skipWaiting(): Promise<void>;
  clients: { claim(): Promise<void> };
};

// With no list, as when a server has taken a site's address, it stores nothing and empties what the site stored.
precacheAndRoute(self.SITE_FILES ?? [], { ignoreURLParametersMatching: [/./] });
// Neither a first visit nor a newer export waits for the page to be closed.
void self.skipWaiting();
addEventListener('activate', () => void self.clients.claim());
