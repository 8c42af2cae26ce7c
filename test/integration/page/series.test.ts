import { json } from 'node:stream/consumers';
import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import type { Position } from '../../../env/position.js';
import { readGame } from '../../../play/notation.js';
import { Session } from '../../../play/session.js';
import { button, exported, inEachBrowser, movesOn, PHONE, press, tableOn, yourTurn } from './browser.js';

/** The first player takes every card. */
const SWEEP = 't'.repeat(24);

const sheetOn = async (page: Page) =>
  (await page.locator('.score-sheet tr').allInnerTexts()).map((row) => row.trim().split(/\s*\t\s*/));

inEachBrowser('a series', ({ visit, intercept }) => {
  it('goes on by keyboard, over reloads, as one saved game and one file', async () => {
    const link = '#seed=0&vs=advice&vs=easy';
    const page = await visit(link, { ...PHONE, mount: '/site', games: [{ link, moves: SWEEP }] });
    await page.locator('#outcome').waitFor();
    const first = await page.locator('.scores li', { hasText: 'You' }).locator('.total').textContent();
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await page.getByText('Game 2. Opponents that read their rivals get the earlier games.').waitFor();
    await press(page, 'p');
    expect((await movesOn(page))[0]).toMatch(/^advice/);
    const table = await tableOn(page);
    await page.reload();
    await yourTurn(page);
    expect(await tableOn(page)).toBe(table);

    await button(page, 'Scores').click();
    const scores = [first!.replace('Score ', ''), '−11', '−11'];
    expect(await sheetOn(page)).toEqual([
      ['Game', 'You', 'advice', 'easy'],
      ['1', ...scores],
      ['Total', ...scores],
    ]);
    await page.keyboard.press('Escape');

    await button(page, 'New game').click();
    await page.getByLabel('Games').selectOption('3');
    await button(page, 'Deal').click();
    await page.getByText('Game 1 of 3. The lowest total wins.').waitFor();
    await button(page, 'New game').click();
    await page.getByText('Saved games (1)').click();
    expect(await page.locator('.saved a').innerText()).toContain('Game 2, at card');
    const typed = readGame(await exported(page, () => button(page, 'Export').click()));
    const session = new Session({ seed: 0, opponents: ['advice', 'easy'], rules: 'standard' });
    session.replay(`${SWEEP} `);
    expect([typed.earlier[0].entries.length, typed.entries[0].card]).toEqual([24, session.table.card]);
  });

  it('tells the opponents and the coach of the earlier game and the totals in its last game', async () => {
    const link = '#seed=0&vs=advice&vs=advice&series=2';
    const page = await visit(link, { games: [{ link, moves: `${SWEEP} ` }] });
    await page.getByText('Opponents, hints and the review play for the total').waitFor();
    const positions: Position[] = [];
    for (const [route, key] of [
      ['/v1/analyze', 'h'],
      ['/v1/act', 'p'],
    ]) {
      await yourTurn(page);
      intercept(route, async (request, response) => {
        positions.push(((await json(request)) as { position: Position }).position);
        response.sendStatus(400);
      });
      await page.keyboard.press(key);
      await button(page, 'Retry').click();
      if (key === 'h') await page.locator('.advised').waitFor();
    }
    expect(positions.map(({ earlier, totals }) => [earlier![0].length, totals!.slice(1)])).toEqual(
      Array.from({ length: 2 }, () => [24, [-11, -11]]),
    );
    expect(await page.locator('.rival .who p').first().innerText()).toMatch(/^Total −?\d+ − \? chips/);
  });

  it('keeps the score at a real table, and is won by the lowest total', async () => {
    const rules = 'players: Ann, Bob, Cy\nrules: {"removed":32}\nseries: 2\n';
    const page = await visit('#table=1', {
      ...PHONE,
      games: [{ link: '#table=1', moves: `${rules}30 Ann 0`, date: 0 }],
    });
    await button(page, 'Next game: 2 of 2').click();
    await page.getByText('To start: Bob.').waitFor();
    await page.reload();
    await button(page, 'Undo').click();
    expect(await page.locator('#outcome').innerText()).toBe('Bob and Cy share game 1');
    await button(page, 'Next game: 2 of 2').click();
    await button(page, 'Card 5').click();
    await button(page, 'Bob took it').click();
    expect(await page.locator('#outcome').innerText()).toBe('Cy wins the series');
    expect((await sheetOn(page)).slice(1)).toEqual([
      ['1', '19', '−11', '−11'],
      ['2', '−11', '−6', '−11'],
      ['Total', '8', '−17', '−22'],
    ]);
    expect(await exported(page, () => button(page, 'Export').click())).toBe(
      `${rules}game 1\n30 Ann 0\ngame 2\n5 Bob 0\n`,
    );

    await button(page, 'New series').click();
    await button(page, 'Start').click();
    await page.getByText('Game 1 of 2.').waitFor();
  });
});
