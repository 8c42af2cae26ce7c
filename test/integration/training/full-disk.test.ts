import { readdirSync } from 'node:fs';
import { Writable } from 'node:stream';
import { expect, it, vi } from 'vitest';
import { openModel } from '../../../models/files/load.js';
import { train } from '../../../training/train.js';
import { scratch } from '../../cli.js';
import { learningOf, TINY } from '../../training/tiny.js';

/** Once `full` is set, a write to a file whose path holds it gets half-way and fails. */
const disk = vi.hoisted(() => ({ full: '' }));

vi.mock('node:fs', async (original) => {
  const fs = await original<typeof import('node:fs')>();
  const createWriteStream = (path: string, options: object) => {
    if (!disk.full || !path.includes(disk.full)) return fs.createWriteStream(path, options);
    const write = (bytes: Buffer, _: unknown, done: (error: Error) => void) => {
      fs.writeFileSync(path, bytes.subarray(0, 4));
      done(Object.assign(new Error('no space left on device'), { code: 'ENOSPC' }));
    };
    return new Writable({ write });
  };
  return { ...fs, createWriteStream };
});

it.each(['checkpoint.msgpack', 'weights-', 'model.json'])(
  'loses nothing when the disk fills while writing %s',
  async (file) => {
    const settings = { ...TINY, steps: 10_000, workers: 1, saveEvery: 0 };
    const unbroken = await train({ ...settings, out: scratch() });
    const out = scratch();
    const onProgress = ({ iteration }: { iteration: number }) => (disk.full = iteration === 3 ? file : '');
    await expect(train({ ...settings, out, onProgress })).rejects.toThrow(
      /cannot write .*: the disk is full/,
    );
    disk.full = '';

    expect((await openModel(out)).metadata.steps).toBe(learningOf(unbroken.folder)[1].steps);
    expect(readdirSync(out).filter((name) => name.endsWith('.partial'))).toEqual([]);
    await train({ resume: out, workers: 1 });
    expect((await openModel(out)).weights).toEqual((await openModel(unbroken.folder)).weights);
    expect(learningOf(out)).toEqual(learningOf(unbroken.folder));
  },
);
