import { setTimeout } from 'node:timers/promises';
import { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { initialState } from '../../state.js';
import { readGrade } from '../exam.js';
import type { Ledger } from '../ledger.js';
import { digestOf, type PlannedRun } from '../plan.js';
import { groupBy } from '../ranking.js';
import type { Address } from './address.js';
import { connect, problemOf, QUEUE_NAME } from './connection.js';
import { checkPortable, checkReturned, type JobData, packJob, packOpponents, receiveRun } from './job.js';

const POLL_MS = 100;
const PATIENCE_MS = 20_000;
/** For the results of a sweep that is never started again to fetch them. */
const KEEP = { age: 30 * 24 * 60 * 60 };

/** The sweep's end of the queue: it adds a job for each run, and fetches the runs as workers finish them. */
export class Dispatcher {
  private readonly queue: Queue<JobData>;

  private constructor(
    private readonly address: Address,
    private readonly redis: Redis,
    private readonly models: JobData['models'],
  ) {
    // An error that matters also fails the command that met it.
    this.queue = new Queue<JobData>(QUEUE_NAME, { connection: redis }).on('error', () => undefined);
  }

  /** Checks that every run can travel, and connects. */
  static async open(address: Address, runs: readonly PlannedRun[]): Promise<Dispatcher> {
    for (const [{ config }] of groupBy(runs, ({ variant }) => variant))
      checkPortable(await initialState(config));
    // Every run of a sweep meets the same opponents.
    const models = await packOpponents(runs[0].exam);
    return new Dispatcher(address, await connect(address, PATIENCE_MS), models);
  }

  /** Has the unfinished runs carried out. After the signal, it takes back the jobs that no worker holds. */
  async carryOut(sweep: string, ledger: Ledger, signal?: AbortSignal): Promise<void> {
    // The same run always gets the same id, so a sweep that is started again finds its jobs and adds none twice.
    const idOf = ({ name, config, exam, checksums }: PlannedRun): string =>
      `run-${digestOf([sweep, name, config, exam, checksums]).slice(0, 32)}`;
    const ids = new Map(ledger.unfinished.map((run) => [run, idOf(run)]));
    const open = (): [PlannedRun, string][] =>
      ledger.unfinished.map((run) => [run, ids.get(run) ?? idOf(run)]);
    try {
      // Asking, unlike listening for events, also notices the jobs that a restarted Redis has lost.
      while (ledger.unfinished.length > 0 && !signal?.aborted) {
        const live = new Set(await this.queue.getRanges(['waiting', 'active'], 0, -1));
        for (const [run, id] of open())
          if (!live.has(id) && !signal?.aborted) await this.advance(run, id, ledger);
        if (ledger.unfinished.length > 0) await setTimeout(POLL_MS);
      }
      for (const [run, id] of open().reverse()) await this.fetch(run, id, ledger);
    } catch (error) {
      throw new Error(
        `the queue at ${this.address.shown} failed: ${problemOf(error, this.address)}. Start the sweep again to continue it.`,
      );
    }
  }

  async close(): Promise<void> {
    this.redis.disconnect();
    await this.queue.close();
  }

  private async advance(run: PlannedRun, id: string, ledger: Ledger): Promise<void> {
    const state = await this.queue.getJobState(id);
    if (state === 'completed' || state === 'failed') await this.fetch(run, id, ledger);
    if (state !== 'unknown') return;
    let data: JobData | undefined;
    await ledger.attempt(run, async (folder) => {
      data = await packJob(folder, run.exam, this.models);
    });
    if (data) await this.queue.add(run.name, data, { jobId: id, removeOnComplete: KEEP, removeOnFail: KEEP });
  }

  /** Saves what a job holds and removes it, unless a worker has it. What could not be saved stays in the queue. */
  private async fetch(run: PlannedRun, id: string, ledger: Ledger): Promise<void> {
    const state = await this.queue.getJobState(id);
    const job = await this.queue.getJob(id);
    if (!job) return;
    let isSpent = true;
    await ledger.attempt(run, async (folder) => {
      const returned = await checkReturned(job.data, run);
      isSpent = false;
      await receiveRun(returned, folder);
      isSpent = true;
      if (state === 'failed') throw new Error(job.failedReason);
      const grade = await readGrade(folder, run.exam);
      if (!grade && state === 'completed') throw new Error('the worker returned no evaluation of the run');
      return grade;
    });
    if (isSpent) await this.queue.remove(id);
  }
}
