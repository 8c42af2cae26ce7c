import { pathToFileURL } from 'node:url';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { describe, expect, it, onTestFinished } from 'vitest';
import { sweep } from '../../experiments/sweep.js';
import { scratch } from '../cli.js';
import { findProgram, lacks } from '../needs.js';
import { EVALUATION, TINY } from '../experiments/tiny.js';

const executablePath = findProgram('chromium', 'chromium-browser', 'google-chrome');
const NAME = `"><img src=x></svg><script>alert('&amp;')</script>`;

describe.skipIf(lacks('Chromium', executablePath))('a report in a browser', () => {
  it('stands alone, draws its charts, keeps names as text, and is accessible on a phone', async () => {
    const plan = {
      settings: TINY,
      variants: { plain: {}, [NAME]: { hidden: [4], ppo: { valueLambda: 0.912345678901234 } } },
      seeds: [1, 2],
      evaluation: EVALUATION,
    };
    const url = pathToFileURL((await sweep({ plan, out: scratch(), workers: 1 })).report!).href;
    const browser = await chromium.launch({ executablePath });
    onTestFinished(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 360, height: 700 } });
    const events: string[] = [];
    page.on('request', (request) => events.push(request.url()));
    page.on('console', (message) => events.push(message.text()));
    await page.goto(url);

    expect(events).toEqual([url]);
    expect(await page.locator('img, script').count()).toBe(0);
    expect(await page.locator('.legend li').allTextContents()).toContain(NAME);
    const entropy = page.getByRole('img', { name: 'Entropy' });
    expect(await entropy.locator('[data-mark=line] path, [data-mark=area] path').count()).toBe(4);
    expect(
      await page
        .getByRole('img', { name: `What ${NAME} does` })
        .locator('rect')
        .count(),
    ).toBe(33 * 25);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(360);
    const results = page.locator('table').first();
    const ends = await results
      .locator('td')
      .evaluateAll((cells) => cells.map((cell) => cell.getBoundingClientRect().right));
    expect(Math.max(...ends)).toBeLessThanOrEqual(360);
    const places = (mark: string) =>
      results
        .locator(mark)
        .evaluateAll((lines) => lines.map((line) => Math.round(line.getBoundingClientRect().x)));
    const ticks = await places('[data-mark="x-axis tick"] path');
    expect(ticks.length).toBeGreaterThan(1);
    expect(await places('[data-mark=x-grid] line')).toEqual([...ticks, ...ticks]);
    const isCut = (label: Element) =>
      label.getBoundingClientRect().x < label.closest('svg')!.getBoundingClientRect().x;
    const labels = await page.locator('[data-mark="y-axis tick label"] text').all();
    for (const label of labels) expect(await label.evaluate(isCut), await label.innerHTML()).toBe(false);
    await page.getByText('Settings in common').click();
    const broken = await page.locator('.words td, .words:not(.rows) tbody th').evaluateAll((cells) =>
      cells.flatMap((cell) => {
        const range = document.createRange();
        range.selectNodeContents(cell);
        return /^[\w.]+$/.test(cell.textContent) && range.getClientRects().length > 1 ? cell.textContent : [];
      }),
    );
    expect(broken).toEqual([]);
    await page.evaluate(axe.source);
    expect(await page.evaluate('axe.run().then(({ violations }) => violations.map(({ id }) => id))')).toEqual(
      [],
    );
  });
});
