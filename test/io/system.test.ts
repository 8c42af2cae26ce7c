import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { replaceFile } from '../../io/atomic-file.js';
import { cpuQuota } from '../../io/cores.js';
import { scratch } from '../cli.js';

/** The codes with which the next renames fail. */
const refusals = vi.hoisted((): string[] => []);

vi.mock('node:timers/promises', () => ({ setTimeout: async () => {} }));
vi.mock('node:fs/promises', async (original) => {
  const fs = await original<typeof import('node:fs/promises')>();
  const rename = async (from: string, to: string) => {
    const code = refusals.shift();
    if (code) throw Object.assign(new Error(code), { code });
    return fs.rename(from, to);
  };
  return { ...fs, rename };
});

describe('replacing a file', () => {
  it('waits out a rename that is refused for a moment', async () => {
    const path = join(scratch(), 'file');
    refusals.push('EPERM', 'EBUSY', 'EACCES');
    await replaceFile(path, 'new');
    expect(readFileSync(path, 'utf8')).toBe('new');
  });

  it.each([[Array(9).fill('EPERM')], [['EROFS']]])(
    'gives up after %j, and leaves the old file',
    async (codes) => {
      const path = join(scratch(), 'file');
      writeFileSync(path, 'old');
      refusals.push(...codes);
      await expect(replaceFile(path, 'new')).rejects.toThrow(`cannot write ${path}: ${codes[0]}`);
      expect(readFileSync(path, 'utf8')).toBe('old');
      expect(readdirSync(dirname(path))).toEqual(['file']);
    },
  );
});

it.each([
  ['a container under version 2', '0::/', { 'cpu.max': '150000 100000\n' }, 1.5],
  ['no limit under version 2', '0::/', { 'cpu.max': 'max 100000\n' }, Infinity],
  ['a tighter parent', '0::/a/b', { 'a/cpu.max': '200000 100000', 'a/b/cpu.max': '800000 100000' }, 2],
  [
    'a container under version 1',
    '5:cpuset:/x\n4:cpu,cpuacct:/docker/1f',
    { 'cpu/cpu.cfs_quota_us': '50000\n', 'cpu/cpu.cfs_period_us': '100000\n' },
    0.5,
  ],
  [
    'no limit under version 1',
    '4:cpu:/',
    { 'cpu/cpu.cfs_quota_us': '-1', 'cpu/cpu.cfs_period_us': '100000' },
    Infinity,
  ],
  ['a system without control groups', '', {}, Infinity],
])('the CPU quota is read for %s', (_, groups, files, cores) => {
  const root = scratch();
  const contents = Object.entries(files).map(([path, text]) => [`sys/fs/cgroup/${path}`, text]);
  for (const [path, text] of [['proc/self/cgroup', `${groups}\n`], ...contents]) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  expect(cpuQuota(root)).toBe(cores);
});
