import { setTimeout } from 'node:timers/promises';
import { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { initialState } from '../../training/initial-state.js';
import { readEvalResult } from '../evaluation.js';
import type { RunTracker } from '../run-tracker.js';
import { digestOf, type PlannedRun } from '../plan.js';
import { groupBy } from '../ranking.js';
import {
  type Address,
  checkWritable,
  connect,
  type Connection,
  problemOf,
  QUEUE_NAME,
} from './connection.js';
import { checkPortable, checkReturned, type JobData, packJob, packOpponents, receiveRun } from './job.js';

const POLL_MS = 100;
const TIMEOUT_MS = 20_000;
/** For the results of a sweep that is never started again to fetch them. */
const KEEP = { age: 30 * 24 * 60 * 60 };

/** The sweep's end of the queue: it adds a job for each run, and fetches the runs as workers finish them. */
export class Dispatcher {
  private readonly queue: Queue<JobData>;
  private readonly redis: Redis;
  /** What has gone wrong in this round of polling. It says more than the command that then times out. */
  private trouble?: Error;

  private constructor(
    private readonly address: Address,
    connection: Connection,
    private readonly models: JobData['models'],
  ) {
    this.redis = connection.connection;
    this.queue = new Queue<JobData>(QUEUE_NAME, connection).on('error', (error) => {
      this.trouble = error;
    });
  }

  /** Checks that every run can travel, and connects. */
  static async open(address: Address, runs: readonly PlannedRun[]): Promise<Dispatcher> {
    for (const [{ config }] of groupBy(runs, ({ variant }) => variant))
      checkPortable(await initialState(config));
    // Every run of a sweep meets the same opponents.
    const models = await packOpponents(runs[0].evalSpec);
    return new Dispatcher(address, await connect(address, TIMEOUT_MS), models);
  }

  /** Has the unfinished runs carried out. After the signal, it takes back the jobs that no worker holds. */
  async carryOut(sweep: string, tracker: RunTracker, signal?: AbortSignal): Promise<void> {
    // The same run always gets the same id, so a sweep that is started again finds its jobs and adds none twice.
    const idOf = ({ name, config, evalSpec, checksums }: PlannedRun): string =>
      `run-${digestOf([sweep, name, config, evalSpec, checksums]).slice(0, 32)}`;
    const ids = new Map(tracker.unfinished.map((run) => [run, idOf(run)]));
    const open = (): [PlannedRun, string][] =>
      tracker.unfinished.map((run) => [run, ids.get(run) ?? idOf(run)]);
    try {
      // Asking, unlike listening for events, also notices the jobs that a restarted Redis has lost.
      while (tracker.unfinished.length > 0 && !signal?.aborted) {
        // Reading alone would never notice a failover, and would go on asking a server that no worker writes to.
        await checkWritable(this.redis);
        this.trouble = undefined;
        const live = new Set(await this.queue.getRanges(['waiting', 'active'], 0, -1));
        for (const [run, id] of open())
          if (!live.has(id) && !signal?.aborted) await this.advance(run, id, tracker);
        if (tracker.unfinished.length > 0) await setTimeout(POLL_MS);
      }
      for (const [run, id] of open().reverse()) await this.fetch(run, id, tracker);
    } catch (error) {
      throw new Error(
        `the queue at ${this.address.shown} failed: ${problemOf(this.trouble ?? error, this.address)}. Start the sweep again to continue it.`,
      );
    }
  }

  async close(): Promise<void> {
    this.redis.disconnect();
    await this.queue.close();
  }

  private async advance(run: PlannedRun, id: string, tracker: RunTracker): Promise<void> {
    const state = await this.queue.getJobState(id);
    if (state === 'completed' || state === 'failed') await this.fetch(run, id, tracker);
    if (state !== 'unknown') return;
    let data: JobData | undefined;
    await tracker.attempt(run, async (folder) => {
      data = await packJob(folder, run.evalSpec, this.models);
    });
    if (data) await this.queue.add(run.name, data, { jobId: id, removeOnComplete: KEEP, removeOnFail: KEEP });
  }

  /** Saves what a job holds and removes it, unless a worker has it. What could not be saved stays in the queue. */
  private async fetch(run: PlannedRun, id: string, tracker: RunTracker): Promise<void> {
    const state = await this.queue.getJobState(id);
    const job = await this.queue.getJob(id);
    if (!job) return;
    let isRemovable = true;
    await tracker.attempt(run, async (folder) => {
      const returned = await checkReturned(job.data, run);
      isRemovable = false;
      await receiveRun(returned, folder);
      isRemovable = true;
      if (state === 'failed') throw new Error(job.failedReason);
      const evalResult = await readEvalResult(folder, run.evalSpec);
      if (!evalResult && state === 'completed')
        throw new Error('the worker returned no evaluation of the run');
      return evalResult;
    });
    if (isRemovable) await this.queue.remove(id);
  }
}
