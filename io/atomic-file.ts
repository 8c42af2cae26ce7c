import { createReadStream, createWriteStream, fsync } from 'node:fs';
import { type FileHandle, mkdir, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { codeOf, InputError, messageOf } from '../input/errors.js';

export const TEMPORARY_SUFFIX = '.partial';

const PATH_MISTAKES: Record<string, string> = {
  EISDIR: 'it is a folder',
  ENOENT: 'its folder does not exist',
  ENOTDIR: 'its folder does not exist',
};

export function unwritable(path: string, cause: unknown): Error {
  const mistake = PATH_MISTAKES[codeOf(cause) ?? ''];
  if (mistake) return new InputError(`cannot write ${path}: ${mistake}`, { cause });
  const problem = codeOf(cause) === 'ENOSPC' ? 'the disk is full' : messageOf(cause);
  return new Error(`cannot write ${path}: ${problem}`, { cause });
}

/** Whether the folder had to be made. */
export async function makeFolder(folder: string): Promise<boolean> {
  try {
    return (await mkdir(folder, { recursive: true })) !== undefined;
  } catch (error) {
    const isFile = codeOf(error) === 'EEXIST' || codeOf(error) === 'ENOTDIR';
    throw new InputError(
      `cannot make the folder ${folder}: ${isFile ? 'a file is in the way' : messageOf(error)}`,
    );
  }
}

/** What Windows answers while a reader, an indexer or a virus scanner has the file open, or one in the folder. */
const BUSY_CODES = new Set(['EPERM', 'EACCES', 'EBUSY', 'ENOTEMPTY']);
/** About 2.5 seconds in all. */
const RETRY_MS = [10, 20, 40, 80, 160, 320, 640, 1280];

/** Tries `change` again for a moment if it is refused. Shared and mounted Windows drives do that on any system. */
async function patiently(change: () => Promise<void>): Promise<void> {
  for (const pause of RETRY_MS) {
    try {
      return await change();
    } catch (error) {
      if (!BUSY_CODES.has(codeOf(error) ?? '')) throw error;
    }
    await setTimeout(pause);
  }
  return change();
}

/** Renames a file or a folder. */
export function move(from: string, to: string): Promise<void> {
  return patiently(() => rename(from, to));
}

/** Deletes a file, or a folder with all that is in it, if it is there. */
export function remove(path: string): Promise<void> {
  return patiently(() => rm(path, { recursive: true, force: true }));
}

/** Waits until an open file is on the disk. Under Yarn PnP, a handle's own `sync` throws. */
export function flush(file: FileHandle): Promise<void> {
  return promisify(fsync)(file.fd);
}

/**
 * Replaces a file so that a reader, or a crash at any moment, finds either the old one or the new one, whole.
 * The libraries for this take over the host's signals, which would end a run before its last save.
 */
export async function replaceFile(
  path: string,
  data: string | Uint8Array | AsyncIterable<Uint8Array>,
): Promise<void> {
  const temporary = `${path}.${process.pid}${TEMPORARY_SUFFIX}`;
  try {
    // Under Yarn PnP, `writeFile` takes no iterable.
    const chunks = data instanceof Uint8Array ? [data] : data;
    await pipeline(Readable.from(chunks), createWriteStream(temporary, { flush: true }));
    await move(temporary, path);
  } catch (error) {
    await remove(temporary).catch(() => undefined);
    throw unwritable(path, error);
  }
}

export function replaceJson(path: string, value: unknown): Promise<void> {
  return replaceFile(path, `${JSON.stringify(value, null, 2)}\n`);
}

/** The file that `name` was to replace, if it is a temporary one. */
export function targetOf(name: string): string | undefined {
  return /^(.+)\.\d+\.partial$/s.exec(name)?.[1];
}

/** Removes what a process left in `folder` when it was killed while replacing `file`, or by default any file. */
export async function removeLeftovers(folder: string, file?: string): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    const target = targetOf(name);
    if (target && target === (file ?? target)) await remove(join(folder, name));
  }
}

/** Enough of a file to tell what it is. */
const HEAD_BYTES = 4 * 1024 * 1024;

/**
 * The rule of every writer that is not told to overwrite: it replaces only an earlier output of its own `kind`.
 * `isOwn` tells that from the start of the file, and may throw in place of a no.
 */
export async function checkReplaceable(
  path: string,
  kind: string,
  isOwn: (head: Buffer) => boolean,
): Promise<void> {
  try {
    if (isOwn(await buffer(createReadStream(path, { end: HEAD_BYTES })))) return;
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '')) return;
    if (codeOf(error) === 'EISDIR') throw unwritable(path, error);
  }
  throw new InputError(
    `${path} exists, and is not ${kind}: choose another name, or ask to overwrite it (--overwrite)`,
  );
}
