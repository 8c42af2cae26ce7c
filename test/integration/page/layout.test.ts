import axe from 'axe-core';
import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { type Deal, linkOf } from '../../../play/page/link.js';
import { Session } from '../../../play/session.js';
import { button, inEachBrowser, isInView, PATIENT, PHONE, press, yourTurn } from './browser.js';

async function expectUsable(page: Page) {
  // A card that is fading in lacks contrast for a moment, and Firefox ignores the request for reduced motion.
  await page.evaluate(async () => {
    const ending = document
      .getAnimations()
      .filter(({ effect }) => effect?.getTiming().iterations !== Infinity);
    await Promise.allSettled(ending.map(({ finished }) => finished));
  });
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>('axe.run({ preload: false })');
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(
    page.viewportSize()!.width,
  );
}

/** A series of seven players, with a last game in which the person takes three cards and the next player takes the rest: a short review. */
const finished = (() => {
  const deal: Deal = { seed: 2, opponents: Array(6).fill('advice'), rules: 'standard', series: 2 };
  const session = new Session(deal);
  session.replay(`${'t'.repeat(24)} `);
  while (!session.game.over)
    session.play(session.yourTurn === session.table.takenCount < 3 ? 'take' : 'pass');
  return { link: linkOf(deal), moves: session.letters };
})();

inEachBrowser("the page's layout", ({ visit, name }) => {
  it.each([
    ['desktop', 'light', 1280, 800],
    ['phone', 'dark', 360, 740],
  ] as const)('fits a %s and passes an accessibility audit, %s', async (_, colorScheme, width, height) => {
    const page = await visit('#table', { games: [finished], colorScheme, viewport: { width, height } });
    await page.getByRole('radio', { name: 'vs computer' }).check();
    await page.getByRole('radio', { name: '6' }).check();
    await page.getByText('Saved games').click();
    await expectUsable(page);
    await page.getByRole('radio', { name: 'from text' }).check();
    await expectUsable(page);

    await page.goto(page.url().replace(/#.*/, `#seed=1${'&vs=advice'.repeat(6)}`));
    await press(page, 'ph');
    await page.locator('.advised').waitFor();
    await expectUsable(page);
    const take = (await button(page, 'Take it').boundingBox())!;
    expect(take.y + take.height).toBeLessThanOrEqual(height);

    for (const dialog of ['Help', 'Settings', 'Share']) {
      await button(page, dialog).click();
      await expectUsable(page);
      await button(page, 'Close').click();
    }
    await page.goto(page.url().replace(/#.*/, finished.link));
    await page.locator('.chart').waitFor({ timeout: 240_000 });
    await expectUsable(page);

    await page.goto(page.url().replace(/#.*/, '#table'));
    for (const seat of [1, 2, 3])
      await page.getByRole('textbox', { name: `Player ${seat}` }).fill(`${seat}`.repeat(24));
    for (const step of ['Start', 'Card 20', 'Correct']) {
      await expectUsable(page);
      await button(page, step).click();
    }
    await expectUsable(page);
  });

  it.each([
    [390, 664],
    [360, 560],
    [664, 390],
    [932, 360],
  ])(
    "shows the card, one's chips, one's hand and the buttons at %d × %d in a series of seven players",
    async (width, height) => {
      const link = `#seed=0${'&vs=advice'.repeat(6)}&series=2`;
      const session = new Session({ seed: 0, opponents: Array(6).fill('advice'), rules: 'standard' });
      session.replay(`${'t'.repeat(24)} `);
      const { table } = session;
      while (table.cardsLeft > 6 || !session.yourTurn)
        session.play(table.forced || table.price() <= (session.yourTurn ? 15 : 10) ? 'take' : 'pass');
      const page = await visit(link, {
        viewport: { width, height },
        games: [{ link, moves: session.letters }],
      });
      await press(page, 'h');
      await page.locator('.advised').waitFor();
      await page.evaluate(() => document.getAnimations().forEach((animation) => animation.finish()));
      const hidden = await page
        .locator('.offer .card, .own .purse b, .own .run, .status, .move')
        .evaluateAll((all) =>
          all.flatMap((element) => {
            const { left, right, top, bottom } = element.getBoundingClientRect();
            const inView = [top + 2, bottom - 2].every((y) =>
              element.contains(document.elementFromPoint((left + right) / 2, y)),
            );
            return inView || (element.matches('.status') && top > 0 && bottom < innerHeight)
              ? []
              : element.className;
          }),
        );
      expect(hidden).toEqual([]);
      expect(await page.locator('.own .run').count()).toBeGreaterThan(1);
    },
  );

  it("shows a form's problem, whole names and the points beside a remark, on a phone", async () => {
    const page = await visit('#seed=4x&vs=advice&vs=advice', PHONE);
    expect(await isInView(page.getByRole('alert'))).toBe(true);
    await page.getByRole('radio', { name: 'at a real table' }).check();
    await page.getByRole('radio', { name: '7' }).check();
    await button(page, 'Start').click();
    // For a moment, the shield against double taps may lie over it.
    await expect.poll(() => isInView(page.getByRole('alert')), PATIENT).toBe(true);

    for (let seat = 1; seat <= 7; seat++)
      await page.getByRole('textbox', { name: `Player ${seat}` }).fill(`Alexander the Great ${seat}`);
    await button(page, 'Start').click();
    await button(page, 'Card 20').click();
    const isCut = (all: Element[]) => all.map((one) => one.scrollWidth > one.clientWidth);
    expect(await page.locator('.takers button').evaluateAll(isCut)).toEqual(Array(7).fill(false));

    await page.goto(page.url().replace(/#.*/, '#seed=0&vs=threshold:-99&vs=threshold:-99'));
    await press(page, 'p');
    const [points, remark] = await Promise.all(
      ['.who p', '.remark'].map((part) => page.locator(`.rival ${part}`).first().boundingBox()),
    );
    expect(remark!.x).toBeGreaterThan(points!.x + points!.width);
  });

  // Firefox cannot be told to prefer a dark scheme.
  if (name === 'Firefox') return;

  it("follows the system's theme until one is chosen", async () => {
    const page = await visit('#seed=1&vs=advice&vs=advice', { colorScheme: 'dark' });
    const isDark = () =>
      page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)) < 128);
    expect(await isDark()).toBe(true);
    await button(page, 'Settings').click();
    await page.getByRole('radio', { name: 'light' }).check();
    await page.reload();
    await yourTurn(page);
    expect(await isDark()).toBe(false);
  });
});
