import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { codeOf, InputError } from '../../input/errors.js';
import { unwritable } from '../../io/atomic-file.js';

export const LOCK_FILE = 'lock';

/** Where its holder cannot be told for certain, a lock that has not been renewed for this long is abandoned. */
const SILENCE_MS = 120_000;

const RENEW_MS = 10_000;

/** The process id, host, token and, if known, birth. Empty, if its process died between making and writing it. */
const LOCK_TEXT = /^(\d+\n.+\n[\da-f-]{36}\n(.*\n)?)?$/;

/** The texts of the locks that this process holds. */
const held = new Set<string>();

function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
  // On Linux, a killed process that nobody has waited for still answers.
  return !/\) Z /.test(read(`/proc/${pid}/stat`));
}

function read(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** What tells a process from a later one with its id: the boot and the tick in which it began. Empty but on Linux. */
function birthOf(pid: number): string {
  const tick = read(`/proc/${pid}/stat`).split(') ').at(-1)?.split(' ')[19];
  return tick ? `${read('/proc/sys/kernel/random/boot_id').trim()} ${tick}` : '';
}

/** Who holds the lock at `path`, if anyone living does. */
function liveHolder(path: string): string | undefined {
  const text = read(path);
  const [id, host, , birth] = text.split('\n');
  const pid = Number(id);
  const isFresh = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) <= SILENCE_MS;
  if (!host) return undefined;
  if (host !== hostname())
    return isFresh
      ? `process ${pid} on ${host} (if it has died, its lock lapses within two minutes)`
      : undefined;
  // In a container, a restarted process gets the id of the one that died.
  if (pid === process.pid) return held.has(text) ? `process ${pid}` : undefined;
  // A process that is suspended, or busy, renews nothing and still holds its lock.
  const found = birthOf(pid);
  return isRunning(pid) && (birth && found ? birth === found : isFresh) ? `process ${pid}` : undefined;
}

/**
 * Keeps a second process out of a folder. Lock libraries make the next process wait out a timeout after
 * `kill -9`; this one sees at once that the holder is dead.
 */
export class FolderLock {
  private readonly path: string;
  private readonly renewal: NodeJS.Timeout;
  private readonly text = `${process.pid}\n${hostname()}\n${randomUUID()}\n${birthOf(process.pid)}\n`;

  constructor(private readonly folder: string) {
    this.path = join(folder, LOCK_FILE);
    while (!this.create()) {
      if (!LOCK_TEXT.test(read(this.path)) || statSync(this.path, { throwIfNoEntry: false })?.isDirectory()) {
        throw new InputError(`${this.path} is in the way: it is not a lock of this program`);
      }
      const holder = liveHolder(this.path);
      if (holder) throw new InputError(`${folder} is in use by ${holder}`);
      rmSync(this.path, { force: true });
    }
    held.add(this.text);
    // A lock that has been lost fails its holder's next write, which can report it.
    this.renewal = setInterval(() => this.isHeld() && this.renew(), RENEW_MS).unref();
  }

  /** Call before each write. Should two processes ever both take a lock over, this stops the one that lost it. */
  renew(): void {
    if (!this.isHeld()) throw new Error(`${this.folder} was removed, or another process took it over`);
    utimesSync(this.path, new Date(), new Date());
  }

  release(): void {
    clearInterval(this.renewal);
    held.delete(this.text);
    if (this.isHeld()) rmSync(this.path, { force: true });
  }

  private isHeld(): boolean {
    return read(this.path) === this.text;
  }

  private create(): boolean {
    try {
      writeFileSync(this.path, this.text, { flag: 'wx' });
      return true;
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return false;
      throw unwritable(this.path, error);
    }
  }
}
