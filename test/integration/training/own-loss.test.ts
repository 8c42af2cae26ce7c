import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { packageFile } from '../../../io/package-files.js';
import { openModel } from '../../../models/files/load.js';
import { readMetrics } from '../../../training/run/metrics.js';
import { train } from '../../../training/train.js';
import { runCli, scratch } from '../../cli.js';
import { checksumIn, learningOf, stopAfter, TINY, tiny } from '../../training/tiny.js';

const PPO = packageFile('examples', 'ppo-loss.mjs');

function lossOf(terms: string) {
  const file = join(scratch(), 'loss.mjs');
  writeFileSync(file, `export default ({ tf, logits, advantages, progress }) => ({ ${terms} });`);
  return file;
}

const onTfjs = ({ tf, inputs, outputs }) =>
  tf.sequential({
    layers: [
      tf.layers.dense({ units: 8, activation: 'softsign', inputShape: [inputs] }),
      tf.layers.dense({ units: outputs }),
    ],
  });

describe('a run with a loss of its own', () => {
  it.each([
    ['the kernels', {}],
    ['tfjs', { network: onTfjs }],
  ])('takes the built-in steps with the example of PPO, on %s', async (_, settings) => {
    const first = { ...settings, steps: 1, ppo: { ...TINY.ppo, games: 96, shards: 2, minibatches: 2 } };
    const [own, builtIn] = await Promise.all(
      [PPO, undefined].map(
        async (loss) => (await openModel((await tiny({ ...first, loss })).folder)).weights,
      ),
    );
    expect([...own]).toEqual([...builtIn].map((weight) => expect.closeTo(weight, 3)));
  });

  it('resumes to the same bits and metrics with other workers, unless the file has changed', async () => {
    const settings = { loss: join(scratch(), 'loss.mjs'), steps: 8000, teacher: 'advice', distillation: 0.2 };
    writeFileSync(settings.loss, readFileSync(PPO));
    const { folder } = await tiny({ ...settings, workers: 2, ...stopAfter(2) });
    await train({ resume: folder, workers: 3 });
    const whole = (await tiny(settings)).folder;
    expect(await checksumIn(folder)).toBe(await checksumIn(whole));
    expect(learningOf(folder)).toEqual(learningOf(whole));
    writeFileSync(settings.loss, 'export default () => ({});');
    await expect(train({ resume: folder, steps: 20_000 })).rejects.toThrow(/^the loss .* is not the file/);
  });

  it('logs the mean of each term and of imitation, given --loss and --teacher', async () => {
    const [out, config] = [scratch(), join(scratch(), 'config.json')];
    writeFileSync(
      config,
      JSON.stringify({ ...TINY, steps: 5000, ppo: { ...TINY.ppo, epochs: 2, thinning: 1 } }),
    );
    const loss = lossOf('clock: tf.fill(logits.shape, progress)');
    const flags = ['--config', config, '--loss', loss, '--teacher', 'threshold:5', '--out', out];
    expect(await runCli(['train', ...flags])).toMatchObject({ code: 0 });
    const metrics = await readMetrics(out);
    expect(metrics.map(({ terms }) => terms!.clock)).toEqual(
      metrics.map((_, at) => expect.closeTo((metrics[at - 1]?.steps ?? 0) / 5000, 6)),
    );
    for (const { terms } of metrics) expect(terms!.imitation).toBeGreaterThan(0);
    const events = readFileSync(
      join(
        out,
        readdirSync(out).find((name) => name.includes('tfevents'))!,
      ),
    );
    for (const tag of ['terms/clock', 'terms/imitation']) expect(events.includes(tag)).toBe(true);
  });

  it.each([
    'tf.sub(advantages, tf.mean(advantages))',
    'tf.mul(1e-8, tf.div(logits, tf.max(logits)))',
    'tf.div(logits, logits.shape[0])',
    'tf.mul(progress, tf.cumsum(logits))',
  ])('is refused before it has a folder, for the term %s', async (term) => {
    const out = join(scratch(), 'run');
    await expect(tiny({ out, loss: lossOf(`fine: logits, odd: ${term}`) })).rejects.toThrow(
      /^the term "odd" of the loss .* depends on other rows/,
    );
    expect(existsSync(out)).toBe(false);
  });
});
