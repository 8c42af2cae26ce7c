import { createHash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { compare } from '../../arena/compare.js';
import { evaluate, evaluateByDeal } from '../../arena/evaluate.js';
import { packageFile } from '../../io/package-files.js';
import { modelFolder, openModel } from '../../models/files/load.js';
import { botFile } from './bots.js';

const against = ['benchmark-1'];

// People cite scores against this field. If this test fails, undo the change: a new field needs a new name.
test('the benchmark never changes: the same members play the same games at every table size', async () => {
  const points: Record<string, number[]> = {};
  for (const players of [3, 4, 5, 6, 7]) {
    const { results } = await evaluate({ agent: 'threshold:12', against, players, deals: 12, workers: 1 });
    for (const { opponent, meanScore, games } of results)
      (points[opponent] ??= []).push(Math.round(meanScore * games));
  }
  expect(Object.entries(points).map(([name, sums]) => `${name} ${sums.join(' ')}`)).toMatchInlineSnapshot(`
    [
      "threshold:5 1491 1881 2475 2468 2663",
      "threshold:10 1519 1858 2361 2164 2463",
      "advice 2615 2489 2188 2316 3135",
      "stranger:linear 2874 2442 2628 3014 3963",
      "stranger:utility 2407 2797 2931 3196 3636",
      "stranger:milker 2712 3219 3514 3385 2954",
      "stranger:counter 2473 2890 3039 3124 3322",
      "stranger:climber 2724 2557 2710 2844 3016",
      "champion-1 2790 2718 2896 3017 3286",
      "champion-2 2750 2642 2447 2595 3303",
    ]
  `);
});

test('a member that is also named counts once', async () => {
  const options = { agent: 'threshold:12', deals: 2, workers: 1 };
  const alone = await evaluate({ ...options, against });
  const twice = await evaluate({ ...options, against: ['advice', 'benchmark-1', 'advice'] });
  expect(twice.results).toHaveLength(10);
  expect(twice.mean.winShare).toBeCloseTo(alone.mean.winShare, 12);
});

test('the strangers are hard, and leave room above the champion', async () => {
  const { mean, results } = await evaluate({ agent: 'champion-2', against, deals: 150, workers: 1 });
  const strangers = results.filter(({ opponent }) => opponent.startsWith('stranger:'));
  expect(Math.max(...strangers.map(({ winShare }) => winShare))).toBeLessThan(0.55);
  expect(mean.interval[1]).toBeLessThan(0.6);
});

test.each(readdirSync(packageFile('models', 'shipped')))('%s never met a stranger', async (name) => {
  const { config } = (await openModel(modelFolder(name))).metadata;
  expect(JSON.stringify(config)).not.toMatch(/stranger:|benchmark-1/);
});

test('the mean has its interval over deals, so opponents that share their luck do not narrow it', async () => {
  const options = { agent: 'advice', deals: 200 };
  const { mean, results } = await evaluate({ ...options, against: ['a=threshold:9', 'b=threshold:9'] });
  expect(mean).toEqual({ winShare: results[0].winShare, interval: results[0].interval });

  const field = { ...options, against: ['random', 'threshold:14'] };
  const [a, b] = await evaluateByDeal(field);
  const means = Array.from(a.dealShares, (share, deal) => (share + b.dealShares[deal]) / 2);
  const middle = means.reduce((sum, share) => sum + share) / 200;
  const error = Math.sqrt(means.reduce((sum, share) => sum + (share - middle) ** 2, 0) / 199 / 200);
  const { winShare, interval } = (await evaluate(field)).mean;
  expect(winShare).toBeCloseTo(middle, 12);
  expect((interval[1] - interval[0]) / 2).toBeCloseTo(1.96 * error, 2);
});

test('an evaluation says what was measured', async () => {
  const options = { against: ['advice'], players: 4, rules: 'short', deals: 2, seed: 9 } as const;
  expect(await evaluate({ ...options, agent: 'me=champion-1' })).toMatchObject({
    agent: 'me',
    checksum: expect.stringMatching(/^sha256:\w+8107a0441cde8b5f$/),
    version: expect.stringMatching(/^\d+\.\d+\.\d+/),
    seed: 9,
    deals: 2,
    players: 4,
    rules: { removed: 10 },
    hiddenChips: false,
  });
  const checksumOf = async (agent: string) => (await evaluate({ ...options, agent })).checksum;
  const source = 'export default () => "take";';
  expect(await checksumOf(botFile(source))).toBe(
    `sha256:${createHash('sha256').update(source).digest('hex')}`,
  );
  expect(await checksumOf('champion-1+search:1')).toMatch(/8107a0441cde8b5f$/);
  expect(await checksumOf('random')).toBeNull();
});

test('the benchmark is a field wherever one is named, and no agent', async () => {
  const { results } = await compare({
    agents: ['advice', 'random'],
    against: [...against, 'random'],
    deals: 1,
  });
  expect(results).toHaveLength(11);
  await expect(evaluate({ agent: 'benchmark-1' })).rejects.toThrow('give it to --against');
  await expect(evaluate({ agent: 'advice', against: ['benchmark1'] })).rejects.toThrow('mean "benchmark-1"?');
});
