import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { loadPolicyAgent } from '../../../agents/external/load.js';
import { evaluate } from '../../../arena/evaluate.js';
import { unpack } from '../../../io/msgpack.js';
import { openModel } from '../../../models/files/load.js';
import { train } from '../../../training/train.js';
import { scratch } from '../../cli.js';
import { checksumIn, learningOf, stopAfter, TINY, tiny } from '../../training/tiny.js';

const contentsOf = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => statSync(join(folder, file)).isFile())
    .map((file) => [file, readFileSync(join(folder, file), 'base64')]);
describe('train', () => {
  let whole: string;
  beforeAll(async () => {
    whole = (await tiny()).folder;
  });

  it('learns to beat a pair of threshold bots', async () => {
    const { folder } = await train({
      steps: '400k',
      ppo: { games: 64, shards: 1 },
      workers: 1,
      out: scratch(),
    });
    const { results } = await evaluate({ agent: folder, against: ['threshold:5'], deals: 200, workers: 1 });
    expect(learningOf(folder)[0].winShares['threshold:5']).toBeLessThan(0.3);
    expect(results[0].interval[0]).toBeGreaterThan(0.45);
  });

  it('gives the same weights and metrics with any number of workers, and others with another seed', async () => {
    const { folder } = await tiny({ workers: 3 });
    expect(await checksumIn(folder)).toBe(await checksumIn(whole));
    expect(learningOf(folder)).toEqual(learningOf(whole));
    expect(await checksumIn((await tiny({ seed: 2 })).folder)).not.toBe(await checksumIn(whole));
  });

  it('ends the same when stopped and resumed, with no gap or repeat in its metrics', async () => {
    const { folder, finished } = await tiny(stopAfter(3));
    expect(finished).toBe(false);
    expect((await train({ resume: folder, workers: 2, ...stopAfter(7) })).finished).toBe(false);
    expect((await train({ resume: folder, workers: 1 })).finished).toBe(true);
    expect(await checksumIn(folder)).toBe(await checksumIn(whole));
    expect(learningOf(folder)).toEqual(learningOf(whole));
  });

  it('repeats from its saved config, and keeps one weights file', async () => {
    const { folder } = await train({
      config: join(whole, 'config.json'),
      workers: 1,
      out: scratch(),
      saveEvery: 0,
    });
    expect(await checksumIn(folder)).toBe(await checksumIn(whole));
    expect(readdirSync(folder).filter((file) => file.startsWith('weights'))).toHaveLength(1);
  });

  it('resumes after a member of its league has gone from disk', async () => {
    const member = (await tiny({ steps: 1000 })).folder;
    const league = {
      members: [
        { agent: member, weight: 5 },
        { agent: `${member}+search:1`, weight: 0.01 },
      ],
    };
    const unbroken = await tiny({ league });
    const { folder } = await tiny({ league, ...stopAfter(2) });
    rmSync(member, { recursive: true });
    await train({ resume: folder, workers: 1 });
    expect(await checksumIn(folder)).toBe(await checksumIn(unbroken.folder));
  });

  it('extends a finished run, and keeps its other settings', async () => {
    const { folder, steps } = await tiny({ steps: 5000 });
    await expect(train({ resume: folder, steps: 100 })).rejects.toThrow(
      `expected a new total above the ${steps}`,
    );
    await expect(train({ resume: folder, seed: 2 })).rejects.toThrow('seed cannot be given with resume');
    expect((await train({ resume: folder, steps: '10k', workers: 1 })).steps).toBeGreaterThanOrEqual(10_000);
    expect(learningOf(folder).every(({ iteration }, index) => iteration === index + 1)).toBe(true);
  });

  it('starts from a model', async () => {
    const { folder } = await tiny({ start: whole, signal: AbortSignal.abort() });
    expect(await checksumIn(folder)).toBe(await checksumIn(whole));
  });

  it('starts from a model that never saw chips as that model plays, when it is shown them', async () => {
    const parent = (await tiny({ hiddenChips: true, steps: 3000 })).folder;
    const { folder } = await tiny({ start: parent, hiddenChips: false, signal: AbortSignal.abort() });
    const history = [{ card: 22, tokens: 3, player: 0 }];
    const position = { card: 26, tokens: 1, player: 1, hands: [[22], [], []], chips: [12, 10, 10], history };
    const [before, after] = await Promise.all([parent, folder].map(loadPolicyAgent));
    expect(after.decide(position).probabilities).toEqual(before.decide(position).probabilities);
    expect((await openModel(folder)).metadata.encoder.hiddenChips).toBeUndefined();
  });

  it('upgrades a model to an encoder that begins with its own, as the same player', async () => {
    const { folder } = await tiny({
      start: 'champion-3',
      encoder: 'profiles',
      hidden: undefined,
      signal: AbortSignal.abort(),
    });
    const history = [{ card: 22, tokens: 3, player: 0 }];
    const position = { card: 26, tokens: 7, player: 1, hands: [[22], [], []], chips: [10, 8, 8], history };
    const [before, after] = await Promise.all(['champion-3', folder].map(loadPolicyAgent));
    expect(after.decide(position)).toEqual(before.decide(position));
    expect((await openModel(folder)).metadata.encoder).toMatchObject({ name: 'profiles', seats: 7 });
  });

  it('resumes only with the reward that it began with', async () => {
    const reward = join(scratch(), 'reward.mjs');
    writeFileSync(reward, 'export default () => 0;\n');
    const { folder: resume } = await tiny({ reward, steps: 3000, ...stopAfter(1) });
    writeFileSync(reward, 'export default () => 1;\n');
    await expect(train({ resume })).rejects.toThrow('is not the file that the run began with');
    writeFileSync(reward, 'export default () => 0;\r\n');
    expect((await train({ resume, workers: 1 })).finished).toBe(true);
  });

  it('never writes over a run or a stranger’s files, nor into a folder in use', async () => {
    const before = contentsOf(whole);
    await expect(tiny({ out: whole })).rejects.toThrow('already holds a run');
    expect(contentsOf(whole)).toEqual(before);

    const out = scratch();
    writeFileSync(join(out, 'config.json'), 'mine');
    await expect(tiny({ out })).rejects.toThrow('is not empty');
    expect(readdirSync(out)).toEqual(['config.json']);

    let second: Promise<unknown> | undefined;
    await tiny({ onStart: ({ folder }) => void (second = train({ resume: folder }).catch(String)) });
    expect(await second).toContain(`is in use by process ${process.pid}`);
  });

  it.each([
    [{ league: { members: ['advise'] } }, 'Did you mean "advice"?'],
    [{ evaluation: { against: ['nobody'] } }, 'unknown agent "nobody"'],
    [{ step: 5 }, 'unknown key "step". Did you mean "steps"?'],
    [{ workers: 0 }, 'options.workers is 0, expected at least 1'],
  ])('makes no folder for %j', async (options, message) => {
    const out = join(scratch(), 'run');
    await expect(tiny({ ...options, out })).rejects.toThrow(message);
    expect(existsSync(out)).toBe(false);
  });

  it('keeps a file of the user’s that is called lock', async () => {
    const out = scratch();
    writeFileSync(join(out, 'lock'), 'mine');
    await expect(tiny({ out })).rejects.toThrow('it is not a lock of this program');
    expect(readFileSync(join(out, 'lock'), 'utf8')).toBe('mine');
  });

  it.each(['hard', 'advice', 'threshold:5'])(
    'refuses the folder %s, which would evaluate as another agent',
    async (out) => {
      await expect(tiny({ out })).rejects.toThrow(`write "./${out}"`);
    },
  );

  it('stops at a NaN, and leaves the last good files', async () => {
    const out = scratch();
    await expect(tiny({ out, saveEvery: 0, ppo: { ...TINY.ppo, learningRate: 1e30 } })).rejects.toThrow(
      'became NaN',
    );
    expect((await openModel(out)).weights.every(Number.isFinite)).toBe(true);
    expect(readdirSync(out)).not.toContain('lock');
  });

  it('stops when a worker crashes, and can then be resumed', async () => {
    const bot = join(scratch(), 'bot.mjs');
    const flag = join(scratch(), 'crash');
    const source = `import fs from 'node:fs'; import { isMainThread } from 'node:worker_threads';
      export default () => (!isMainThread && fs.existsSync(${JSON.stringify(flag)}) ? process.exit(7) : 'take');`;
    writeFileSync(bot, source);
    const out = scratch();
    const options = {
      out,
      workers: 2,
      steps: 6000,
      league: { members: [bot] },
      onProgress: () => writeFileSync(flag, ''),
    };
    await expect(tiny(options)).rejects.toThrow('a training worker exited');
    rmSync(flag);
    expect((await train({ resume: out, workers: 1 })).finished).toBe(true);
  });

  it('writes plain MessagePack, and names a checkpoint that is damaged or too new', async () => {
    const bytes = readFileSync(join(whole, 'checkpoint.msgpack'));
    expect(unpack(bytes)).toMatchObject({ formatVersion: 4, state: { weights: { dtype: 'float32' } } });
    const resumeFrom = (content: Buffer) => {
      const resume = scratch();
      writeFileSync(join(resume, 'checkpoint.msgpack'), content);
      return train({ resume });
    };
    const edited = (at: number) => Buffer.from(bytes).fill(bytes[at] + 1, at, at + 1);
    await expect(resumeFrom(bytes.subarray(0, 5000))).rejects.toThrow('checkpoint.msgpack is damaged');
    await expect(resumeFrom(edited(5000))).rejects.toThrow('does not match its checksum');
    await expect(resumeFrom(edited(bytes.indexOf('formatVersion') + 13))).rejects.toThrow(
      'has format version 5',
    );
    await expect(train({ resume: scratch() })).rejects.toThrow('there is no run to resume');
  });
});
