import { existsSync, readFileSync, writeSync } from 'node:fs';
import type { Socket } from 'node:net';
import { delimiter, resolve as resolvePath } from 'node:path';
import { execa, type Options, type ResultPromise } from 'execa';
import { quote } from '../../input/errors.js';
import { withoutSecrets } from '../../io/secrets.js';
import { CommandError, timedOut } from './outside.js';

/** How to start a process. */
interface Launch {
  readonly command: readonly string[];
  readonly env?: Record<string, string>;
  readonly cwd?: string;
  /** It reads descriptor 3 and writes to 4, so that its standard output can go to stderr. */
  readonly ownPipes?: boolean;
}

/** The process will answer no more. The message follows its name. */
export class ProcessFailure extends Error {}

const MAX_LINE_LENGTH = 1024 * 1024;
/** Requests go out in pieces, so that the process works on one while the next is put into words. */
const REQUESTS_PER_WRITE = 256;
/** For a process to end by itself once its input is closed. */
const GRACE_MS = 1000;
/** How `/usr/bin/env` exits if it finds no such interpreter. */
const NOT_FOUND = 127;
const WINDOWS = process.platform === 'win32';

/**
 * Starts a process out of the reach of Ctrl-C, which is the command's to act on. Elsewhere it leads a process group.
 * On Windows it has a hidden console, as long as it inherits no descriptor, and Node ends it with this process.
 */
function spawn({ command: [file, ...args], env, cwd }: Launch, stdio: unknown): ResultPromise {
  return execa(file, args, {
    stdio: stdio as Options['stdio'],
    env: { ...withoutSecrets(), ...env },
    extendEnv: false,
    cwd,
    detached: !WINDOWS,
    // execa's own would patch `process.emit`.
    cleanup: false,
    buffer: false,
    reject: false,
  });
}

/**
 * Gives a function that kills a process with all that it started, which execa does not. Outside Windows a shell does
 * so when its input closes, and so also after a SIGKILL or the end of this thread, which no handler would see.
 */
function killerOf(child: ResultPromise): () => void {
  const pid = String(child.pid);
  if (WINDOWS) {
    // The id of a process that has ended may be another's by now.
    return () => void (child.exitCode ?? spawn({ command: ['taskkill', '/pid', pid, '/t', '/f'] }, 'ignore'));
  }
  const script = 'read line; kill -s KILL -- "-$0"';
  const shell = spawn({ command: ['/bin/sh', '-c', script, pid] }, ['pipe', 'ignore', 'ignore']);
  shell.unref();
  // Some container images have no shell.
  return shell.pid ? () => shell.stdin?.end() : () => child.kill('SIGKILL');
}

/** What is wrong with a script's `#!` line, given that something was not found. The system does not say what. */
function interpreterFault({ command: [file], cwd = '.' }: Launch): string | undefined {
  const find = (name: string): string | undefined =>
    (name.includes('/') ? [''] : (process.env.PATH ?? '').split(delimiter))
      .map((folder) => resolvePath(cwd, folder, name))
      .find(existsSync);
  let head: string;
  try {
    head = readFileSync(find(file) ?? '').toString('utf8', 0, 256);
  } catch {
    return undefined;
  }
  const [line, interpreter] = /^#![ \t]*(?:\S*\/env[ \t]+(?:-S[ \t]*)?)?(\S+)[^\n]*/.exec(head) ?? [];
  if (!line) return undefined;
  if (line.endsWith('\r')) return 'its #! line ends in CRLF: save the file with LF line endings';
  return find(interpreter) ? undefined : `its #! line names ${quote(interpreter)}, which is not installed`;
}

interface Exchange {
  /** The answers that are still to come. */
  due: number;
  onLine(line: string): void;
  settle(error?: unknown): void;
}

/** A child process that answers each line with a line. Between requests it never keeps Node from exiting. */
export class LineProcess {
  private readonly input: Socket;
  private readonly output: Socket;
  private readonly kill: () => void;
  private readonly exited: Promise<unknown>;
  private unfinishedLine = '';
  private exchange?: Exchange;
  /** Why it will answer no more. */
  private problem?: string;

  private constructor(
    private readonly child: ResultPromise,
    launch: Launch,
  ) {
    const pipes = child.stdio as unknown as (Socket | null)[];
    // A pipe fails when the process has gone, and its exit tells more.
    for (const pipe of pipes) pipe?.unref().on('error', () => undefined);
    child.unref();
    this.kill = killerOf(child);
    [this.input, this.output] = pipes.slice(launch.ownPipes ? 3 : 0) as Socket[];
    this.output.setEncoding('utf8').on('data', (text: string) => this.receive(text));
    for (const pipe of [child.stdout, child.stderr])
      if (pipe !== this.output) pipe?.on('data', (bytes: Buffer) => writeSync(2, bytes));
    this.exited = new Promise((resolve) => child.once('exit', resolve)).then(this.kill);
    // Unlike `exit`, this comes after its last answers have been read.
    void child.on('close', (code, signal) => {
      const fault = code === NOT_FOUND && interpreterFault(launch);
      this.fail(
        signal ? `was ended by ${signal}` : `exited with code ${code}${fault ? `, since ${fault}` : ''}`,
      );
    });
  }

  static async start(launch: Launch): Promise<LineProcess> {
    const { command, ownPipes } = launch;
    const stderr = WINDOWS ? 'pipe' : 2;
    const stdio = ownPipes ? ['ignore', stderr, stderr, 'pipe', 'pipe'] : ['pipe', 'pipe', stderr];
    const child = spawn(launch, stdio);
    if (child.pid !== undefined) return new LineProcess(child, launch);
    const { code, originalMessage } = await child;
    if (code === 'ENOENT') {
      const fault = interpreterFault(launch);
      throw fault ? new ProcessFailure(fault) : new CommandError(`there is no program ${quote(command[0])}`);
    }
    throw new ProcessFailure(code === 'EACCES' ? `${quote(command[0])} is not executable` : originalMessage);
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
        due: count,
        onLine(line) {
          deadline = performance.now() + 1000 * timeout;
          onLine(line);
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
        if (leftMs <= 0) return this.fail(timedOut(timeout));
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
    this.child.ref();
    this.input.end();
    const timer = setTimeout(this.kill, GRACE_MS);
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
        if (!exchange?.due) return this.fail(`wrote the line ${quote(line)} when no answer was due`);
        exchange.onLine(line);
        exchange.due--;
      }
    } catch (error) {
      exchange?.settle(error);
      return this.fail('was stopped after an earlier failure');
    }
    if (this.unfinishedLine.length > MAX_LINE_LENGTH) this.fail('wrote a line longer than the limit of 1 MB');
    else if (exchange?.due === 0) exchange.settle();
  }

  private fail(problem: string): void {
    this.problem ??= problem;
    this.exchange?.settle(new ProcessFailure(problem));
    this.output.destroy();
    this.kill();
  }
}
