import { once } from 'node:events';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import express from 'express';
import type { Page } from 'playwright-core';
import { expect, it, onTestFinished } from 'vitest';
import { writeSite } from '../../../play/site.js';
import { scratch } from '../../cli.js';
import { alertOn, button, inEachBrowser, movesOn, PATIENT, press, yourTurn } from './browser.js';

/** Exports a site, and hosts it under a path until `stop`. */
async function hostSite() {
  const folder = scratch();
  await writeSite(folder);
  const served: string[] = [];
  const files = express.static(folder, { setHeaders: (_response, file) => served.push(file) });
  const server = express().use('/our/games/cards', files).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  return {
    folder,
    served,
    stop,
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/our/games/cards/`,
  };
}

const isStored = (page: Page) => page.evaluate(() => navigator.serviceWorker.controller !== null);

const storedFiles = (page: Page) =>
  page.evaluate(async () => {
    const [name] = await caches.keys();
    return name ? (await (await caches.open(name)).keys()).length : 0;
  });

/** A new service worker may wait for the old one to stop. Chromium stops an idle one, but not while it is debugged. */
async function stopOldWorker(page: Page) {
  if (await page.evaluate(async () => (await navigator.serviceWorker.ready).waiting === null)) return;
  const session = await page.context().newCDPSession(page);
  await session.send('ServiceWorker.enable');
  await session.send('ServiceWorker.stopAllWorkers');
}

inEachBrowser('an exported site', ({ visit, intercept, newContext, name }) => {
  it('plays and advises just as the server does', async () => {
    const games = [];
    for (const mount of ['/site', '/games/cards']) {
      const page = await visit('#seed=0&vs=easy&vs=threshold:7', { mount });
      await press(page, 'ptph');
      await page.locator('.advised').waitFor();
      games.push([await movesOn(page), await page.locator('.status').innerText()]);
    }
    expect(games[0]).toEqual(games[1]);
  });

  it.each(['/site', '/games/cards'])(
    'offers and describes the strangers at %s, and they play',
    async (mount) => {
      const page = await visit('', { mount });
      await page.getByLabel('Opponent 1').selectOption('stranger:milker');
      await page.getByText('stranger:milker sends a card that suits it round again').waitFor();
      const offered = await page.getByLabel('Opponent 2').locator('option').allTextContents();
      expect(offered.filter((agent) => agent.startsWith('stranger:'))).toHaveLength(5);
      await button(page, 'Deal').click();
      await press(page, 'p');
      expect((await movesOn(page)).join()).toMatch(/stranger:milker (passed|took)/i);
    },
  );

  it('works whole after one visit with its server stopped, with or without a reload', async () => {
    const { url, stop } = await hostSite();
    const page = await (await newContext()).newPage();
    await page.goto(url);
    await expect.poll(() => isStored(page), PATIENT).toBe(true);
    stop();

    const play = async (address: string) => {
      await page.goto(url + address);
      await press(page, 'ph');
      await page.locator('.advised').waitFor(PATIENT);
      expect((await movesOn(page)).length).toBeGreaterThanOrEqual(3);
    };
    await play('#seed=0&vs=easy&vs=hard');
    await page.reload();
    await play('?from=chat#seed=0&vs=medium&vs=beginner');
    expect(await page.getByRole('alert').count()).toBe(0);
  });

  it('stores itself again after the browser has cleared its files', async () => {
    const { url, stop } = await hostSite();
    const page = await (await newContext()).newPage();
    await page.goto(url);
    await expect.poll(() => isStored(page), PATIENT).toBe(true);
    const stored = await storedFiles(page);
    await page.evaluate(async () => Promise.all((await caches.keys()).map((key) => caches.delete(key))));
    await page.reload();
    await expect.poll(() => storedFiles(page), PATIENT).toBe(stored);
    stop();
    await page.goto(`${url}?again#seed=0&vs=easy&vs=hard`);
    await press(page, 'p');
  });

  it('picks up a newer export once its host serves all of it, and keeps the game', async () => {
    const { url, folder, stop } = await hostSite();
    const page = await (await newContext()).newPage();
    await page.goto(`${url}#seed=0&vs=advice&vs=advice`);
    await press(page, 't');
    await expect.poll(() => isStored(page), PATIENT).toBe(true);

    // A newer export has another script, and another revision of the index that names it.
    const edit = (file: string, from: string, to: string) =>
      writeFileSync(join(folder, file), readFileSync(join(folder, file), 'utf8').replace(from, to));
    const [script] = /assets\/index-.*?\.js/.exec(readFileSync(join(folder, 'index.html'), 'utf8'))!;
    renameSync(join(folder, script), join(folder, 'assets/index-newer.js'));
    edit('service-worker.js', script, 'assets/index-newer.js');
    edit('service-worker.js', '"index.html","revision":"', '"index.html","revision":"newer');
    // At first the host still serves the older index.
    const outcome = await page.evaluate(async () => {
      const registration = await navigator.serviceWorker.ready;
      await registration.update();
      const worker = registration.installing!;
      return new Promise((resolve) => worker.addEventListener('statechange', () => resolve(worker.state)));
    });
    expect(outcome).toBe('redundant');
    edit('index.html', script, 'assets/index-newer.js');
    edit('index.html', '<title>', '<title>Newer ');
    await page.reload();
    const title = async () => {
      if (name === 'Chromium') await stopOldWorker(page);
      return page.title();
    };
    await expect.poll(() => title().catch(() => ''), PATIENT).toBe('Newer No Thanks!');
    stop();
    await press(page, 'p');
    expect((await movesOn(page))[0]).toContain('You took');
  });

  // Only Chromium can be asked about installing, or be kept from storing a site. A driven Firefox keeps no redirect.
  if (name === 'Firefox') return;

  it('opens without its last slash and with no network, though it was never visited so', async () => {
    const { url, stop } = await hostSite();
    const page = await (await newContext()).newPage();
    await page.goto(url);
    const hasAsked = (address: string) => performance.getEntriesByName(address).length;
    await expect.poll(() => page.evaluate(hasAsked, url.slice(0, -1)), PATIENT).toBe(1);
    stop();
    await page.goto(`${url.slice(0, -1)}#seed=0&vs=easy&vs=hard`);
    await press(page, 'p');
  });

  it('can be installed', async () => {
    const page = await (await newContext()).newPage();
    await page.goto((await hostSite()).url);
    const session = await page.context().newCDPSession(page);
    const { data, errors } = await session.send('Page.getAppManifest');
    expect([JSON.parse(data!).display, errors]).toEqual(['standalone', []]);
    const { installabilityErrors } = await session.send('Page.getInstallabilityErrors');
    expect(installabilityErrors.filter(({ errorId }) => errorId !== 'in-incognito')).toEqual([]);
  });

  it('loads under 500 kB gzipped to play the champion', async () => {
    const { url, served } = await hostSite();
    const page = await (await newContext()).newPage();
    // The copy for use with no network is stored in the background, and play does not wait for it.
    await page.addInitScript('delete Navigator.prototype.serviceWorker');
    await page.goto(`${url}#seed=0&vs=champion&vs=champion`);
    await press(page, 'ph');
    await page.locator('.advised').waitFor(PATIENT);
    expect(served.join()).toContain('champion-');
    expect(served.reduce((sum, file) => sum + gzipSync(readFileSync(file)).length, 0)).toBeLessThan(500_000);
  });

  it('loads an opponent again after a failure', async () => {
    intercept('/assets/easy-', (_request, response) => response.sendStatus(503));
    const page = await visit('#seed=0&vs=easy&vs=easy', { mount: '/site', serviceWorkers: 'block' });
    await yourTurn(page);
    await page.keyboard.press('p');
    expect(await alertOn(page)).toContain('The opponents could not be loaded');
    await button(page, 'Retry').click();
    await yourTurn(page);
    expect((await movesOn(page)).length).toBeGreaterThanOrEqual(3);
  });
});
