import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import express from 'express';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { createApp } from '../../../serve/app.js';
import { findProgram, lacks } from '../../needs.js';

const executablePath = findProgram('chromium', 'chromium-browser', 'google-chrome');
export const noChromium = lacks('Chromium', executablePath);

const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

export const MARKUP = '<img src=x><b>&amp;';
export const TOKEN = 'open-sesame-0123456789';

/**
 * Starts Chromium and a host app, with the server mounted at /games/cards and, behind a token, at /locked.
 * Every test then fails on a script error, a breach of the strictest policy, or a request outside its mount.
 */
export function useBrowser() {
  let browser: Browser;
  let server: Server;
  let apps: { close(): Promise<void> }[];
  let origin: string;
  const faults: string[] = [];

  beforeAll(async () => {
    const open = await createApp({ models: { steady: 'threshold:5', [MARKUP]: 'threshold:99' } });
    const locked = await createApp({ token: TOKEN });
    apps = [open, locked];
    server = express()
      .use((_request, response, next) => {
        response.setHeader('Content-Security-Policy-Report-Only', "default-src 'self'");
        next();
      })
      .use('/games/cards', open)
      .use('/locked', locked)
      .listen(0, '127.0.0.1');
    await once(server, 'listening');
    origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    browser = await chromium.launch({ executablePath, args: FLAGS });
  });

  afterEach(async () => {
    for (const context of browser.contexts()) await context.close();
    expect(faults.splice(0)).toEqual([]);
  });

  afterAll(async () => {
    await browser.close();
    server.close();
    for (const app of apps) await app.close();
  });

  /** Opens the page as a new visitor. The address has no closing slash, as people type it. */
  return async function visit(
    fragment = '',
    {
      mount = '/games/cards',
      pace = 'instant',
      ...options
    }: BrowserContextOptions & { mount?: string; pace?: string } = {},
  ) {
    const localStorage = [{ name: `nothanks:${mount}/:settings`, value: JSON.stringify({ pace }) }];
    const storageState = { cookies: [], origins: [{ origin, localStorage }] };
    const context = await browser.newContext({ reducedMotion: 'reduce', storageState, ...options });
    context.setDefaultTimeout(60_000);
    context.on('request', (request) => {
      if (!request.url().startsWith(origin + mount)) faults.push(`requested ${request.url()}`);
    });
    context.on('weberror', (error) => faults.push(error.error().message));
    await context.exposeFunction('reportFault', (fault: string) => faults.push(fault));
    await context.addInitScript(`
      addEventListener('securitypolicyviolation', (event) => reportFault(event.violatedDirective + ' ' + event.blockedURI));`);
    const page = await context.newPage();
    await page.goto(origin + mount + fragment);
    return page;
  };
}

export const button = (page: Page, name: string) => page.getByRole('button', { name });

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
