import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { type Job, WaitingError, Worker } from 'bullmq';
import type { Redis } from 'ioredis';
import * as z from 'zod';
import { arenaSchema } from '../../arena/arena.js';
import { validate } from '../../input/validate.js';
import { CONFIG_FILE } from '../../training/run/folder.js';
import { finishRun, EVALUATION_FILE } from '../evaluation.js';
import { type Address, connect, parseAddress, problemOf, QUEUE_NAME } from './connection.js';
import { readJob, unpackOpponents, unpackRun } from './job.js';
import { modelFiles, packFiles, packProgress, withScratch } from './file-bundle.js';

interface WorkOptions {
  /** A `redis://` or `rediss://` URL. */
  queue: string;
  /** Threads for each run. Default: one for each core. */
  workers?: number;
  /** Seconds of silence after which a job goes to another worker, and between saves to the queue. Default 30. */
  lease?: number;
  /** Hands the present job back, with its progress, and ends the work. */
  signal: AbortSignal;
  log: (line: string) => void;
}

const optionsSchema = z.object({
  workers: arenaSchema.shape.workers,
  lease: z.number().min(1).max(3600).default(30),
});

type Settings = z.output<typeof optionsSchema> & Pick<WorkOptions, 'signal' | 'log'>;

/** A job that has outlived this many workers is probably what kills them. */
const MAX_STALLS = 5;
const CLOSE_MS = 15_000;

/** Carries out one job in `scratch`. */
async function runJob(
  job: Job<unknown>,
  scratch: string,
  { workers, lease, signal, log }: Settings,
): Promise<void> {
  const data = readJob(job.data);
  const folder = join(scratch, 'run');
  const against = await unpackOpponents(data, scratch);
  const { steps } = await unpackRun(data.run, folder);
  log(`Started ${job.name} at step ${steps}.`);

  const send = async (moreFiles: readonly string[] = []): Promise<void> => {
    const run = [...(await packProgress(folder)), ...(await packFiles(folder, moreFiles))];
    // BullMQ lets anyone change a job's data, even a worker that has lost the job to another.
    if (!(await job.extendLock(job.token ?? '', 1000 * lease)))
      throw new Error(
        `this worker was silent for over ${lease} s and lost the job: give it a longer --lease`,
      );
    await job.updateData({ ...data, run });
  };
  const broken = new AbortController();
  let sending: Promise<void> | undefined;
  const timer = setInterval(() => {
    sending ??= send()
      .catch((error: unknown) => broken.abort(error))
      .finally(() => (sending = undefined));
  }, 1000 * lease);
  const stop = AbortSignal.any([signal, broken.signal]);
  const controls = { against, workers, saveEvery: Math.min(15, lease / 2), signal: stop };
  const evalResult = await finishRun(folder, data.evaluation, controls).finally(() => {
    clearInterval(timer);
    return sending;
  });
  broken.signal.throwIfAborted();
  if (evalResult) return send([...(await modelFiles(folder)), CONFIG_FILE, EVALUATION_FILE]);

  await send();
  await job.moveToWait(job.token);
  log(`Handed ${job.name} back.`);
  throw new WaitingError();
}

/** Logs how jobs end and what goes wrong. A problem recurs every second while it lasts, and is told once for each job. */
function logEvents(worker: Worker<unknown>, redis: Redis, address: Address, log: WorkOptions['log']): void {
  const told = new Set<string>();
  let wasCutOff = false;
  worker.on('active', () => told.clear());
  worker.on('completed', (job) => log(`Finished ${job.name}.`));
  worker.on('failed', (job, error) => log(`Failed ${job?.name ?? 'a job'}: ${problemOf(error, address)}`));
  worker.on('error', (error) => {
    const problem = problemOf(error, address);
    if (!told.has(problem)) log(`Trouble with ${address.shown}: ${problem}`);
    told.add(problem);
    wasCutOff ||= redis.status !== 'ready';
  });
  redis.on('ready', () => {
    // A refused write also leads to a new connection, and that is no news.
    if (!wasCutOff) return;
    wasCutOff = false;
    told.clear();
    log(`Connected to ${address.shown} again.`);
  });
}

/** Carries out the jobs of any sweep on the queue, one at a time, until the signal. */
export async function work({ queue, signal, log, ...options }: WorkOptions): Promise<void> {
  const settings = { ...validate(optionsSchema, options, 'options'), signal, log };
  const address = parseAddress(queue);
  const { connection: redis, skipVersionCheck } = await connect(address);
  const worker = new Worker<unknown>(
    QUEUE_NAME,
    (job) => withScratch((scratch) => runJob(job, scratch, settings)),
    {
      connection: redis,
      skipVersionCheck,
      lockDuration: 1000 * settings.lease,
      stalledInterval: Math.ceil((1000 * settings.lease) / 6),
      maxStalledCount: MAX_STALLS,
    },
  );
  logEvents(worker, redis, address, log);
  // BullMQ never recovers from a connection that breaks while it is being set up, and would idle for good.
  await worker.waitUntilReady().catch((error: unknown) => {
    void worker.close(true).catch(() => undefined);
    redis.disconnect();
    throw new Error(`cannot use Redis at ${address.shown}: ${problemOf(error, address)}`);
  });
  log(`Waiting for jobs from ${address.shown}.`);

  if (!signal.aborted) await once(signal, 'abort');
  // Without Redis there is nobody to hand the job to, and closing would wait for good.
  const giveUp = async (): Promise<never> => {
    do await setTimeout(CLOSE_MS, undefined, { ref: false });
    while (redis.status === 'ready');
    throw new Error(`stopped without reaching ${address.shown}`);
  };
  const isCutOff = redis.status !== 'ready';
  if (isCutOff) log('Stopping without Redis. A run in progress continues later from where it was last sent.');
  await Promise.race([worker.close(isCutOff), giveUp()]).finally(() => redis.disconnect());
}
