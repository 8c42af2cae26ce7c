import { setImmediate } from 'node:timers/promises';
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { messageOf } from '../../input/errors.js';
import { packageFile } from '../../io/package-files.js';
import { FLOAT } from '../../models/kernels.js';
import type { TrainerState } from '../state.js';
import { STATISTICS } from './loss.js';
import { type Assignment, carryOut, type Request, Shards, type Shared } from './shards.js';

/** Waking a thread takes longer than most gaps between requests, so a thread looks out this long before it sleeps. */
const POLL_MS = 0.5;
/** The caller's event loop gets a turn this often, so that it hears signals and runs timers. */
const TURN_MS = 50;

/** The next message, if it comes very soon. */
export function poll(port: MessagePort): { message: unknown } | undefined {
  const end = performance.now() + POLL_MS;
  let received = receiveMessageOnPort(port);
  while (!received && performance.now() < end) received = receiveMessageOnPort(port);
  return received;
}

function sharedFloats(length: number): Float32Array {
  return new Float32Array(new SharedArrayBuffer(length * FLOAT));
}

/** A worker thread that keeps its shards between requests, which a pool of interchangeable workers could not. */
class Thread {
  /** Settles once the thread has loaded, or failed to. */
  readonly started: Promise<unknown>;
  private readonly worker: Worker;
  private readonly port: MessagePort;
  private waiting?: { resolve: (reply: unknown) => void; reject: (error: Error) => void };
  private failure?: Error;

  constructor(assignment: Assignment) {
    const { port1, port2 } = new MessageChannel();
    this.port = port1;
    this.worker = new Worker(packageFile('dist', 'training', 'ppo', 'worker.js'), {
      workerData: { assignment, port: port2 },
      transferList: [port2],
      // The caller's own flags, such as --input-type, are not meant for this file.
      execArgv: [],
    });
    this.port.on('message', (reply: unknown) => this.settle(reply));
    this.worker.on('error', (error) => this.fail(messageOf(error)));
    this.worker.on('exit', (code) => this.fail(`it exited with code ${code}`));
    this.started = this.nextReply();
  }

  ask(request: Request): Promise<unknown> {
    if (this.failure) return Promise.reject(this.failure);
    this.port.postMessage(request);
    return this.nextReply();
  }

  /** Takes an awaited reply straight from the port, if it comes very soon. */
  hurry(): void {
    const received = this.waiting && poll(this.port);
    if (received) this.settle(received.message);
  }

  async stop(): Promise<void> {
    await this.worker.terminate();
  }

  private nextReply(): Promise<unknown> {
    return new Promise((resolve, reject) => (this.waiting = { resolve, reject }));
  }

  private settle(reply: unknown): void {
    this.waiting?.resolve(reply);
    this.waiting = undefined;
  }

  private fail(cause: string): void {
    this.failure ??= new Error(`a training worker crashed: ${cause}`);
    this.waiting?.reject(this.failure);
  }
}

/** All the shards of a run, spread over the calling thread and `workers` − 1 more. */
export class WorkerGroup {
  /** Cuts the present request short. */
  signal?: AbortSignal;
  private lastTurn = performance.now();

  private constructor(
    readonly shared: Shared,
    private readonly own: Shards,
    private readonly threads: readonly Thread[],
  ) {
    own.pause = () => this.pause();
  }

  static async start(state: TrainerState, workers: number): Promise<WorkerGroup> {
    const { shards } = state.config.ppo;
    const { length } = state.weights;
    const count = Math.min(workers, shards);
    const shared = {
      weights: sharedFloats(length),
      directions: sharedFloats(length),
      gradients: Array.from({ length: shards }, () => sharedFloats(length + STATISTICS.length)),
    };
    shared.weights.set(state.weights);
    const assign = (thread: number): Assignment => ({ state, thread, threads: count, shared });
    const threads = Array.from({ length: count - 1 }, (_, index) => new Thread(assign(index + 1)));
    const own = Shards.create(assign(0));
    const starts = [own, ...threads.map(({ started }) => started)];
    try {
      await Promise.all(starts);
      return new WorkerGroup(shared, await own, threads);
    } catch (error) {
      // Node 20 can abort the whole process if a thread is stopped while it loads its modules.
      await Promise.allSettled(starts);
      await Promise.allSettled([
        own.then((shards) => shards.close()),
        ...threads.map((thread) => thread.stop()),
      ]);
      throw error;
    }
  }

  /** Calls a method of `Shards` on every thread, and gives the replies in the order of the threads and so the shards. */
  async all<Method extends Request['method']>(
    method: Method,
    ...args: Parameters<Shards[Method]>
  ): Promise<Awaited<ReturnType<Shards[Method]>>[]> {
    const request: Request = { method, args };
    const others = this.threads.map((thread) => thread.ask(request));
    const own = carryOut(this.own, request).then((reply) => {
      for (const thread of this.threads) thread.hurry();
      return reply;
    });
    return (await Promise.all([own, ...others])) as Awaited<ReturnType<Shards[Method]>>[];
  }

  async stop(): Promise<void> {
    await Promise.all([this.own.close(), ...this.threads.map((thread) => thread.stop())]);
  }

  private async pause(): Promise<void> {
    if (performance.now() - this.lastTurn < TURN_MS) return;
    await setImmediate();
    this.lastTurn = performance.now();
    this.signal?.throwIfAborted();
  }
}
