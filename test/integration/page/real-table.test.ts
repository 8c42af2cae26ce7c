import { readFileSync } from 'node:fs';
import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { packageFile } from '../../../io/package-files.js';
import { alertOn, button, exported, inEachBrowser, MARKUP, movesOn, press, yourTurn } from './browser.js';

const PHONE = { viewport: { width: 390, height: 664 } };
const GAME = readFileSync(packageFile('examples', 'game.txt'), 'utf8').replace(/^#.*\n/, '');

async function seat(page: Page, names: string[]) {
  for (const [index, name] of names.entries())
    await page.getByRole('textbox', { name: `Player ${index + 1}` }).fill(name);
  await button(page, 'Start').click();
}

async function enter(page: Page, card: number, name: string, tokens: number) {
  await button(page, `Card ${card}`).click();
  await button(page, tokens === 1 ? '1 token' : `${tokens} tokens`).click();
  await button(page, `${name} took it`).click();
}

const chipsOn = (page: Page) => page.locator('.purse b').allTextContents();

inEachBrowser('a real table', ({ visit }) => {
  it('counts chips and scores, refuses the impossible, advises, and undoes', async () => {
    const page = await visit('#table', PHONE);
    await seat(page, ['Ann', 'Bob', 'ann']);
    expect(await alertOn(page)).toBe('Two players are called "ann".');
    await seat(page, ['Ann', 'Bob', MARKUP.replace(';', '')]);
    await enter(page, 26, 'Bob', 4);
    expect(await chipsOn(page)).toEqual(['9', '14', '10']);
    expect(await page.getByRole('region', { name: 'Bob' }).innerText()).toContain('Score 12');

    await button(page, 'Card 26, taken').click();
    expect(await alertOn(page)).toBe('The 26 has been taken already, by Bob.');
    await enter(page, 27, 'Bob', 2);
    expect(await alertOn(page)).toContain('the turn is with Ann. It comes to Bob with 0 or 3.');
    await button(page, 'Hint for Ann').click();
    await page.getByText(/^For Ann\..* if you pass/).waitFor();

    await page.reload();
    await button(page, 'Ann took it').click();
    expect(await chipsOn(page)).toEqual(['11', '13', '9']);
    for (let step = 0; step < 3; step++) await button(page, 'Undo').click();
    await page.getByRole('img', { name: 'Card 26' }).waitFor();
    expect(await chipsOn(page)).toEqual(['9', '10', '10']);
    expect(await page.locator('img').count()).toBe(0);
  });

  it('corrects any earlier card, and reviews the game for each player', async () => {
    const page = await visit('#table', PHONE);
    await seat(page, ['a', 'b', 'c']);
    await button(page, 'Correct').click();
    const allButLast = GAME.replace('10 Ann 0\n', '');
    await page.getByRole('textbox').fill(allButLast.replace('22 Bob', '22 Cy'));
    await button(page, 'Save').click();
    expect(await alertOn(page)).toMatch(/^Line 3: with 3 tokens on the 22/);
    expect(await page.getByRole('textbox').inputValue()).toContain('22 Cy');
    await page.getByRole('textbox').fill(allButLast);
    await button(page, 'Save').click();

    await page.getByText('the last one').waitFor();
    await enter(page, 10, 'Ann', 0);
    expect(await page.locator('#outcome').innerText()).toBe('Cy wins');
    await page.getByRole('radio', { name: 'Cy' }).check();
    await page.getByRole('heading', { name: "Cy's chance of winning" }).waitFor({ timeout: 240_000 });
    expect(await exported(page, () => button(page, 'Export').click())).toBe(GAME);
    await button(page, 'Undo').click();
    await page.getByRole('img', { name: 'Card 10' }).waitFor();
  });
});

inEachBrowser('an exported site', ({ visit, intercept }) => {
  it('plays and advises with no server, just as the server does', async () => {
    const games = [];
    for (const mount of ['/site', '/games/cards']) {
      const page = await visit('#seed=0&vs=easy&vs=threshold:7', { mount });
      await press(page, 'ptph');
      await page.locator('.advised').waitFor();
      games.push([await movesOn(page), await page.locator('.status').innerText()]);
    }
    expect(games[0]).toEqual(games[1]);
  });

  it('loads an opponent again after a failure', async () => {
    intercept('/assets/easy-', (_request, response) => response.sendStatus(503));
    const page = await visit('#seed=0&vs=easy&vs=easy', { mount: '/site' });
    await yourTurn(page);
    await page.keyboard.press('p');
    expect(await alertOn(page)).toContain('The opponents could not be loaded');
    await button(page, 'Retry').click();
    await yourTurn(page);
    expect((await movesOn(page)).length).toBeGreaterThanOrEqual(3);
  });
});
