import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { codeOf, messageOf, quote } from '../../input/errors.js';
import { timedOut } from './outside.js';

/** How to start a process. */
export interface Launch {
  readonly command: readonly string[];
  readonly env?: Record<string, string>;
  /** It reads descriptor 3 and writes to 4, so that its standard output can go to stderr. */
  readonly ownPipes?: boolean;
}

/** The process will answer no more. The message follows its name, and `index` is the request that it was on. */
export class ProcessFailure extends Error {
  constructor(
    problem: string,
    readonly index = 0,
    readonly isLate = false,
  ) {
    super(problem);
  }
}

const MAX_LINE_LENGTH = 1024 * 1024;
/** Requests go out in pieces, so that the process works on one while the next is put into words. */
const REQUESTS_PER_WRITE = 32;
/** For a process to end by itself once its input is closed. */
const GRACE_MS = 1000;
/** Windows has no process groups, and by itself ends a process's children with it. */
export const HAS_GROUPS = process.platform !== 'win32';

/** Kills a process, and the group that it leads. */
export function killGroup(pid: number): void {
  try {
    process.kill(HAS_GROUPS ? -pid : pid, 'SIGKILL');
  } catch {
    // They have all ended already.
  }
}

/**
 * Starts a shell that kills a process, and any group that it leads, when the pipe from this thread closes. No handler
 * of ours could do that after a SIGKILL, or in a thread that is terminated.
 */
export function startReaper(pid: number): ChildProcess | undefined {
  if (!HAS_GROUPS) return undefined;
  return spawn('/bin/sh', ['-c', 'read line; kill -s KILL -- "-$0" "$0"', String(pid)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  }).on('error', () => undefined);
}

interface Exchange {
  readonly count: number;
  answered: number;
  onLine(line: string, index: number): void;
  settle(error?: unknown): void;
}

/** A child process that answers each line with a line. It leads a process group, so its own children end with it. */
export class LineProcess {
  private readonly input: Writable;
  private readonly output: Readable;
  private readonly reaper?: ChildProcess;
  private readonly exited: Promise<unknown>;
  private unfinishedLine = '';
  private exchange?: Exchange;
  /** Why it will answer no more. */
  private problem?: string;
  private isKilled = false;

  private constructor(
    child: ChildProcess,
    private readonly pid: number,
    pipes: number,
  ) {
    this.reaper = startReaper(pid);
    // A write fails when the process has gone, and its exit tells more.
    this.input = (child.stdio[pipes] as Writable).on('error', () => undefined);
    this.output = (child.stdio[pipes + 1] as Readable).on('error', () => undefined);
    this.output.setEncoding('utf8').on('data', (text: string) => this.receive(text));
    this.exited = once(child, 'exit').then(() => this.kill());
    // Unlike `exit`, this comes after its last answers have been read.
    child.on('close', (code, signal) =>
      this.fail(signal ? `was ended by ${signal}` : `exited with code ${code}`),
    );
  }

  static async start({ command: [file, ...args], env, ownPipes }: Launch): Promise<LineProcess> {
    try {
      const child = spawn(file, args, {
        env: { ...process.env, ...env },
        stdio: ownPipes ? ['ignore', 2, 2, 'pipe', 'pipe'] : ['pipe', 'pipe', 2],
        detached: HAS_GROUPS,
        windowsHide: true,
      });
      if (child.pid === undefined) throw ((await once(child, 'error')) as unknown[])[0];
      return new LineProcess(child, child.pid, ownPipes ? 3 : 0);
    } catch (error) {
      if (codeOf(error) === 'ENOENT') throw new ProcessFailure(`there is no program ${quote(file)}`);
      if (codeOf(error) === 'EACCES') throw new ProcessFailure(`${quote(file)} is not executable`);
      throw new ProcessFailure(messageOf(error));
    }
  }

  /**
   * Sends `count` requests without waiting for answers, and shows `onLine` each answer in turn. One call at a time.
   * Each answer has `timeout` seconds from the one before, and the first has `headStart` more.
   */
  ask(
    count: number,
    requestAt: (index: number) => string,
    onLine: Exchange['onLine'],
    timeout: number,
    headStart = 0,
  ): Promise<void> {
    if (this.problem) return Promise.reject(new ProcessFailure(this.problem));
    return new Promise((resolve, reject) => {
      let deadline = performance.now() + 1000 * (timeout + headStart);
      let timer: NodeJS.Timeout | undefined;
      const exchange: Exchange = (this.exchange = {
        count,
        answered: 0,
        onLine(line, index) {
          deadline = performance.now() + 1000 * timeout;
          onLine(line, index);
        },
        settle: (error) => {
          clearTimeout(timer);
          this.exchange = undefined;
          if (error) reject(error);
          else resolve();
        },
      });
      const watch = (): void => {
        if (this.exchange !== exchange) return;
        const leftMs = deadline - performance.now();
        if (leftMs <= 0) return this.fail(timedOut(timeout), true);
        // `setImmediate` lets answers be read that came while this thread was busy.
        timer = setTimeout(() => setImmediate(watch), Math.min(leftMs, 1000 * timeout));
      };
      watch();
      for (let index = 0, text = ''; index < count;) {
        text += `${requestAt(index++)}\n`;
        if (index % REQUESTS_PER_WRITE !== 0 && index < count) continue;
        this.input.write(text);
        text = '';
      }
    });
  }

  /** Closes its input, and kills it if it does not then end. */
  async close(): Promise<void> {
    this.input.end();
    const timer = setTimeout(() => this.kill(), GRACE_MS);
    await this.exited;
    clearTimeout(timer);
    this.input.destroy();
    this.output.destroy();
  }

  private receive(text: string): void {
    const { exchange } = this;
    const lines = (this.unfinishedLine + text).split('\n');
    this.unfinishedLine = lines.pop() ?? '';
    try {
      for (const line of lines) {
        if (!exchange || exchange.answered === exchange.count)
          return this.fail(`wrote the line ${quote(line)} when no answer was due`);
        exchange.onLine(line, exchange.answered);
        exchange.answered++;
      }
    } catch (error) {
      exchange?.settle(error);
      return this.fail('was stopped after an earlier failure');
    }
    if (this.unfinishedLine.length > MAX_LINE_LENGTH) this.fail('wrote a line longer than the limit of 1 MB');
    else if (exchange && exchange.answered === exchange.count) exchange.settle();
  }

  private fail(problem: string, isLate = false): void {
    const { exchange } = this;
    this.problem ??= problem;
    exchange?.settle(new ProcessFailure(problem, Math.min(exchange.answered, exchange.count - 1), isLate));
    this.output.destroy();
    this.kill();
  }

  private kill(): void {
    if (this.isKilled) return;
    this.isKilled = true;
    killGroup(this.pid);
    this.reaper?.kill('SIGKILL');
  }
}
