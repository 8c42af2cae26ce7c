import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import fs from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';
import { dirname, join } from 'node:path';
import timers from 'node:timers/promises';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { remove, replaceFile } from '../../io/atomic-file.js';
import { scratch } from '../cli.js';

/** The codes with which the next renames and deletions fail. */
const refusals: string[] = [];

beforeAll(() => {
  for (const name of ['rename', 'rm'] as const) {
    const call = fs[name] as (...args: unknown[]) => Promise<void>;
    vi.spyOn(fs, name).mockImplementation(async (...args: unknown[]) => {
      const code = refusals.shift();
      if (code) throw Object.assign(new Error(code), { code });
      return call(...args);
    });
  }
  vi.spyOn(timers, 'setTimeout').mockResolvedValue(undefined);
  syncBuiltinESMExports();
  return () => {
    vi.restoreAllMocks();
    syncBuiltinESMExports();
  };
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

it('deleting a folder waits out a file in it that is busy', async () => {
  const folder = scratch();
  writeFileSync(join(folder, 'file'), 'old');
  refusals.push('EBUSY', 'ENOTEMPTY');
  await remove(folder);
  expect(existsSync(folder)).toBe(false);
});
