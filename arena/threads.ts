import type { Piscina } from 'piscina';
import type { BuiltInSpec } from '../agents/spec.js';
import { packageFile } from '../io/package-files.js';
import type { DealRange, RangeResult } from './deal-range.js';

/** A thread has its next range at hand, because the caller's thread is playing too and answers late. */
const RANGES_PER_THREAD = 2;

/** Worker threads that play ranges. */
export class Threads {
  /** Settles once every thread can play. */
  readonly started: Promise<void>;
  private room = 0;

  private constructor(private readonly pool: Piscina<DealRange | undefined, RangeResult | undefined>) {
    this.started = Promise.all(pool.threads.map(() => pool.run(undefined))).then(() => {
      this.room += pool.maxThreads * RANGES_PER_THREAD;
    });
  }

  static async start(count: number, specs: readonly (BuiltInSpec | undefined)[]): Promise<Threads> {
    const { Piscina } = await import('piscina');
    return new Threads(
      new Piscina({
        filename: packageFile('dist', 'arena', 'worker.js'),
        workerData: specs,
        minThreads: count,
        maxThreads: count,
        concurrentTasksPerWorker: RANGES_PER_THREAD,
        // Some of the caller's flags, such as --input-type, would keep a thread from starting.
        execArgv: [],
      }),
    );
  }

  get hasRoom(): boolean {
    return this.room > 0;
  }

  async play(range: DealRange): Promise<RangeResult> {
    this.room--;
    const result = await this.pool.run(range);
    this.room++;
    return result as RangeResult;
  }

  async close(): Promise<void> {
    // Node 20 can abort the whole process if a thread is stopped while it loads its modules.
    await Promise.allSettled([this.started]);
    await this.pool.destroy();
  }
}
