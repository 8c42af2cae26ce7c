import { describe, expect, it } from 'vitest';
import { runCli } from '../../cli.js';
import {
  button,
  MARKUP,
  movesOn,
  noChromium,
  playToEnd,
  press,
  tableOn,
  TOKEN,
  useBrowser,
  yourTurn,
} from './browser.js';

/** The person starts this deal. */
const DEAL = '#seed=0&vs=steady&vs=advice';

describe.skipIf(noChromium)('the page', () => {
  const visit = useBrowser();

  it('plays a whole game, the same as the terminal does, then scores and reviews it', async () => {
    const page = await visit('#seed=5&vs=champion&vs=random', { reducedMotion: 'no-preference' });
    const keys = await playToEnd(page);
    const moves = await movesOn(page);

    const cards = new Map(['You', 'champion', 'random'].map((name) => [name, [] as number[]]));
    const scores = new Map([...cards.keys()].map((name) => [name, -11]));
    for (const move of moves) {
      const [name] = move.split(' ');
      const [, card, tokens] = /took (\d+) with (\d*)/.exec(move) ?? [];
      if (card) cards.get(name)!.push(Number(card));
      scores.set(name, scores.get(name)! + (card ? -Number(tokens) : 1));
    }
    expect(new Set([...cards.values()].flat()).size).toBe(24);
    for (const [name, hand] of cards) {
      const score = hand.reduce((sum, card) => sum + (hand.includes(card - 1) ? 0 : card), scores.get(name)!);
      const row = page.locator('.scores li', { has: page.getByRole('heading', { name }) });
      expect(await row.locator('.total').textContent()).toBe(`Score ${score}`.replace('-', '−'));
    }

    await page.getByRole('img', { name: /^Your win chance started at/ }).waitFor();
    expect(await page.locator('.plot span').count()).toBe(keys.length);
    const costs = await page.locator('.costs p').allInnerTexts();
    expect(costs.length).toBeGreaterThan(0);

    const { stdout } = await runCli(['play', '--seed', '5', '--opponents', 'champion,random'], {
      input: keys.join('\n'),
    });
    expect(stdout.split('\n').filter((line) => /^\w+ (passed|took|had)/.test(line))).toEqual(moves);
    for (const cost of costs) expect(stdout).toContain(cost);

    await page.reload();
    await button(page, 'Replay this deal').click();
    await yourTurn(page);
    expect(await movesOn(page)).toEqual(
      moves.slice(
        0,
        moves.findIndex((move) => move.startsWith('You')),
      ),
    );
  });

  it('deals the table chosen in the form', async () => {
    const page = await visit();
    await page.getByRole('radio', { name: '6' }).check();
    await page.getByLabel('Opponent 6').selectOption('easy');
    await page.getByRole('radio', { name: 'tactical' }).check();
    await button(page, 'Deal').click();
    await yourTurn(page);
    expect(await page.locator('.seat h2').allTextContents()).toEqual([
      ...[1, 2, 3, 4, 5].map((n) => `steady ${n}`),
      'easy',
      'You',
    ]);
    expect(await page.locator('.own .purse').getAttribute('aria-label')).toBe('10 chips');
  });

  it('keeps the game over a reload, a visit to another deal, and a return with no link', async () => {
    const page = await visit(DEAL);
    await press(page, 'pptp');
    const table = await tableOn(page);
    await page.reload();
    expect(await tableOn(page)).toBe(table);

    await page.keyboard.press('n');
    await page.keyboard.press('Enter');
    await page.waitForURL((url) => url.hash !== DEAL);
    await page.goBack();
    await expect.poll(() => tableOn(page), { timeout: 60_000 }).toBe(table);

    await page.goto(page.url().replace(DEAL, ''));
    expect(await tableOn(page)).toBe(table);
  });

  it('shares a deal from its first move', async () => {
    const page = await visit('', { permissions: ['clipboard-read', 'clipboard-write'] });
    await button(page, 'Deal').click();
    await yourTurn(page);
    const opening = await tableOn(page);
    await press(page, 'ptpt');
    await button(page, 'Share').click();
    await button(page, 'Copy link').click();
    await button(page, 'Copied').waitFor();

    const friend = await visit(new URL(await page.evaluate(() => navigator.clipboard.readText())).hash);
    await yourTurn(friend);
    expect(await tableOn(friend)).toBe(opening);
    await press(friend, 'ptpt');
    expect(await movesOn(friend)).toEqual(await movesOn(page));
  });

  it('explains a link that it cannot play, and keeps what it can of it', async () => {
    const broken = await visit('#seed=abc&vs=easy&vs=easy');
    expect(await broken.getByRole('alert').textContent()).toContain('link.seed is "abc"');

    const page = await visit('#seed=0&vs=stranger&vs=advice');
    expect(await page.getByRole('alert').textContent()).toContain('no opponent called "stranger"');
    await button(page, 'Deal').click();
    expect(new URL(page.url()).hash).toBe(DEAL);
  });

  it('loses no move to a lost connection or a busy server', async () => {
    const calm = await visit(DEAL);
    await press(calm, 'ppp');

    const page = await visit(DEAL);
    await yourTurn(page);
    await page.route('**/v1/act', (route) => route.abort(), { times: 1 });
    await page.keyboard.press('p');
    expect(await page.getByRole('alert').textContent()).toContain('The server cannot be reached.');
    await button(page, 'Retry').click();
    await yourTurn(page);

    await page.route('**/v1/act', (route) => route.fulfill({ status: 503, json: { detail: 'too busy' } }), {
      times: 1,
    });
    await page.keyboard.press('p');
    expect(await page.getByRole('alert').textContent()).toContain('too busy');
    await page.keyboard.press('r');
    await yourTurn(page);

    await page.context().setOffline(true);
    await page.keyboard.press('p');
    await page.getByRole('alert').waitFor();
    await page.context().setOffline(false);
    await yourTurn(page);
    expect(await tableOn(page)).toBe(await tableOn(calm));
    expect(await page.getByRole('alert').count()).toBe(0);
  });

  it("shows the server's analysis as a hint, until the next move", async () => {
    const page = await visit(DEAL);
    await yourTurn(page);
    const json = {
      action: 'take',
      exact: false,
      take: { winShares: [0.61, 0.3, 0.09] },
      pass: { winShares: [0.2, 0.4, 0.4] },
    };
    await page.route('**/v1/analyze', (route) => route.fulfill({ json }), { times: 1 });
    await button(page, 'Hint').click();
    expect(await page.locator('.advised').innerText()).toMatch(/Take it.*61% to win/s);
    expect(await button(page, 'No thanks!').innerText()).toContain('20% to win');

    await press(page, 'p');
    expect(await page.locator('.chance').count()).toBe(0);
    await page.keyboard.press('h');
    await page
      .locator('.status', { hasText: /Hint: (pass|take)\. Estimated win chance: .*% if you pass/ })
      .waitFor();
  });

  it('takes keys and clicks only when they are meant as moves', async () => {
    const page = await visit(DEAL);
    await yourTurn(page);
    await page.keyboard.press('Alt+t');
    await page.keyboard.press('?');
    await page.getByRole('dialog', { name: 'How to play' }).waitFor();
    await page.keyboard.press('t');
    await page.keyboard.press('Escape');
    expect(await movesOn(page)).toEqual([]);

    for (let held = 0; held < 3; held++) await page.keyboard.down('t');
    await page.keyboard.up('t');
    expect(await movesOn(page)).toHaveLength(1);
    await button(page, 'Take it').dblclick();
    expect(await movesOn(page)).toHaveLength(2);

    await button(page, 'No thanks!').focus();
    for (let turn = 0; turn < 2; turn++) {
      await page.keyboard.press('Enter');
      await yourTurn(page);
    }
    expect((await movesOn(page)).filter((move) => move === 'You passed.')).toHaveLength(2);
  });

  it("hides others' chips until asked", async () => {
    const page = await visit(DEAL);
    await yourTurn(page);
    expect(await page.getByRole('region', { name: 'advice' }).innerText()).not.toContain('11');
    await page.keyboard.press('c');
    expect(await page.getByRole('img', { name: '11 chips' }).count()).toBe(3);
  });

  it('shows opponents one move at a time, and ignores the person meanwhile', async () => {
    const page = await visit(DEAL, { pace: 'slow' });
    await yourTurn(page);
    await page.clock.install({ time: 0 });
    await page.clock.pauseAt(3_600_000);
    const reply = page.waitForResponse('**/v1/act');
    await page.keyboard.press('p');
    await (await reply).finished();
    await page.keyboard.press('t');
    expect(await movesOn(page)).toEqual(['You passed.']);
    await page.clock.runFor(2000);
    await expect.poll(() => movesOn(page), { timeout: 60_000 }).toHaveLength(2);
  });

  it("shows agents' names as text", async () => {
    const page = await visit();
    await page.getByLabel('Opponent 1').selectOption({ label: MARKUP });
    await button(page, 'Deal').click();
    await playToEnd(page);
    expect(await page.locator('.scores h3').allTextContents()).toContain(MARKUP);
    expect((await movesOn(page)).at(-1)).toContain(`${MARKUP} took`);
    expect(await page.locator('img').count()).toBe(0);
  });

  it('asks for the token of a server that wants one', async () => {
    const page = await visit('#seed=0&vs=advice&vs=advice', { mount: '/locked' });
    await page.getByLabel('Token').fill('wrong');
    await button(page, 'Retry').click();
    await page.getByText('The server refused that token.').waitFor();
    await page.getByLabel('Token').fill(TOKEN);
    await button(page, 'Retry').click();
    await press(page, 'p');
    expect((await movesOn(page)).length).toBeGreaterThanOrEqual(3);
  });
});
