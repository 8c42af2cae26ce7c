import { open, rename, rm } from 'node:fs/promises';
import { codeOf, messageOf } from '../input/errors.js';

export const TEMPORARY_SUFFIX = '.partial';

export function unwritable(path: string, cause: unknown): Error {
  const problem = codeOf(cause) === 'ENOSPC' ? 'the disk is full' : messageOf(cause);
  return new Error(`cannot write ${path}: ${problem}`, { cause });
}

/** Replaces a file so that a reader, or a crash at any moment, finds either the old one or the new one, whole. */
export async function replaceFile(path: string, data: string | Uint8Array): Promise<void> {
  const temporary = `${path}.${process.pid}${TEMPORARY_SUFFIX}`;
  try {
    const file = await open(temporary, 'w');
    try {
      await file.writeFile(data);
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => undefined);
    throw unwritable(path, error);
  }
}
