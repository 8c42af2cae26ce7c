import type { EventEmitter } from 'node:events';
import { Piscina } from 'piscina';
import type { Gauge } from 'prom-client';
import { packageFile } from '../../io/package-files.js';
import { SEARCH_SECONDS } from '../http/limits.js';
import { Problem } from '../http/problem.js';
import type { Entry } from './roster.js';
import { type ResultOf, runTask, type Task } from './tasks.js';

const IDLE_MS = 60_000;

/** Threads for searches and analyses, behind a bounded queue. Idle ones end, and never hold the process open. */
export class SearchPool {
  private threads?: Piscina;
  private pending = 0;
  private closed = false;

  constructor(
    private readonly workers: number,
    private readonly queue: number,
    private readonly gauge: Gauge,
  ) {}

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

  /** Runs `task` with the entry's agent. The work stops at the time limit, or when `client` closes. */
  async run<Given extends Task>(entry: Entry, task: Given, client: EventEmitter): Promise<ResultOf<Given>> {
    const { spec } = entry;
    if (!spec) return runTask(entry.agent, task) as ResultOf<Given>;
    if (this.closed) throw new Problem('unavailable', 'the server is shutting down');
    if (this.pending >= this.workers + this.queue) {
      throw new Problem(
        'overloaded',
        `the queue of searches is full, with ${this.pending} running or waiting`,
      );
    }
    const stopper = new AbortController();
    const stop = (): void => stopper.abort();
    const timer = setTimeout(stop, 1000 * SEARCH_SECONDS);
    client.once('close', stop);
    this.gauge.set(++this.pending);
    try {
      this.threads ??= this.start();
      return (await this.threads.run({ spec, task }, { signal: stopper.signal })) as ResultOf<Given>;
    } catch (error) {
      if (!stopper.signal.aborted) throw error;
      throw new Problem('overloaded', `the search did not finish within ${SEARCH_SECONDS} seconds`);
    } finally {
      this.gauge.set(--this.pending);
      clearTimeout(timer);
      client.off('close', stop);
    }
  }

  /** Lets the tasks that it has finish, and ends the threads. */
  async close(): Promise<void> {
    if (this.closed) return;
    this.closed = true;
    await (this.pending > 0 ? this.threads?.close() : this.threads?.destroy());
  }
}
