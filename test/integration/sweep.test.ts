import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { evaluate } from '../../arena/evaluate.js';
import { packageFile } from '../../io/package-files.js';
import { sweep, type SweepResult } from '../../experiments/sweep.js';
import { train } from '../../training/train.js';
import { runCli, scratch } from '../cli.js';
import { EVALUATION, metricsOf, readJson, TINY, weightsOf, write } from '../experiments/tiny.js';

const plan = {
  settings: TINY,
  grid: { 'ppo.learningRate': [0.001, 0.05] },
  seeds: [1, 2],
  evaluation: EVALUATION,
};
const single = { settings: TINY, seeds: [1], evaluation: EVALUATION };
const ENCODER = `{ name: 'sweep-test', features: { one: [0, 1] }, encode: () => [1] }`;
const savedAt = ({ folder }: { folder: string }) => statSync(join(folder, 'checkpoint.msgpack')).mtimeMs;

describe('a sweep', () => {
  let first: SweepResult;
  beforeAll(async () => {
    first = await sweep({ plan, out: scratch(), workers: 1 });
  });

  it('gives the weights of train and the results of evaluate', async () => {
    const ppo = { ...TINY.ppo, learningRate: 0.05 };
    const { folder } = await train({ ...TINY, ppo, seed: 2, out: scratch(), workers: 1 });
    expect(first.runs[3]).toMatchObject({ variant: 'ppo.learningRate=0.05', seed: 2, status: 'finished' });
    expect(weightsOf(first.runs[3].folder)).toBe(weightsOf(folder));
    expect(first.runs[3].results).toEqual(
      (await evaluate({ agent: folder, ...EVALUATION, workers: 1 })).results,
    );
    expect(new Set(first.runs.map((run) => weightsOf(run.folder))).size).toBe(4);
  });

  it('leaves its ranking as JSON, and a report', () => {
    expect(first.ranking.map(({ seeds }) => seeds.join())).toEqual(['1,2', '1,2']);
    expect(readJson(first.folder, 'results.json')).toEqual(first);
    expect(existsSync(first.report!)).toBe(true);
  });

  it('skips finished runs when started again, and does those that were added', async () => {
    const before = first.runs.map(savedAt);
    const { runs } = await sweep({ plan: { ...plan, seeds: [1, 2, 3] }, out: first.folder, workers: 1 });
    expect(runs.slice(0, 4).map(savedAt)).toEqual(before);
    expect(runs.map(({ status }) => status)).toEqual(Array(6).fill('finished'));
  });

  it('evaluates again, but does not train again, when the evaluation has changed', async () => {
    const before = metricsOf(first.runs[0].folder);
    const changed = { ...plan, seeds: [1], evaluation: { against: ['advice'], deals: 4 } };
    const { runs } = await sweep({ plan: changed, out: first.folder, workers: 1 });
    expect(runs[0].results).toMatchObject([{ opponent: 'advice', games: 12 }]);
    expect(metricsOf(runs[0].folder)).toEqual(before);
  });

  it('resumes a run that was stopped halfway', async () => {
    const options = { plan: { ...plan, seeds: [1] }, out: scratch(), workers: 1 };
    const controller = new AbortController();
    const stopped = await sweep({
      ...options,
      signal: controller.signal,
      onProgress: () => controller.abort(),
    });
    expect(stopped).toMatchObject({
      report: null,
      runs: [{ status: 'unfinished' }, { status: 'unfinished' }],
    });
    const { folder } = stopped.runs[0];
    const before = metricsOf(folder);
    await sweep(options);
    expect(metricsOf(folder).slice(0, 1)).toEqual(before);
    expect(weightsOf(folder)).toBe(weightsOf(first.runs[0].folder));
  });

  it('refuses to mix runs of other settings with its own', async () => {
    const changed = { ...plan, settings: { ...TINY, steps: 1000 } };
    await expect(sweep({ plan: changed, out: first.folder })).rejects.toThrow(
      'a run with steps 1500, not 1000',
    );
  });

  it('knows the settings of a finished run whose checkpoint was deleted', async () => {
    const { folder, runs } = await sweep({ plan: single, out: scratch(), workers: 1 });
    rmSync(join(runs[0].folder, 'checkpoint.msgpack'));
    const changed = { ...single, settings: { ...TINY, steps: 3000 } };
    await expect(sweep({ plan: changed, out: folder })).rejects.toThrow('a run with steps 1500, not 3000');
  });

  it('refuses to mix runs that started from other weights', async () => {
    const [start, out] = [scratch(), scratch()];
    const options = { plan: { ...single, settings: { ...TINY, start } }, out, signal: AbortSignal.abort() };
    cpSync(first.runs[0].folder, start, { recursive: true });
    await sweep(options);
    cpSync(first.runs[1].folder, start, { recursive: true });
    await expect(sweep(options)).rejects.toThrow('holds a run with another version of');
  });

  it.each([
    ['reward', (file: string) => ({ reward: file }), '() => 0'],
    ['loss', (file: string) => ({ loss: file }), '() => ({})'],
    ['encoder', (file: string) => ({ encoder: file }), ENCODER],
    ['league member', (file: string) => ({ league: { members: [file] } }), '() => "take"'],
  ])('refuses to go on once a file behind its %s has been edited', async (_, settingsOf, value) => {
    const home = scratch();
    write(home, 'part.mjs', `export default ${value};`);
    const file = write(home, 'main.mjs', `export { default } from './part.mjs';`);
    const settings = { ...TINY, ...settingsOf(file) };
    const options = { plan: { ...single, settings }, out: scratch(), signal: AbortSignal.abort() };
    await sweep(options);
    await sweep(options);
    write(home, 'part.mjs', `export default ${value}; // edited`);
    await expect(sweep(options)).rejects.toThrow('holds a run with another version of');
  });

  it("refuses to go on once a file in a league member's command has been edited", async () => {
    const home = scratch();
    const bot = "require('readline').createInterface(process.stdin).on('line', () => console.log('take'));";
    const script = write(home, 'bot.txt', bot);
    const settings = { ...TINY, league: { members: [`exec:"${process.execPath}" "${script}"`] } };
    const options = { plan: { ...single, settings }, out: scratch(), signal: AbortSignal.abort() };
    await sweep(options);
    await sweep(options);
    write(home, 'bot.txt', bot.replace('take', 'pass'));
    await expect(sweep(options)).rejects.toThrow('holds a run with another version of');
  });

  it("evaluates against a bot's file afresh at each start, even without the checkpoint", async () => {
    const home = scratch();
    const bot = write(home, 'bot.mjs', 'export default () => "take";');
    const evaluation = { against: [`mine=${bot}`], deals: 5, seed: 1 };
    const options = { plan: { ...single, evaluation }, out: scratch(), workers: 1 };
    const [before] = (await sweep(options)).runs;
    rmSync(join(before.folder, 'checkpoint.msgpack'));
    write(home, 'bot.mjs', 'export default ({ tokens }) => (tokens > 5 ? "take" : "pass");');
    const [after] = (await sweep(options)).runs;
    const { meanScore } = (await evaluate({ agent: after.folder, ...evaluation })).results[0];
    expect(after.results![0].meanScore).toBe(meanScore);
    expect(before.results![0].meanScore).not.toBe(meanScore);
  });

  it('goes on after an upgrade has replaced a shipped model, but adds no run with the new one', async () => {
    const options = {
      plan: { ...single, settings: { ...TINY, league: { members: ['easy'] } } },
      out: scratch(),
    };
    await sweep({ ...options, signal: AbortSignal.abort() });
    const manifest = readJson(options.out, 'sweep.json');
    manifest.runs['default-seed-1'].checksums.easy = 'sha256:older';
    write(options.out, 'sweep.json', manifest);
    expect((await sweep({ ...options, workers: 1 })).runs).toMatchObject([{ status: 'finished' }]);
    await expect(sweep({ ...options, plan: { ...options.plan, seeds: [1, 2] } })).rejects.toThrow(
      'another version of "easy"',
    );
  });

  it('refuses a wider encoder for the same start', async () => {
    const settings = { ...TINY, start: 'hard', hidden: null };
    const options = { plan: { ...single, settings }, out: scratch(), signal: AbortSignal.abort() };
    await sweep(options);
    const wider = { ...single, settings: { ...settings, encoder: 'profiles' } };
    await expect(sweep({ ...options, plan: wider })).rejects.toThrow(
      'a run with encoder derived, not profiles',
    );
  });

  // A release wrote this fixture. Never write it again.
  it('that version 1 began keeps its finished run, and finishes the rest on the settings that they had', async () => {
    const out = scratch();
    cpSync(packageFile('test', 'fixtures', 'sweep-v1'), out, { recursive: true });
    const options = { plan: packageFile('test', 'fixtures', 'sweep-v1.yaml'), out, workers: 1 };
    const checksums = ({ runs }: SweepResult) =>
      runs.map(({ folder }) => readJson(folder, 'model.json').userDefinedMetadata.checksum.slice(7, 23));
    const result = await sweep(options);
    // It is in the name of the fixture's weights.
    expect(readdirSync(result.runs[0].folder)).toContain('weights-f5ee63b4c1b77723.bin');
    expect(result.runs).toMatchObject([{ status: 'finished' }, { status: 'finished' }]);
    expect(result.ranking).toMatchObject([{ variant: '0.001', seeds: [1, 2] }]);
    expect(readFileSync(result.report!, 'utf8')).toContain('2 runs of 1 variant');
    rmSync(result.runs[1].folder, { recursive: true });
    expect(checksums(await sweep(options))[0]).toEqual(checksums(result)[0]);
    expect(readJson(result.runs[1].folder, 'config.json')).toMatchObject({
      shaping: 0.5,
      ppo: { optimizer: 'adam' },
    });
    // A setting that is taken out of the file is a change too.
    const plan = write(
      scratch(),
      'plan.yaml',
      readFileSync(options.plan, 'utf8').replace('  hidden: [2]\n', ''),
    );
    await expect(sweep({ ...options, plan })).rejects.toThrow('holds a run with');
  });

  it("writes nothing for a bad plan, nor into somebody's folder", async () => {
    const out = scratch();
    await expect(sweep({ plan: { ...plan, grid: { steps: [500, 0] } }, out })).rejects.toThrow('steps is 0');
    write(out, 'results.json', 'mine');
    await expect(sweep({ plan, out })).rejects.toThrow('is not empty');
    expect(readdirSync(out)).toEqual(['results.json']);
  });

  it('refuses modules, and URLs, for a queue, before it connects', async () => {
    const bot = write(scratch(), 'bot.mjs', 'export default () => "take";');
    for (const change of [
      { settings: { ...TINY, league: { members: [bot] } } },
      { settings: { ...TINY, evaluation: { against: [bot] } } },
      { evaluation: { against: ['http://127.0.0.1:1/'] } },
    ]) {
      const options = { plan: { ...single, ...change }, out: scratch(), queue: 'redis://127.0.0.1:1' };
      await expect(sweep(options)).rejects.toThrow('cannot go through a queue');
    }
  });
});

