import type { ServerResponse } from 'node:http';
import { Piscina } from 'piscina';
import type { Gauge } from 'prom-client';
import { packageFile } from '../../io/package-files.js';
import { Problem } from '../http/problem.js';
import type { Settings } from '../options.js';
import type { ServedAgent } from './registry.js';
import { type ResultOf, runTask, type Task, type TaskOutcome } from './worker.js';

/** How long a search or an analysis may take, its wait for a thread included. */
export const SEARCH_SECONDS = 30;

/** Threads for searches and analyses, behind a bounded queue. They never hold the process open. */
export class SearchPool {
  private threads?: Piscina;
  private pending = 0;
  private closed?: Promise<void>;

  constructor(
    private readonly settings: Pick<Settings, 'workers' | 'queue' | 'timeout'>,
    private readonly gauge: Gauge,
  ) {}

  private start(): Piscina {
    const threads = new Piscina({
      filename: packageFile('dist', 'serve', 'api', 'worker.js'),
      // The thread of an aborted task is replaced only up to the minimum.
      minThreads: this.settings.workers,
      maxThreads: this.settings.workers,
      stricterFIFO: true,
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
    const { workers, queue, timeout } = this.settings;
    if (served.policy && !spec) return runTask(served.agent, task) as ResultOf<Given>;
    if (this.closed) throw new Problem('unavailable', 'the server is shutting down');
    if (this.pending >= workers + queue) {
      throw new Problem(
        'overloaded',
        `the queue of searches is full, with ${this.pending} running or waiting`,
      );
    }
    if (client.closed) throw new Problem('unavailable', 'the client left before its search began');
    const stopper = new AbortController();
    const { signal } = stopper;
    const stop = (): void => stopper.abort();
    const timer = setTimeout(stop, 1000 * SEARCH_SECONDS);
    client.once('close', stop);
    this.gauge.set(++this.pending);
    try {
      this.threads ??= this.start();
      const outcome = (await this.threads.run({ spec, task, timeout }, { signal })) as TaskOutcome;
      if ('result' in outcome) return outcome.result as ResultOf<Given>;
      throw new Problem(outcome.code, outcome.message, { cause: outcome.cause });
    } catch (error) {
      if (!signal.aborted) throw error;
      throw new Problem('overloaded', `the search did not finish within ${SEARCH_SECONDS} seconds`);
    } finally {
      this.gauge.set(--this.pending);
      clearTimeout(timer);
      client.off('close', stop);
    }
  }

  /** Lets the tasks that it has finish, and ends the threads. */
  close(): Promise<void> {
    return (this.closed ??= this.threads?.close() ?? Promise.resolve());
  }
}
