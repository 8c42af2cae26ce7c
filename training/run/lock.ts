import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { codeOf, InputError } from '../../input/errors.js';
import { unwritable } from '../../io/atomic-file.js';

export const LOCK_FILE = 'lock';

/** A lock that has not been renewed for this long is abandoned, whoever holds it. */
const SILENCE_MS = 120_000;
const RENEW_MS = 10_000;

/** Windows refuses to delete a file while a scanner has it open, and Node tries again only if `recursive`. */
const PATIENTLY = { force: true, recursive: true, maxRetries: 8 };

/** The process id, host and token, and in earlier releases one line more. Empty, if its process died writing it. */
const LOCK_TEXT = /^(\d+\n.+\n[\da-f-]{36}\n(.*\n)?)?$/;

/** The texts of the locks that this process holds. */
const held = new Set<string>();

function isRunning(pid: number): boolean {
  try {
    // On Linux, a killed process that nobody has waited for still answers.
    return process.kill(pid, 0) && !/\) Z /.test(read(`/proc/${pid}/stat`));
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

function read(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** Who holds the lock at `path`, if anyone living does. */
function liveHolder(path: string): string | undefined {
  const text = read(path);
  const [pid, host] = text.split('\n');
  const isFresh = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) <= SILENCE_MS;
  // In a container, a restarted process gets the id of the one that died.
  const isAlive = Number(pid) === process.pid ? held.has(text) : isRunning(Number(pid));
  if (!host || !isFresh) return undefined;
  if (host !== hostname())
    return `process ${pid} on ${host} (if it has died, its lock lapses within two minutes)`;
  return isAlive ? `process ${pid}` : undefined;
}

/**
 * Keeps a second process out of a folder. proper-lockfile would patch `process` and `fs`, and make the next process
 * wait out a timeout after `kill -9`, where this sees at once that the holder is dead.
 */
export class FolderLock {
  private readonly path: string;
  private readonly renewal: NodeJS.Timeout;
  private readonly text = `${process.pid}\n${hostname()}\n${randomUUID()}\n`;

  constructor(readonly folder: string) {
    this.path = join(folder, LOCK_FILE);
    while (!this.create()) {
      if (!LOCK_TEXT.test(read(this.path)) || statSync(this.path, { throwIfNoEntry: false })?.isDirectory()) {
        throw new InputError(`${this.path} is in the way: it is not a lock of this program`);
      }
      const holder = liveHolder(this.path);
      if (holder) throw new InputError(`${folder} is in use by ${holder}`);
      rmSync(this.path, PATIENTLY);
    }
    held.add(this.text);
    // A lock that has been lost fails its holder's next write, which can report it.
    this.renewal = setInterval(() => this.isHeld() && this.renew(), RENEW_MS).unref();
  }

  /** Gives the folder for one write. It throws if the lock has been lost, as after a suspend. */
  renew(): string {
    if (!this.isHeld()) throw new Error(`${this.folder} was removed, or another process took it over`);
    utimesSync(this.path, new Date(), new Date());
    return this.folder;
  }

  release(): void {
    clearInterval(this.renewal);
    held.delete(this.text);
    if (this.isHeld()) rmSync(this.path, PATIENTLY);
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
