import { open, rename, rm } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { codeOf, messageOf } from '../input/errors.js';

export const TEMPORARY_SUFFIX = '.partial';

export function unwritable(path: string, cause: unknown): Error {
  const problem = codeOf(cause) === 'ENOSPC' ? 'the disk is full' : messageOf(cause);
  return new Error(`cannot write ${path}: ${problem}`, { cause });
}

/** What Windows answers while a reader, an indexer or a virus scanner has the file open. */
const BUSY_CODES = new Set(['EPERM', 'EACCES', 'EBUSY']);
/** About 2.5 seconds in all. */
const RETRY_MS = [10, 20, 40, 80, 160, 320, 640, 1280];

/** `rename`, tried again for a moment if it is refused. Shared and mounted Windows drives do that on any system. */
async function renamePatiently(from: string, to: string): Promise<void> {
  for (const pause of RETRY_MS) {
    try {
      return await rename(from, to);
    } catch (error) {
      if (!BUSY_CODES.has(codeOf(error) ?? '')) throw error;
    }
    await setTimeout(pause);
  }
  return rename(from, to);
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
    await renamePatiently(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => undefined);
    throw unwritable(path, error);
  }
}
