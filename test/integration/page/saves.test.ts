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

  it("write only their own game, so that no window undoes another's", async () => {
    const page = await visit(DEAL);
    await press(page, 'p');
    const before = await page.evaluate(() => Object.entries(localStorage));
    const other = await page.context().newPage();
    await other.goto(page.url().replace(DEAL, OTHER));
    await press(other, 'pt');
    expect(await other.evaluate(() => Object.entries(localStorage))).toEqual(expect.arrayContaining(before));
    await button(other, 'New game').click();
    await other.getByText('Saved games (1)').waitFor();
  });

  it("carry version 2's games over with their dates and their order", async () => {
    const date = Date.UTC(2024, 5, 15);
    const table = 'players: Ann, Bob, "Cy and Di"\n26 Bob 4\n17 1\n';
    const games = [
      { link: '#table=7', moves: table, date },
      { link: DEAL, moves: 'tt', date },
      { link: OTHER, moves: 't', date: null },
    ];
    const page = await visit('', { games });
    await page.getByRole('img', { name: 'Card 17' }).waitFor();
    await page.goto(page.url().replace(/#.*/, '#seed=1&vs=advice&vs=advice'));
    await yourTurn(page);
    await button(page, 'New game').click();
    await page.getByText('Saved games (3)').click();
    expect(await page.locator('.saved a').allInnerTexts()).toEqual([
      expect.stringMatching(/^Ann, Bob, Cy and Di\sAt card 2 .*2024/s),
      expect.stringMatching(/At card 3 .*2024/s),
      expect.stringMatching(/At card 2 .*No date/s),
    ]);
    expect(await exported(page, () => button(page, 'Export').first().click())).toBe(table);
  });

  it('blame no link when the last game was against a model that is gone', async () => {
    const page = await visit('', { games: [{ link: '#seed=0&vs=mine&vs=mine', moves: 't' }] });
    expect(await alertOn(page)).toBe(
      'Your saved game is against "mine", who is no longer an opponent here. It stays among the saved games.',
    );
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
      `players: You, advice 1, advice 2\nagents: advice 1, advice 2\n${first} You 0\n${second} 0\n`,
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

  it('question a mistyped field, and keep the others', async () => {
    const page = await visit('#seed=7&vs=easy&vs=advice&rule=tactical');
    expect(await alertOn(page)).toContain('unknown field "rule"');
    await button(page, 'Deal').click();
    expect(await page.evaluate(() => location.hash)).toBe('#seed=7&vs=easy&vs=advice');
  });

  it.each(['?', '/', '/%23'])('open a link with %s in place of its #', async (mark) => {
    const page = await visit(`${mark}seed=7&vs=easy&vs=advice&rules=tactical`);
    await yourTurn(page);
    expect(await page.evaluate(() => location.search + location.hash)).toBe(
      '#seed=7&vs=easy&vs=advice&rules=tactical',
    );
  });

  it('keep a finished game beside each replay of its deal, list them, and delete one', async () => {
    const page = await visit(OTHER, { games: [{ link: OTHER, moves: 'tp' + 't'.repeat(23) }] });
    const second = await page.context().newPage();
    await second.goto(page.url());
    for (const [tab, keys] of [
      [page, 'tt'],
      [second, 't'],
    ] as const) {
      await tab.bringToFront();
      await button(tab, 'Replay this deal').click();
      await press(tab, keys);
    }
    await page.bringToFront();
    await page.reload();
    await yourTurn(page);
    expect(await movesOn(page)).toHaveLength(2);
    await button(page, 'Share').click();
    expect(new URL(await page.getByLabel('Link to this deal').inputValue()).hash).toBe(OTHER);
    await button(page, 'Close').click();

    await button(page, 'New game').click();
    await page.getByText('Saved games (2)').click();
    expect(await page.locator('.saved a').allInnerTexts()).toEqual([
      expect.stringMatching(/At card 2 of 24\s.*\d{4}.* · standard rules · deal 0$/),
      expect.stringMatching(/wins\sNo date · standard rules · deal 0$/),
    ]);
    for (const row of await page.locator('.saved li').all())
      await row.getByRole('button', { name: 'Delete' }).click();
    await button(page, 'Restore').last().click();
    await button(page, 'Discard the open game').click();
    await page.reload();
    await page.locator('#outcome').waitFor();
    await button(page, 'New game').click();
    expect(await page.locator('.saved').count()).toBe(0);
  });

  it("open version 1's real tables with the names that they had, and drop no game for being old", async () => {
    const names = ['"Bo', 'Ann #x', 'Cy and Di'];
    const table = { link: '#table=1', moves: `players: ${names.join(', ')}\n26 Ann #x 4\n17 0\n` };
    const dealt = Array.from({ length: 100 }, (_, seed) => ({
      link: `#seed=${seed}&vs=easy&vs=easy`,
      moves: 't',
    }));
    const page = await visit(table.link, { games: [table, ...dealt] });
    for (let visits = 0; visits < 2; visits++) {
      await page.getByRole('img', { name: 'Card 17' }).waitFor();
      expect(await page.locator('.seat h2').allTextContents()).toEqual(names);
      await page.reload();
    }
    await button(page, 'New game').click();
    await button(page, 'Start').click();
    await button(page, 'New game').click();
    await page.getByText('Saved games (101)').waitFor();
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
