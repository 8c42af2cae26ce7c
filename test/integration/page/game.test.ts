import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { saveModel } from '../../../agents/external/models.js';
import { startTensorflow } from '../../../models/files/load.js';
import { LEVELS } from '../../../models/sources.js';
import { seededTensorflow } from '../../../models/tfjs/seeded.js';
import { runCli, scratch } from '../../cli.js';
import { residual } from '../../models/networks.js';
import { serve } from '../../serve/fixtures.js';
import {
  alertOn,
  button,
  DEAL,
  doubleTap,
  exported,
  inEachBrowser,
  MARKUP,
  movesOn,
  PATIENT,
  PHONE,
  playToEnd,
  press,
  tableOn,
  TOKEN,
  yourTurn,
} from './browser.js';

async function stopClock(page: Page) {
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(3_600_000);
}

inEachBrowser('the page', ({ visit, intercept, newContext }) => {
  it('plays and advises against a served model of any layers, as the terminal does', async () => {
    const cwd = scratch();
    await startTensorflow();
    // Some weights take every card, so that the person never moves again.
    const model = residual({ tf: seededTensorflow(1), inputs: 143, outputs: 1 });
    await saveModel(join(cwd, 'mine'), { model });
    const { url } = await serve({ models: { mine: join(cwd, 'mine') } });
    const page = await (await newContext()).newPage();
    await page.goto(`${url}/#seed=0&vs=mine&vs=advice`);
    await press(page, 'ph');
    await page.locator('.advised').waitFor(PATIENT);
    const { stdout } = await runCli(['play', '--seed', '0', '--opponents', 'mine,advice'], {
      cwd,
      input: 'p\nh',
    });
    expect(stdout.split('\n').filter((line) => /^\w+ (passed|took)/.test(line))).toEqual(await movesOn(page));
    expect(stdout).toContain(await page.locator('.status').innerText());
  });

  it('plays a whole game, the same as the terminal does, then scores and reviews it', async () => {
    const page = await visit('#seed=5&vs=easy&vs=random', { reducedMotion: 'no-preference' });
    const keys = await playToEnd(page);
    const moves = await movesOn(page);

    const cards = new Map(['You', 'easy', 'random'].map((name) => [name, [] as number[]]));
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

    await page.getByRole('img', { name: /^The win chance started at/ }).waitFor({ timeout: 240_000 });
    expect(await page.locator('.plot span').count()).toBe(
      moves.filter((move) => /^You (passed|took)/.test(move)).length,
    );
    const costs = await page.locator('.costs p').allInnerTexts();
    expect(costs.length).toBeGreaterThan(0);

    const { stdout } = await runCli(['play', '--seed', '5', '--opponents', 'easy,random'], {
      input: keys.join('\n'),
    });
    expect(stdout.split('\n').filter((line) => /^\w+ (passed|took|had)/.test(line))).toEqual(moves);
    const input = await exported(page, () => button(page, 'Export').click());
    const reviewed = await runCli(['review', '-'], { input });
    for (const cost of costs) for (const text of [stdout, reviewed.stdout]) expect(text).toContain(cost);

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

  it('loses no move to a lost connection or a busy server', async () => {
    const calm = await visit(DEAL);
    await press(calm, 'pp');

    const page = await visit(DEAL);
    await yourTurn(page);
    await page.context().setOffline(true);
    await page.keyboard.press('p');
    expect(await alertOn(page)).toBe('The server cannot be reached. Your game is saved.');
    await page.context().setOffline(false);
    await yourTurn(page);

    intercept('/v1/act', (_request, response) => response.status(503).json({ detail: 'too busy' }));
    await page.keyboard.press('p');
    expect(await alertOn(page)).toContain('too busy');
    await page.keyboard.press('r');
    await yourTurn(page);
    expect(await tableOn(page)).toBe(await tableOn(calm));
    expect(await page.getByRole('alert').count()).toBe(0);
  });

  it('shows an error beside the game, until it is closed or over', async () => {
    const page = await visit(DEAL, PHONE);
    await yourTurn(page);
    intercept('/v1/analyze', (_request, response) => response.sendStatus(503));
    await button(page, 'Hint').click();
    const notice = (await page.locator('.notice').boundingBox())!;
    expect((await page.locator('.table').boundingBox())!.y).toBeGreaterThanOrEqual(
      notice.y + notice.height - 1,
    );
    await button(page, 'Hint').click();
    await page.locator('.advised').waitFor();
    expect(await page.getByRole('alert').count()).toBe(0);

    intercept('/v1/act', (_request, response) => response.sendStatus(503));
    await page.keyboard.press('p');
    await button(page, 'Close this message').click();
    expect(await page.getByRole('alert').count()).toBe(0);
    expect(await page.locator('.status').innerText()).toContain('Trying again');
    await yourTurn(page);
    expect(await button(page, 'Retry').count()).toBe(0);
  });

  it('gives a double tap no second move, and keeps the focus on the table after Deal', async () => {
    // A link with a slip opens the form on a deal that the person starts.
    const page = await visit(`${DEAL}&x`, PHONE);
    await doubleTap(button(page, 'Deal'));
    await yourTurn(page);
    expect(await movesOn(page)).toEqual([]);
    await doubleTap(button(page, 'Take it'));
    await yourTurn(page);
    expect(await movesOn(page)).toHaveLength(1);

    await button(page, 'New game').click();
    await page.keyboard.press('Enter');
    expect(await page.locator('.table :focus').count()).toBe(1);
  });

  it('passes once for a double click, though the card is back before its second half', async () => {
    const page = await visit('#seed=0&vs=threshold:-99&vs=threshold:-99');
    await yourTurn(page);
    await stopClock(page);
    await button(page, 'No thanks!').dispatchEvent('click');
    const movesAfterATick = () => page.clock.runFor(1).then(() => movesOn(page));
    await expect.poll(movesAfterATick, PATIENT).toHaveLength(3);
    await button(page, 'No thanks!').dispatchEvent('click');
    expect(await movesOn(page)).toHaveLength(3);
    await page.clock.runFor(1000);
    await button(page, 'No thanks!').dispatchEvent('click');
    expect((await movesOn(page))[3]).toBe('You passed.');
  });

  it('drops the notice that the server is down once it is back, unasked', async () => {
    const unavailable = (part: string) => intercept(part, (_request, response) => response.sendStatus(503));
    unavailable('/v1/agents');
    const page = await visit(DEAL);
    for (const [next, key] of [['/v1/analyze', 'h'], ['/v1/act', 'p'], []]) {
      expect(await alertOn(page)).toContain('503');
      await page.getByRole('alert').waitFor({ state: 'detached' });
      await yourTurn(page);
      if (!next) break;
      unavailable(next);
      await page.keyboard.press(key);
    }
  });

  it('says that the opponents are loading', async () => {
    const asked = new Promise<() => void>((resolve) =>
      intercept('/v1/agents', (_request, _response, next) => resolve(next)),
    );
    const page = await visit();
    await page.getByText('Loading the opponents…').waitFor();
    (await asked)();
    await button(page, 'Deal').waitFor();
  });

  it('starts the form on the gentlest level, and describes each', async () => {
    const page = await visit('', { mount: '/site' });
    expect(await page.getByLabel('Opponent 1').inputValue()).toBe(LEVELS[0]);
    for (const level of LEVELS) {
      await page.getByLabel('Opponent 2').selectOption(level);
      expect(await page.locator('.note p', { hasText: level }).innerText()).not.toContain("server's own");
    }
  });

  it('tells a newcomer what a card, its tokens and a glow mean, and which card is the last', async () => {
    const page = await visit('#seed=0&vs=threshold:-99&vs=threshold:-99');
    await press(page, 'p');
    expect(await page.locator('.status').innerText()).toMatch(
      /The (\d+) counts \1 points, and its 3 tokens become your chips/,
    );
    expect(await page.locator('.seat .who p').allTextContents()).toEqual([
      '0 points − ? chips',
      '0 points − ? chips',
      'Score −10 = 0 points − 10 chips',
    ]);
    expect(await page.getByText('Last card').count()).toBe(0);

    const link = DEAL.replace('=0', '=5');
    const late = await visit(link, { games: [{ link, moves: 't'.repeat(23) }] });
    await late.getByText('Last card').waitFor();
    expect(await late.locator('.status').innerText()).toContain('joins your glowing run');
    await button(late, 'Help').click();
    expect(await late.getByRole('dialog').innerText()).toMatch(
      /coach, which is champion.*At a real table.*advice follows four/s,
    );
  });

  it('asks for a hint against the opponents at the table, and shows it until the next move', async () => {
    const page = await visit(DEAL);
    await yourTurn(page);
    let asked;
    intercept('/v1/analyze', async (request, response) => {
      asked = await json(request);
      const [take, pass] = [{ winShares: [0.61, 0.3, 0.09] }, { winShares: [0.2, 0.4, 0.4] }];
      response.json({
        action: 'take',
        reason: 'It is cheap.',
        close: false,
        margin: 0.1,
        exact: false,
        take,
        pass,
      });
    });
    await button(page, 'Hint').click();
    expect(await page.locator('.advised').innerText()).toMatch(/Take it.*61% to win/s);
    expect(await button(page, 'No thanks!').innerText()).toContain('20% to win');
    expect(await page.locator('.status').innerText()).toContain('Hint: take. It is cheap.');
    expect(asked).toMatchObject({ agent: 'champion', opponents: ['steady', 'advice'] });

    await press(page, 'p');
    expect(await page.locator('.chance').count()).toBe(0);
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

    await button(page, 'Take it').focus();
    for (const [index, key] of ['t', 'Enter'].entries()) {
      // The key is held for longer than a card takes to turn up.
      for (let held = 0; held < 3; held++) await page.keyboard.down(key).then(() => yourTurn(page));
      await page.keyboard.up(key);
      expect(await movesOn(page)).toHaveLength(index + 1);
    }

    await stopClock(page);
    await page.keyboard.type('tt');
    await button(page, 'Take it').dispatchEvent('click');
    expect(await movesOn(page)).toHaveLength(3);
    await page.clock.runFor(1000);
    await page.keyboard.press('t');
    expect(await movesOn(page)).toHaveLength(4);
  });

  it('leaves the keys to the form', async () => {
    const page = await visit();
    await page.getByLabel('Opponent 1').focus();
    await page.keyboard.press('c');
    expect(await page.getByLabel('Opponent 1').inputValue()).toBe('champion');
    await page.keyboard.press('?');
    expect(await page.getByRole('dialog').count()).toBe(0);
  });

  it("tells of no opponent's purse in a move or a hint", async () => {
    const link = '#seed=0&vs=threshold%3A-99&vs=threshold%3A-99';
    // The person takes a pile, and then passes until the next player has run out.
    const page = await visit(link, { games: [{ link, moves: `${'p'.repeat(30)}tppppt` }] });
    await press(page, 'h');
    await page.locator('.advised').waitFor();
    expect((await movesOn(page)).join()).toContain('threshold:-99 1 took');
    expect(await page.locator('main').textContent()).not.toMatch(/no chips|out of chips|must take/);
  });

  it("hides others' chips until asked", async () => {
    const page = await visit(DEAL);
    await yourTurn(page);
    expect(await page.getByRole('region', { name: 'advice' }).innerText()).not.toContain('11');
    await page.keyboard.press('c');
    expect(await page.getByRole('img', { name: '11 chips' }).count()).toBe(3);
  });

  it('shows opponents one move at a time, ignores the person meanwhile, and waits behind a dialog', async () => {
    const page = await visit(DEAL, { pace: 'slow' });
    await yourTurn(page);
    await stopClock(page);
    const reply = page.waitForResponse('**/v1/act');
    await page.keyboard.press('p');
    await (await reply).finished();
    await page.keyboard.type('t?');
    await page.clock.runFor(60_000);
    await page.keyboard.press('Escape');
    await page.getByRole('dialog').waitFor({ state: 'hidden' });
    expect(await movesOn(page)).toEqual(['You passed.']);
    await page.clock.runFor(2000);
    await expect.poll(() => movesOn(page), PATIENT).toHaveLength(2);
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

  it("asks for a server's token, in a field that has the keyboard", async () => {
    const page = await visit('#seed=0&vs=advice&vs=advice', { mount: '/locked' });
    await page.getByText('This server needs a token.').waitFor();
    await page.keyboard.type('wrong\n');
    await page.getByText('The server refused that token.').waitFor();
    await page.keyboard.type(`${TOKEN}\n`);
    await yourTurn(page);

    intercept('/v1/analyze', (_request, response) => response.sendStatus(401));
    await page.keyboard.press('h');
    await page.getByLabel('Token', { exact: true }).waitFor();
    await page.keyboard.type(`${TOKEN}\n`);
    await page.locator('.advised').waitFor();
    expect(await movesOn(page)).toEqual([]);
    await press(page, 'p');
    expect((await movesOn(page)).length).toBeGreaterThanOrEqual(3);
  });
});
