import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { evaluate } from '../../../arena/evaluate.js';
import { packageFile } from '../../../io/package-files.js';
import { modelFolder, openModel } from '../../../models/files/load.js';
import { readPast } from '../../../models/files/past.js';
import { train, type TrainOptions } from '../../../training/train.js';
import { scratch } from '../../cli.js';
import { metricsOf, TINY } from '../../experiments/tiny.js';

const SETTINGS = {
  ...TINY,
  steps: 24_000,
  evaluation: { against: ['advice', 'random'], deals: 3, every: 500 },
};
const run = (options: TrainOptions = {}) => train({ ...SETTINGS, workers: 1, out: scratch(), ...options });
const metadataOf = async (name: string) => (await openModel(modelFolder(name))).metadata;
const indexOf = (folder: string) => readFileSync(join(folder, 'past', 'index.json'), 'utf8');

function stopAt(least: number): TrainOptions {
  const controller = new AbortController();
  return { signal: controller.signal, onProgress: ({ steps }) => steps >= least && controller.abort() };
}

describe("a run's past", () => {
  let whole: string;
  beforeAll(async () => {
    whole = (await run()).folder;
  });

  it('names the best evaluated model @best, which plays as it was logged', async () => {
    const evaluated = metricsOf(whole).filter(({ winShares }) => winShares);
    const sum = ({ winShares }: (typeof evaluated)[number]) => winShares.advice + winShares.random;
    const highest = Math.max(...evaluated.map(sum));
    const best = evaluated.findLast((line) => sum(line) > highest - 1e-9);
    expect((await metadataOf(`${whole}@best`)).steps).toBe(best.steps);
    const { results } = await evaluate({ agent: `${whole}@best`, against: ['advice'], deals: 3, seed: 0 });
    expect(results[0].winShare).toBe(best.winShares.advice);
  });

  it('names the model of the iteration that reached a count, which a run can start from', async () => {
    const stopped = await run(stopAt(8000));
    const { checksum, steps } = await metadataOf(stopped.folder);
    for (const name of ['8k', '8000', steps])
      expect((await metadataOf(`${whole}@${name}`)).checksum).toBe(checksum);
    const child = await run({ start: `${whole}@8k`, signal: AbortSignal.abort() });
    expect((await metadataOf(child.folder)).checksum).toBe(checksum);
    expect((await metadataOf(`${whole}@24k`)).checksum).toBe((await metadataOf(whole)).checksum);
  });

  it('stays within its bound and spans the run, also when that is extended', async () => {
    const resume = scratch();
    cpSync(whole, resume, { recursive: true });
    let most = 0;
    const onProgress = () => (most = Math.max(most, readdirSync(join(resume, 'past')).length - 1));
    await train({ resume, steps: 40_000, workers: 1, onProgress });
    expect(metricsOf(resume).filter(({ winShares }) => winShares).length).toBeGreaterThan(40);
    expect(most).toBeLessThanOrEqual(23);
    for (let steps = 2000; steps <= 40_000; steps += 2000)
      expect((await metadataOf(`${resume}@${steps}`)).steps).toBeGreaterThanOrEqual(steps);
  });

  it('keeps for good each model that the run finished with, and names it', async () => {
    const { folder: resume } = await run({ steps: 1600 });
    const { checksum } = await metadataOf(resume);
    const names: unknown[] = [];
    for (const steps of [3000, 24_000])
      await train({ resume, steps, workers: 1, onStart: ({ kept }) => names.push(kept) });
    expect(names).toEqual([`${resume}@1600`, `${resume}@3000`]);
    expect((await metadataOf(`${resume}@1600`)).checksum).toBe(checksum);
    const rates = metricsOf(resume).map(({ learningRate }) => learningRate);
    expect(Math.max(...rates.slice(1).map((rate, index) => rate - rates[index]))).toBeLessThan(
      0.3 * rates[0],
    );
  });

  it('is the same after a crash that came between saves', async () => {
    const out = scratch();
    const crash: TrainOptions['onProgress'] = ({ steps }) => {
      if (steps > 15_000) throw new Error('power cut');
    };
    await run({ out, ...stopAt(5000) });
    await expect(train({ resume: out, workers: 1, saveEvery: 30, onProgress: crash })).rejects.toThrow(
      'power cut',
    );
    await train({ resume: out, workers: 1 });
    expect(indexOf(out)).toBe(indexOf(whole));
    expect(readdirSync(join(out, 'past'))).toEqual(readdirSync(join(whole, 'past')));
  });

  it('says what it has when asked for something else', async () => {
    const first = readPast(whole)[0].steps;
    expect(() => modelFolder(`${whole}@3k`)).toThrow(`it has @${first}, `);
    expect(() => modelFolder(`${whole}@bset`)).toThrow('and @best');
    const { folder } = await run({ steps: 1000, evaluation: { against: [] } });
    expect(() => modelFolder(`${folder}@best`)).toThrow('no @best, since its evaluation.against is empty');
    const released = packageFile('test', 'fixtures', 'run-v1');
    expect(() => modelFolder(`${released}@best`)).toThrow('it has kept no earlier models');
    writeFileSync(join(folder, 'past', 'index.json'), '{');
    expect(() => modelFolder(`${folder}@1k`)).toThrow('index.json is damaged: it is not valid JSON');
  });

  it('leaves a folder whose own name ends in @best alone', async () => {
    const parent = scratch();
    for (const name of ['run', 'run@best']) cpSync(whole, join(parent, name), { recursive: true });
    expect(modelFolder(join(parent, 'run@best'))).toBe(join(parent, 'run@best'));
  });

  // A release wrote this fixture. It must open in every later one, so never write it again.
  it('opens in format version 1', async () => {
    const fixture = packageFile('test', 'fixtures', 'past-v1');
    expect((await metadataOf(`${fixture}@best`)).steps).toBe(1559);
    expect((await metadataOf(`${fixture}@1k`)).steps).toBe(1223);
  });
});
