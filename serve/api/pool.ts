import type { ServerResponse } from 'node:http';
import { Piscina } from 'piscina';
import type { Gauge } from 'prom-client';
import { packageFile } from '../../io/package-files.js';
import { Problem } from '../http/problem.js';
import type { ServedAgent } from './registry.js';
import { type ResultOf, runTask, type Task, type TaskOutcome } from './worker.js';

/** How long a search or an analysis may take, its wait for a thread included. */
export const SEARCH_SECONDS = 30;
const IDLE_MS = 60_000;

/** Lets a number of callers in at a time, in the order of their arrival. */
class Semaphore {
  private readonly waiting = new Set<() => void>();

  constructor(private free: number) {}

  /** Runs `work` in its turn, unless `signal` aborts first. */
  async run<Result>(work: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
    if (this.free > 0) this.free--;
    else await this.wait(signal);
    try {
      return await work();
    } finally {
      const [next] = this.waiting;
      if (this.waiting.delete(next)) next();
      else this.free++;
    }
  }

  private wait(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      this.waiting.add(resolve);
      signal.addEventListener('abort', () => {
        if (this.waiting.delete(resolve)) reject(new Error('stopped while waiting'));
      });
    });
  }
}

/** Threads for searches and analyses, behind a bounded queue. Idle ones end, and never hold the process open. */
export class SearchPool {
  private threads?: Piscina;
  /**
   * Tasks wait here and not in piscina, which serves its queue out of order, and does not replace the thread of an
   * aborted task until another task is given to it.
   */
  private readonly turns: Semaphore;
  private readonly pending = new Set<Promise<unknown>>();
  private closed = false;

  constructor(
    private readonly workers: number,
    private readonly queue: number,
    private readonly timeout: number,
    private readonly gauge: Gauge,
  ) {
    this.turns = new Semaphore(workers);
  }

  private start(): Piscina {
    const threads = new Piscina({
      filename: packageFile('dist', 'serve', 'api', 'worker.js'),
      minThreads: 0,
      maxThreads: this.workers,
      idleTimeout: IDLE_MS,
      recordTiming: false,
      // By default each thread would keep some 50 MB for short-lived objects.
      resourceLimits: { maxYoungGenerationSizeMb: 12 },
      // Some of the host's flags, such as --input-type, stop a thread from starting.
      execArgv: [],
      // Plain moves come first when cores are short. Elsewhere this would lower the whole process.
      niceIncrement: process.platform === 'linux' ? 5 : 0,
    });
    // A thread that dies at work fails its task. One that dies idle is replaced, and must not end the process.
    threads.on('error', () => {});
    return threads;
  }

  /** Runs `task` with the given agent. The work stops at the time limit, or when `client` closes. */
  async run<Given extends Task>(
    served: ServedAgent,
    task: Given,
    client: ServerResponse,
  ): Promise<ResultOf<Given>> {
    const { spec } = served;
    if (served.policy && !spec) return runTask(served.agent, task) as ResultOf<Given>;
    if (this.closed) throw new Problem('unavailable', 'the server is shutting down');
    if (this.pending.size >= this.workers + this.queue) {
      throw new Problem(
        'overloaded',
        `the queue of searches is full, with ${this.pending.size} running or waiting`,
      );
    }
    if (client.closed) throw new Problem('unavailable', 'the client left before its search began');
    const stopper = new AbortController();
    const { signal } = stopper;
    const stop = (): void => stopper.abort();
    const timer = setTimeout(stop, 1000 * SEARCH_SECONDS);
    client.once('close', stop);
    const running = this.turns.run(
      () => (this.threads ??= this.start()).run({ spec, task, timeout: this.timeout }, { signal }),
      signal,
    );
    this.gauge.set(this.pending.add(running).size);
    try {
      const outcome = (await running) as TaskOutcome;
      if ('result' in outcome) return outcome.result as ResultOf<Given>;
      throw new Problem(outcome.code, outcome.message, { cause: outcome.cause });
    } catch (error) {
      if (!signal.aborted) throw error;
      throw new Problem('overloaded', `the search did not finish within ${SEARCH_SECONDS} seconds`);
    } finally {
      this.pending.delete(running);
      this.gauge.set(this.pending.size);
      clearTimeout(timer);
      client.off('close', stop);
    }
  }

  /** Lets the tasks that it has finish, and ends the threads. */
  async close(): Promise<void> {
    this.closed = true;
    await Promise.allSettled(this.pending);
    await this.threads?.destroy();
  }
}