describe('nothanks sweep', () => {
  it('reports a failed run, ranks the rest and exits 1', async () => {
    const cwd = scratch();
    write(cwd, 'bot.mjs', 'export default () => { throw new Error("out of order"); };');
    write(cwd, 'trial.json', {
      ...single,
      variants: { bad: { 'evaluation.against': ['bot.mjs'] }, good: {} },
    });
    const { code, stdout, stderr } = await runCli(['sweep', 'trial.json', '--workers', '1'], { cwd });
    expect(stderr).toMatch(/error: 1 of 2 runs finished.*\n {2}bad, seed 1: failed: .*out of order/);
    expect(stdout).toMatch(/good +│ +1 │ +[\d.]+% │ +one seed/);
    expect(code).toBe(1);
    expect(readJson(cwd, 'runs', 'trial', 'results.json').runs).toMatchObject([
      { status: 'failed', error: expect.stringContaining('out of order') },
      { status: 'finished' },
    ]);
  });

  it.each([
    ['sweep', 'redis://:secret@127.0.0.1'],
    ['sweep', 'file', '--queu=redis://:secret@127.0.0.1'],
  ])('keeps the password out of a usage error: %s %s', async (...args) => {
    const { code, stderr } = await runCli(args);
    expect([code, stderr]).toEqual([2, expect.not.stringContaining('secret')]);
  });
});
