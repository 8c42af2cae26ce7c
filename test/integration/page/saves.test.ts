import { expect, it } from 'vitest';
import {
  alertOn,
  button,
  DEAL,
  exported,
  inEachBrowser,
  movesOn,
  PATIENT,
  press,
  tableOn,
  yourTurn,
} from './browser.js';

const OTHER = '#seed=0&vs=advice&vs=advice';

inEachBrowser('saved games and links', ({ visit, intercept }) => {
  it('keep the game over a reload, a visit to another deal, and a return with no link', async () => {
    const page = await visit(DEAL);
    await press(page, 'pptp');
    const table = await tableOn(page);
    await page.reload();
    expect(await tableOn(page)).toBe(table);

    await page.keyboard.press('n');
    await page.keyboard.press('Enter');
    await expect.poll(() => page.evaluate(() => location.hash), PATIENT).not.toBe(DEAL);
    await page.evaluate(() => history.back());
    await expect.poll(() => tableOn(page), PATIENT).toBe(table);

    await page.goto(page.url().replace(/#.*/, ''));
    expect(await tableOn(page)).toBe(table);
  });

  it('lose no move and no setting to a second tab', async () => {
    const first = await visit(DEAL);
    await press(first, 'p');
    const second = await first.context().newPage();
    await second.goto(first.url());
    await yourTurn(second);
    await first.bringToFront();
    await press(first, 'cpptp');
    const moves = await movesOn(first);

    await second.bringToFront();
    await second.keyboard.press('t');
    expect(await alertOn(second)).toContain('went on in another tab');
    expect(await movesOn(second)).toEqual(moves);
    await button(second, 'Settings').click();
    await second.getByRole('radio', { name: 'dark' }).check();

    await first.bringToFront();
    await first.reload();
    await yourTurn(first);
    expect(await movesOn(first)).toEqual(moves);
    expect(await first.locator('html').getAttribute('data-theme')).toBe('dark');
    expect(await first.getByRole('img', { name: 'Chips hidden' }).count()).toBe(0);
  });

  it('open what version 1 stored, whatever lies beside it, and export it', async () => {
    const games = [
      null,
      { link: 7 },
      { link: '#x', moves: '' },
      { link: DEAL, moves: 'tt' },
      { link: OTHER, moves: 't?t' },
    ];
    const page = await visit('', { games });
    await yourTurn(page);
    const [first, second] = (await movesOn(page)).map(
      (move) => /^You took (\d+) with no tokens/.exec(move)![1],
    );

    await button(page, 'New game').click();
    await page.getByText('Saved games (1)').click();
    expect(await exported(page, () => button(page, 'Export').click())).toBe(
      `players: You, advice 1, advice 2\n${first} You 0\n${second} 0\n`,
    );
    await page.getByRole('link', { name: 'You, advice 1, advice 2' }).click();
    expect(await alertOn(page)).toContain('save was damaged');
    expect(await movesOn(page)).toHaveLength(1);
  });

  it('say so when storage is full, and stop once it is not', async () => {
    const page = await visit(DEAL);
    await yourTurn(page);
    await page.evaluate(() => {
      for (let size = 2 ** 22, key = 0; size >= 1;) {
        try {
          localStorage.setItem(`${key++}`, 'x'.repeat(size));
        } catch {
          size /= 2;
        }
      }
    });
    await press(page, 'ppp');
    expect(await alertOn(page)).toContain('This game is not being saved');
    intercept('/v1/analyze', (_request, response) => response.sendStatus(503));
    await page.keyboard.press('h');
    expect(await page.getByRole('alert').filter({ hasText: '503' }).innerText()).not.toContain('saved');

    await page.evaluate(() => localStorage.clear());
    await press(page, 'p');
    expect(await page.getByRole('alert').count()).toBe(0);
  });

  it('go on from the save when a mistyped link is corrected', async () => {
    const page = await visit('#seed=0&vs=champion&vs=advice', {
      games: [{ link: '#seed=0&vs=champion&vs=advice', moves: 'tt' }],
    });
    await yourTurn(page);
    await page.goto(page.url().replace('champion', 'champoin'));
    expect(await alertOn(page)).toContain(
      '"vs" is "champoin", which is no opponent here. Did you mean "champion"?',
    );
    await button(page, 'Deal').click();
    expect(await movesOn(page)).toHaveLength(2);
  });

  it.each([
    ['#seed=7&vs=easy&vs=advice&rule=tactical', 'unknown field "rule"'],
    ['?seed=7&vs=easy&vs=advice&rules=tactical', '"?" where it needs "#"'],
    ['#seed=7&vs=easy&vs=advice&rules=tactical&seed=8', '"seed" more than once'],
  ])('question %s, and keep its valid fields', async (link, cause) => {
    const page = await visit(link);
    expect(await alertOn(page)).toContain(cause);
    await button(page, 'Deal').click();
    expect(await page.evaluate(() => location.search + location.hash)).toBe(
      '#seed=7&vs=easy&vs=advice&rules=tactical',
    );
  });

  it('play an opponent that the server does not list', async () => {
    const page = await visit('#seed=0&vs=threshold:7&vs=champion+search');
    await press(page, 'p');
    expect(await page.locator('.rival h2').allTextContents()).toEqual(['threshold:7', 'champion+search']);
  });

  it('share a deal from its first move', async () => {
    const page = await visit();
    await button(page, 'Deal').click();
    await yourTurn(page);
    const opening = await tableOn(page);
    await press(page, 'ptp');
    await button(page, 'Share').click();
    await button(page, 'Copy link').click();
    await page.getByRole('button', { name: /Copied|now copy it/ }).waitFor();

    const friend = await visit(new URL(await page.getByLabel('Link to this deal').inputValue()).hash);
    await yourTurn(friend);
    expect(await tableOn(friend)).toBe(opening);
    await press(friend, 'ptp');
    expect(await movesOn(friend)).toEqual(await movesOn(page));
  });
});
