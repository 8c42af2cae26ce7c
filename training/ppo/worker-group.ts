import { Worker } from 'node:worker_threads';
import { messageOf } from '../../input/errors.js';
import { packageFile } from '../../io/package-files.js';
import { FLOAT } from '../../models/kernels.js';
import type { TrainerState } from '../state.js';
import { STATISTICS } from './loss.js';
import { type Assignment, carryOut, type Request, Shards } from './shards.js';

function sharedFloats(length: number): Float32Array {
  return new Float32Array(new SharedArrayBuffer(length * FLOAT));
}

/** A worker thread that keeps its shards between requests, which a pool of interchangeable workers could not. */
class Thread {
  /** Settles once the thread has loaded, or failed to. */
  readonly started: Promise<unknown>;
  private readonly worker: Worker;
  private waiting?: { resolve: (reply: unknown[]) => void; reject: (error: Error) => void };
  private failure?: Error;

  constructor(assignment: Assignment) {
    // The caller's own flags, such as --input-type, are not meant for this file.
    this.worker = new Worker(packageFile('dist', 'training', 'ppo', 'worker.js'), {
      workerData: assignment,
      execArgv: [],
    });
    this.worker.on('message', (reply: unknown[]) => this.waiting?.resolve(reply));
    this.worker.on('error', (error) => this.fail(messageOf(error)));
    this.worker.on('exit', (code) => this.fail(`it exited with code ${code}`));
    this.started = this.nextReply();
  }

  ask(request: Request): Promise<unknown[]> {
    if (this.failure) return Promise.reject(this.failure);
    this.worker.postMessage(request);
    return this.nextReply();
  }

  async stop(): Promise<void> {
    await this.worker.terminate();
  }

  private nextReply(): Promise<unknown[]> {
    return new Promise((resolve, reject) => (this.waiting = { resolve, reject }));
  }

  private fail(cause: string): void {
    this.failure ??= new Error(`a training worker crashed: ${cause}`);
    this.waiting?.reject(this.failure);
  }
}

/** All the shards of a run, spread over the calling thread and `workers` − 1 more. */
export class WorkerGroup {
  private constructor(
    /** The weights that the next request will use. */
    readonly weights: Float32Array,
    /** By shard: the gradient of the last minibatch, followed by its statistics. */
    readonly results: readonly Float32Array[],
    private readonly own: Shards,
    private readonly threads: readonly Thread[],
  ) {}

  static async start(state: TrainerState, workers: number): Promise<WorkerGroup> {
    const { shards } = state.config.ppo;
    const count = Math.min(workers, shards);
    const weights = sharedFloats(state.weights.length);
    weights.set(state.weights);
    const results = Array.from({ length: shards }, () => sharedFloats(weights.length + STATISTICS.length));
    const edge = (thread: number): number => Math.floor((thread * shards) / count);
    const assign = (thread: number): Assignment => ({
      state,
      first: edge(thread),
      end: edge(thread + 1),
      weights,
      results,
    });
    const threads = Array.from({ length: count - 1 }, (_, index) => new Thread(assign(index + 1)));
    const own = Shards.create(assign(0));
    const starts = [own, ...threads.map(({ started }) => started)];
    try {
      await Promise.all(starts);
      return new WorkerGroup(weights, results, await own, threads);
    } catch (error) {
      // Node 20 can abort the whole process if a thread is stopped while it loads its modules.
      await Promise.allSettled(starts);
      await Promise.all(threads.map((thread) => thread.stop()));
      throw error;
    }
  }

  /** Calls a method of `Shards` on every thread, and joins the replies in the order of the shards. */
  async all<Method extends keyof Shards>(
    method: Method,
    ...args: Parameters<Shards[Method]>
  ): Promise<ReturnType<Shards[Method]>> {
    const request: Request = { method, args };
    const others = this.threads.map((thread) => thread.ask(request));
    const own = new Promise<unknown[]>((resolve) => resolve(carryOut(this.own, request)));
    return (await Promise.all([own, ...others])).flat() as ReturnType<Shards[Method]>;
  }

  async stop(): Promise<void> {
    await Promise.all(this.threads.map((thread) => thread.stop()));
  }
}
