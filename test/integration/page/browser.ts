import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import express from 'express';
import {
  type Browser,
  type BrowserContextOptions,
  chromium,
  firefox,
  type Locator,
  type Page,
} from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect } from 'vitest';
import { writeSite } from '../../../play/site.js';
import { createApp } from '../../../serve/app.js';
import { scratch } from '../../cli.js';
import { findProgram, lacks } from '../../needs.js';

const CHROMIUM_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

const BROWSERS = [
  {
    name: 'Chromium',
    executablePath: findProgram('chromium', 'chromium-browser', 'google-chrome'),
    launch: (executablePath?: string) => chromium.launch({ executablePath, args: CHROMIUM_FLAGS }),
  },
  {
    name: 'Firefox',
    executablePath: findProgram('firefox-esr', 'firefox'),
    // This channel drives a stock Firefox, over WebDriver BiDi.
    launch: (executablePath?: string) => firefox.launch({ executablePath, channel: 'moz-firefox' }),
  },
];

export const MARKUP = '<img src=x><b>&amp;';
export const TOKEN = 'open-sesame-0123456789';
/** The person starts this deal. */
export const DEAL = '#seed=0&vs=steady&vs=advice';
export const PHONE = { viewport: { width: 390, height: 664 } };
export const PATIENT = { timeout: 60_000 };

type Visit = BrowserContextOptions & { mount?: string; pace?: string; games?: unknown };

/**
 * Starts a browser and a host app, with the server mounted at /games/cards and, behind a token, at /locked, and
 * with an exported site at /site. Every test then fails on a script error, a breach of the strictest policy, or a
 * request outside its mount.
 */
function useBrowser(launch: () => Promise<Browser>) {
  let browser: Browser;
  let server: Server;
  let apps: { close(): Promise<void> }[];
  let origin: string;
  const faults: string[] = [];
  const interceptions = new Map<string, express.RequestHandler>();

  beforeAll(async () => {
    const open = await createApp({ models: { steady: 'threshold:5', [MARKUP]: 'threshold:99' } });
    const locked = await createApp({ token: TOKEN });
    const site = scratch();
    await writeSite(site);
    apps = [open, locked];
    server = express()
      .use((request, response, next) => {
        const wasm = request.path.startsWith('/site') ? "; script-src 'self' 'wasm-unsafe-eval'" : '';
        response.setHeader('Content-Security-Policy-Report-Only', `default-src 'self'${wasm}`);
        const [part = '', handle] = [...interceptions].find(([path]) => request.path.includes(path)) ?? [];
        interceptions.delete(part);
        return handle ? handle(request, response, next) : next();
      })
      .get('/blank', (_request, response) => response.send('<link rel="icon" href="site/">'))
      .use('/games/cards', open)
      .use('/locked', locked)
      .use('/site', express.static(site))
      .listen(0, '127.0.0.1');
    await once(server, 'listening');
    origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    browser = await launch();
  });

  afterEach(async () => {
    interceptions.clear();
    for (const context of browser.contexts()) await context.close();
    expect(faults.splice(0)).toEqual([]);
  });

  afterAll(async () => {
    await browser.close();
    server.close();
    for (const app of apps) await app.close();
  });

  return {
    newContext: () => browser.newContext({ ...PHONE, reducedMotion: 'reduce' }),

    /** Has `handle` answer the next request whose path holds `part`. */
    intercept: (part: string, handle: express.RequestHandler) => void interceptions.set(part, handle),

    /** Opens the page as a new visitor. The address has no closing slash, as people type it. */
    visit: async (
      fragment = '',
      { mount = '/games/cards', pace = 'instant', games = [], ...options }: Visit = {},
    ) => {
      const context = await browser.newContext({ reducedMotion: 'reduce', ...options });
      context.setDefaultTimeout(PATIENT.timeout);
      const page = await context.newPage();
      await page.goto(`${origin}/blank`);
      await page.evaluate(
        (stored) => stored.forEach(([key, value]) => localStorage.setItem(key, value)),
        Object.entries({ settings: { pace }, games }).map(([key, value]) => [
          `nothanks:${mount}/:${key}`,
          JSON.stringify(value),
        ]),
      );
      context.on('request', (request) => {
        const url = request.url();
        if (url.startsWith('http') && !url.startsWith(origin + mount) && url !== `${origin}/site/`)
          faults.push(`requested ${url}`);
      });
      context.on('weberror', (error) => faults.push(error.error().message));
      await context.addInitScript(`addEventListener('securitypolicyviolation', (event) => {
        throw new Error(event.violatedDirective + ' ' + event.blockedURI);
      });`);
      await page.goto(origin + mount + fragment);
      return page;
    },
  };
}

/** Declares the same tests for each browser that is installed. */
export function inEachBrowser(
  title: string,
  tests: (host: ReturnType<typeof useBrowser> & { name: string }) => void,
) {
  for (const { name, executablePath, launch } of BROWSERS) {
    describe.skipIf(lacks(name, executablePath))(`${title}, in ${name}`, () => {
      tests({ ...useBrowser(() => launch(executablePath)), name });
    });
  }
}

export const button = (page: Page, name: string) =>
  page.getByRole('button', { name, exact: /\d/.test(name) });
export const alertOn = (page: Page) => page.getByRole('alert').innerText();

/** Taps twice on the spot where `control` lies now, whatever comes to lie there. */
export async function doubleTap(control: Locator) {
  await control.hover();
  const { x, y, width, height } = (await control.boundingBox())!;
  await control.page().mouse.dblclick(x + width / 2, y + height / 2);
}

/** Whether all of `element` is on the screen, with nothing over it. */
export const isInView = (element: Locator) =>
  element.evaluate((shown) => {
    const { left, right, top, bottom } = shown.getBoundingClientRect();
    return [top + 2, bottom - 2].every((y) =>
      shown.contains(document.elementFromPoint((left + right) / 2, y)),
    );
  });

/** Waits for the person's turn, which is true, or for the results. */
export async function yourTurn(page: Page) {
  await page.locator('.move.take[aria-disabled=false], #outcome').waitFor();
  return !(await page.locator('#outcome').isVisible());
}

/** The moves so far, as a screen reader is told them. */
export async function movesOn(page: Page) {
  const lines = await page.getByRole('log').locator('p').allTextContents();
  return lines.filter((line) => / (passed|took)/.test(line));
}

export async function press(page: Page, keys: string) {
  for (const key of keys) {
    await yourTurn(page);
    await page.keyboard.press(key);
  }
  await yourTurn(page);
}

export const tableOn = (page: Page) => page.locator('.table').ariaSnapshot();

/** Takes on six tokens or with no chips, and otherwise passes. Gives the keys that it pressed. */
export async function playToEnd(page: Page) {
  const keys: string[] = [];
  while (await yourTurn(page)) {
    const tokens = await page.locator('.pile .chip').count();
    keys.push(tokens >= 6 || (await page.locator('.move.pass').isDisabled()) ? 't' : 'p');
    await page.keyboard.press(keys.at(-1)!);
  }
  return keys;
}

/** The text of the file that `click` exports. Only Chromium tells of downloads, so the link is read as it is clicked. */
export async function exported(page: Page, click: () => Promise<void>) {
  await page.evaluate(() => {
    HTMLAnchorElement.prototype.click = function () {
      document.body.dataset.exported = this.download && this.href;
    };
  });
  await click();
  return (await fetch((await page.locator('body').getAttribute('data-exported'))!)).text();
}
