// What the threads of a run share, and how they wait for each other.
import { FLOAT } from '../../models/kernels.js';

/** One thread's place among the others. The arrays are in shared memory, and flat like the weights. */
export interface Team {
  readonly thread: number;
  readonly threads: number;
  /** By shard: the gradient of the present minibatch. */
  readonly gradients: readonly Float32Array[];
  /** The update, whose blocks the threads orthogonalize between them. */
  readonly directions: Float32Array;
  /** By shard: the mean square of the iteration's returns. */
  readonly squaredReturns: Float64Array;
  /** How many threads have come to the present meeting, and how many meetings there have been. */
  readonly barrier: Int32Array;
}

export function formTeam(threads: number, shards: number, weights: number): Team[] {
  const floats = (length: number): Float32Array => new Float32Array(new SharedArrayBuffer(length * FLOAT));
  const shared = {
    gradients: Array.from({ length: shards }, () => floats(weights)),
    directions: floats(weights),
    squaredReturns: new Float64Array(new SharedArrayBuffer(shards * Float64Array.BYTES_PER_ELEMENT)),
    barrier: new Int32Array(new SharedArrayBuffer(2 * Int32Array.BYTES_PER_ELEMENT)),
  };
  return Array.from({ length: threads }, (_, thread) => ({ thread, threads, ...shared }));
}

/** The stretch of `items` that falls to this thread. */
export function shareOf<Item>(items: readonly Item[], { thread, threads }: Team): Item[] {
  const edge = (index: number): number => Math.floor((index * items.length) / threads);
  return items.slice(edge(thread), edge(thread + 1));
}

const [ARRIVED, MEETINGS] = [0, 1];

/** Waking a thread takes longer than most waits, so a thread looks out this long before it sleeps. */
const SPIN_MS = 0.3;

/** Returns once every thread has called it. */
export function meet({ threads, barrier }: Team): void {
  const meeting = Atomics.load(barrier, MEETINGS);
  if (Atomics.add(barrier, ARRIVED, 1) === threads - 1) {
    Atomics.store(barrier, ARRIVED, 0);
    Atomics.add(barrier, MEETINGS, 1);
    Atomics.notify(barrier, MEETINGS);
  }
  const bedtime = performance.now() + SPIN_MS;
  while (Atomics.load(barrier, MEETINGS) === meeting)
    if (performance.now() > bedtime) Atomics.wait(barrier, MEETINGS, meeting);
}
