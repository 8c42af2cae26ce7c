import axe from 'axe-core';
import type { Page } from 'playwright-core';
import { describe, expect, it } from 'vitest';
import { button, noChromium, playToEnd, press, useBrowser, yourTurn } from './browser.js';

async function expectUsable(page: Page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>('axe.run({ preload: false })');
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(page.viewportSize()!.width);
}

describe.skipIf(noChromium)("the page's layout", () => {
  const visit = useBrowser();

  it.each([
    ['desktop', 'light', 1280, 800],
    ['phone', 'dark', 360, 740],
  ] as const)('fits a %s and passes an accessibility audit, %s', async (_, colorScheme, width, height) => {
    const page = await visit('', { colorScheme, viewport: { width, height } });
    await page.getByRole('radio', { name: '6' }).check();
    await expectUsable(page);

    await page.goto(`${page.url()}#seed=1${'&vs=advice'.repeat(6)}`);
    await press(page, 'ptph');
    await page.locator('.advised').waitFor();
    await expectUsable(page);
    const take = (await button(page, 'Take it').boundingBox())!;
    expect(take.y + take.height).toBeLessThanOrEqual(height);

    for (const dialog of ['Help', 'Settings', 'Share']) {
      await button(page, dialog).click();
      await expectUsable(page);
      await button(page, 'Close').click();
    }
    await playToEnd(page);
    await page.locator('.chart').waitFor();
    await expectUsable(page);
  });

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
