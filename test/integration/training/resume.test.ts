import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { evaluate } from '../../../arena/evaluate.js';
import { packageFile } from '../../../io/package-files.js';
import { readCheckpoint } from '../../../training/run/checkpoint.js';
import { FolderLock } from '../../../training/run/lock.js';
import { readMetrics } from '../../../training/run/metrics.js';
import { eventsFileIn } from '../../../training/run/tensorboard.js';
import { train } from '../../../training/train.js';
import { runCli, scratch } from '../../cli.js';
import { TINY, write } from '../../experiments/tiny.js';

describe('resuming', () => {
  const stopped = scratch();
  let iterations: number;
  beforeAll(async () => {
    await train({ ...TINY, steps: 4000, out: stopped, workers: 1 });
    iterations = (await readMetrics(stopped)).length;
  });

  async function resumeAfter(file: string, edit: (bytes: Buffer) => string | Buffer) {
    const resume = scratch();
    cpSync(stopped, resume, { recursive: true });
    writeFileSync(join(resume, file), edit(readFileSync(join(resume, file))));
    await train({ resume, steps: 6000, workers: 1 });
    return resume;
  }

  it.each([
    ['converted to CRLF', (text: string) => text.replaceAll('\n', '\r\n'), 0],
    ['saved as UTF-16', (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le'), 0],
    ['stripped of its last newline', (text: string) => text.trim(), 0],
    ['cut in its last line', (text: string) => text.slice(0, -40), 1],
    ['filled with zeros at its end', (text: string) => text.slice(0, -40).padEnd(text.length, '\0'), 1],
  ])('keeps every whole line of metrics that were %s', async (_, edit, lost) => {
    const folder = await resumeAfter('metrics.jsonl', (bytes) => edit(bytes.toString()));
    const lines = readFileSync(join(folder, 'metrics.jsonl'), 'utf8').trimEnd().split('\n');
    const all = Array.from(
      { length: (await readCheckpoint(folder)).state.iteration },
      (_, index) => index + 1,
    );
    expect(lines.map((line) => JSON.parse(line).iteration)).toEqual(all.toSpliced(iterations - 1, lost));
  });

  it('adds events after the last whole one of a file that was cut', async () => {
    const file = await eventsFileIn(stopped);
    const events = readFileSync(join(await resumeAfter(file, (bytes) => bytes.subarray(0, -9)), file));
    let [at, records] = [0, 0];
    for (; at < events.length; records++) at += 16 + events.readUInt32LE(at);
    expect(at).toBe(events.length);
    expect(records).toBeGreaterThan(iterations + 1);
  });

  it('runs a program in its own project, wherever that is, and refuses one that has changed', async () => {
    const [home, elsewhere] = [scratch(), scratch()];
    const bot = (move: string) =>
      `require('node:readline').createInterface(process.stdin).on('line', () => console.log('${move}'));`;
    write(home, 'bot.cjs', bot('take'));
    write(elsewhere, 'bot.cjs', bot('fold'));
    write(home, 'config.json', { ...TINY, league: { members: [`exec:"${process.execPath}" bot.cjs`] } });
    const train = (cwd: string, ...flags: string[]) => runCli(['train', '--workers', '1', ...flags], { cwd });
    expect(await train(home, '--config', 'config.json', '--out', 'run')).toMatchObject({ code: 0 });
    expect(await train(elsewhere, '--resume', join(home, 'run'), '--steps', '3k')).toMatchObject({ code: 0 });
    const moved = join(scratch(), 'moved');
    renameSync(home, moved);
    expect(await train(elsewhere, '--resume', join(moved, 'run'), '--steps', '4k')).toMatchObject({
      code: 0,
    });
    write(moved, 'bot.cjs', bot('pass'));
    expect((await train(moved, '--resume', 'run')).stderr).toContain(
      'is not the file that the run began with',
    );
  });

  it('names a damaged line of the metrics', async () => {
    const [first, second] = readFileSync(join(stopped, 'metrics.jsonl'), 'utf8').split('\n');
    const folder = scratch();
    write(folder, 'metrics.jsonl', `${first}\n${second},\n`);
    await expect(readMetrics(folder)).rejects.toThrow('line 2 of');
  });
});

describe('a stopped run', () => {
  it('drops an evaluation that would take long, and keeps its last save', async () => {
    const controller = new AbortController();
    const { folder, steps, finished } = await train({
      ...TINY,
      evaluation: { against: ['mcts:8'], deals: 100_000 },
      out: scratch(),
      workers: 1,
      signal: controller.signal,
      onStart: () => setTimeout(() => controller.abort()),
    });
    expect([steps, finished]).toEqual([0, false]);
    expect((await readCheckpoint(folder)).state.steps).toBe(0);
    expect(existsSync(join(folder, 'lock'))).toBe(false);
  });
});

it.each(['ppo+search', 'ppo+search:8', 'bot.js'])(
  'a run in %s gives a folder that names its model',
  async (name) => {
    const { folder } = await train({ ...TINY, out: join(scratch(), name), workers: 1 });
    const { results } = await evaluate({ agent: folder, against: ['random'], deals: 2, workers: 1 });
    expect(results[0].games).toBe(6);
  },
);

describe("a folder's lock", () => {
  const age = (folder: string) => utimesSync(join(folder, 'lock'), 0, 0);

  it('is free at once when its process has been killed', async () => {
    const folder = scratch();
    const module = pathToFileURL(packageFile('dist', 'training', 'run', 'lock.js')).href;
    const script = `new (await import(${JSON.stringify(module)})).FolderLock(${JSON.stringify(folder)});
      console.log('held');
      setTimeout(() => {}, 120_000);`;
    const child = spawn(process.execPath, ['--input-type=module', '--eval', script]);
    onTestFinished(() => void child.kill());
    await once(child.stdout, 'data');
    expect(() => new FolderLock(folder)).toThrow(`is in use by process ${child.pid}`);
    child.kill('SIGKILL');
    await once(child, 'exit');
    new FolderLock(folder).release();
  });

  it('once lost, as in a suspend, lets its run write nothing more', async () => {
    const out = scratch();
    const files = () =>
      readdirSync(out, { recursive: true, encoding: 'utf8' }).map((file) => [
        file,
        statSync(join(out, file)).mtimeMs,
      ]);
    let before;
    const onProgress = () => {
      age(out);
      const usurper = new FolderLock(out);
      onTestFinished(() => usurper.release());
      before = files();
    };
    await expect(train({ ...TINY, out, workers: 1, saveEvery: 0, onProgress })).rejects.toThrow(
      'another process took it over',
    );
    expect(files()).toEqual(before);
  });

  it.each([hostname(), 'elsewhere'])('lapses in silence (%#)', (host) => {
    const folder = scratch();
    write(folder, 'lock', `${process.ppid}\n${host}\n${crypto.randomUUID()}\n`);
    expect(() => new FolderLock(folder)).toThrow('is in use');
    age(folder);
    new FolderLock(folder).release();
    expect(existsSync(join(folder, 'lock'))).toBe(false);
  });
});
