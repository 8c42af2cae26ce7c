import { Worker } from 'node:worker_threads';
import { type Action, actionOf } from '../../env/action.js';
import { AgentError, type AsyncAgent, readAnswer } from '../../env/agent.js';
import type { Position } from '../../env/position.js';
import { InputError, messageOf } from '../../input/errors.js';
import { packageFile } from '../../io/package-files.js';
import { cannotLoad } from './module.js';
import { DEFAULT_TIMEOUT, type OutsideOptions, timedOut } from './outside.js';

export interface BotSetup {
  readonly path: string;
  readonly seed: number;
  /** The position that the bot is on, and since when. In shared memory, as a bot in a loop sends no message. */
  readonly progress: { readonly index: Int32Array; readonly startedAt: BigInt64Array };
}

export type BotReply = { answers: unknown[] } | { thrown: string };

/** Gives a message two seconds to cross between the threads, which do not count as the bot's time. */
export function pauseClock(startedAt: BigInt64Array): void {
  Atomics.store(startedAt, 0, process.hrtime.bigint() + 2_000_000_000n);
}

/** A user's bot in a worker thread, which is stopped if a move takes too long. It answers one batch at a time. */
export class ModuleThread implements AsyncAgent {
  private readonly worker: Worker;
  private readonly progress = {
    index: new Int32Array(new SharedArrayBuffer(4)),
    startedAt: new BigInt64Array(new SharedArrayBuffer(8)),
  };
  /** Why the thread is gone. */
  private ending?: { problem: string };
  private settle?: (reply: BotReply | { problem: string }) => void;

  private constructor(
    readonly name: string,
    private readonly options: OutsideOptions,
  ) {
    this.worker = new Worker(packageFile('dist', 'agents', 'external', 'module-worker.js'), {
      workerData: { path: name, seed: options.seed, progress: this.progress } satisfies BotSetup,
      execArgv: [],
      stdout: true,
    });
    // Standard output is for results alone.
    this.worker.stdout.on('data', (chunk: Buffer) => process.stderr.write(chunk));
    this.worker.on('message', (reply: BotReply) => this.settle?.(reply));
    this.worker.on('error', (error) => this.end(`threw: ${messageOf(error)}`));
    this.worker.on('exit', (code) => this.end(`exited with code ${code}`));
  }

  static async start(path: string, options: OutsideOptions): Promise<ModuleThread> {
    const thread = new ModuleThread(path, options);
    const reply = await thread.nextReply(Math.max(options.timeout, DEFAULT_TIMEOUT));
    if ('answers' in reply) return thread;
    await thread.close();
    throw 'thrown' in reply ? new InputError(reply.thrown) : cannotLoad(path, `it ${reply.problem}`);
  }

  async actBatch(positions: readonly Position[]): Promise<Action[]> {
    const replied = this.nextReply(this.options.timeout);
    // JSON crosses threads faster than a structured clone of so many small arrays.
    this.worker.postMessage(JSON.stringify(positions));
    const reply = await replied;
    if ('answers' in reply)
      return positions.map((position, at) => actionOf(readAnswer(this.name, reply.answers[at], position)));
    const problem = 'thrown' in reply ? `threw: ${reply.thrown}` : reply.problem;
    throw new AgentError(this.name, problem, positions[Atomics.load(this.progress.index, 0)]);
  }

  async close(): Promise<void> {
    await this.worker.terminate();
  }

  private end(problem: string): void {
    this.ending ??= { problem };
    this.settle?.(this.ending);
  }

  /** Waits for as long as no single move has taken `timeout` seconds. */
  private nextReply(timeout: number): Promise<BotReply | { problem: string }> {
    const { index, startedAt } = this.progress;
    Atomics.store(index, 0, 0);
    pauseClock(startedAt);
    return new Promise((resolve) => {
      let timer: NodeJS.Timeout | undefined;
      this.settle = (reply) => {
        clearTimeout(timer);
        resolve(reply);
      };
      const watch = (): void => {
        const leftMs = 1000 * timeout - Number(process.hrtime.bigint() - Atomics.load(startedAt, 0)) / 1e6;
        if (this.ending || leftMs <= 0) this.end(timedOut(timeout));
        else timer = setTimeout(watch, Math.min(leftMs, 1000 * timeout));
      };
      watch();
    });
  }
}
