import { readFileSync } from 'node:fs';
import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { packageFile } from '../../../io/package-files.js';
import { runCli } from '../../cli.js';
import { alertOn, button, doubleTap, exported, inEachBrowser, MARKUP, PHONE } from './browser.js';

const GAME = readFileSync(packageFile('examples', 'game.txt'), 'utf8').replace(/^#.*\n/, '');
const START = 'players: Ann, Bob, Cy\n26 Bob 4\n17 Cy 1\n';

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
    await seat(page, ['Ann', 'Bob', MARKUP]);
    await enter(page, 26, 'Bob', 4);
    expect(await chipsOn(page)).toEqual(['9', '14', '10']);
    expect(await page.getByRole('region', { name: 'Bob' }).innerText()).toContain('Score 12');

    await button(page, 'Card 26, taken').click();
    expect(await alertOn(page)).toBe('The 26 has been taken already, by Bob.');
    await enter(page, 27, 'Bob', 2);
    expect(await alertOn(page)).toContain('the turn is with Ann. It comes to Bob with 0 or 3.');
    await button(page, 'Hint for Ann').click();
    await page.getByText(/^For Ann\..* assuming strong players/).waitFor();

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
    const selected = (area: HTMLTextAreaElement) => area.value.slice(area.selectionStart, area.selectionEnd);
    expect(await page.getByRole('textbox').evaluate(selected)).toBe('22 Cy 3');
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

  it('enters nothing by the second tap of two', async () => {
    const page = await visit('#table=1', {
      ...PHONE,
      games: [{ link: '#table=1', moves: 'players: Ann, Bob, Cy' }],
    });
    // These lie where the tokens and the takers appear.
    for (const card of [13, 25, 31]) {
      await doubleTap(button(page, `Card ${card}`));
      expect(await page.locator('.counts [aria-pressed=true]').innerText()).toBe('0');
      await doubleTap(button(page, 'Ann took it'));
      expect(await page.getByRole('status').innerText()).toBe(`Ann took ${card} with no tokens.`);
    }
  });

  it('renames a player in Correct, and exports what is typed there', async () => {
    const page = await visit('#table=1', { ...PHONE, games: [{ link: '#table=1', moves: START }] });
    await button(page, 'Correct').click();
    await page.getByRole('textbox').fill(START.replace('Bob', 'Rob'));
    const renamed = START.replaceAll('Bob', 'Rob');
    expect(await exported(page, () => button(page, 'Export').click())).toBe(renamed);
    await button(page, 'Save').click();
    expect(await page.getByRole('region', { name: 'Rob' }).innerText()).toContain('26');

    await button(page, 'New game').click();
    expect(await page.locator('.saved').count()).toBe(0);
  });

  it.each([
    ['another game', 'players: Ann, Bob, Cy\n26 Bob 4\n5 Bob 0\n'],
    ['an older export', 'players: Ann, Bob, Cy\n26 Bob 4\n'],
  ])('keeps the earlier version when Correct is given %s', async (_, text) => {
    const page = await visit('#table=1', { ...PHONE, games: [{ link: '#table=1', moves: START }] });
    const otherSaved = async () => {
      await button(page, 'New game').click();
      await page.getByText('Saved games (1)').click();
      return exported(page, () => button(page, 'Export').click());
    };
    await button(page, 'Correct').click();
    await page.getByRole('textbox').fill(text);
    await button(page, 'Save').click();
    expect(await alertOn(page)).toContain('The earlier version is kept');
    expect(await otherSaved()).toBe(START);
    expect(await page.locator('.saved a').innerText()).toContain('before a correction');
    await button(page, 'Close').last().click();

    await button(page, 'Undo').click();
    await button(page, 'Card 17, taken').waitFor();
    expect(await otherSaved()).toBe(text);
  });

  it.each(['/games/cards', '/site'])(
    'opens a file, hints as `review` does, and keeps its house rules, at %s',
    async (mount) => {
      const input =
        'players: Ann, random, advice, nobody\nagents: advice, nobody\nrules: {"maxCard": 40}\n40 1';
      const page = await visit('', { ...PHONE, mount });
      await page.getByRole('radio', { name: 'from text' }).check();
      await page.getByLabel("A game's file").setInputFiles({
        name: 'game.txt',
        mimeType: 'text/plain',
        buffer: Buffer.from(`\ufeff${input}`, 'utf16le'),
      });
      await expect.poll(() => page.getByRole('textbox').inputValue()).toBe(input);
      await button(page, 'Open').click();
      await button(page, 'Hint for random').click();
      const hint = await page.getByText('assuming strong players').innerText();
      expect((await runCli(['review', '-', '--player', 'nobody'], { input })).stdout).toContain(
        hint.replace('For random. ', ''),
      );

      await page.reload();
      await button(page, 'New game').click();
      await button(page, 'Start').click();
      await button(page, 'Card 40').waitFor();
    },
  );
});
