import type { Piscina } from 'piscina';
import { modelIn } from '../agents/model-policy.js';
import { packageFile } from '../env/package-files.js';
import type { Model } from '../models/model.js';
import type { Entrants } from './entrants.js';
import type { Outcome, Stretch } from './stretch.js';

/** What a thread needs to play exactly as an entrant does on the caller's. */
export interface PortableAgent {
  readonly name: string;
  /** The weights travel too, since a training run may replace its folder at any moment. */
  readonly model?: Model;
}

/** A thread has its next stretch at hand, because the caller's thread is playing too and answers late. */
const STRETCHES_PER_THREAD = 2;

function portable(entrants: Entrants, place: number): PortableAgent | undefined {
  if (!entrants.isPortable(place)) return undefined;
  return { name: entrants.names[place], model: modelIn(entrants.policies[place]) };
}

/** Worker threads that play stretches. */
export class Threads {
  /** Settles once every thread can play. */
  readonly started: Promise<void>;
  private room = 0;

  private constructor(private readonly pool: Piscina<Stretch | undefined, Outcome | undefined>) {
    this.started = Promise.all(pool.threads.map(() => pool.run(undefined))).then(() => {
      this.room += pool.maxThreads * STRETCHES_PER_THREAD;
    });
  }

  static async start(count: number, entrants: Entrants): Promise<Threads> {
    const { Piscina } = await import('piscina');
    return new Threads(
      new Piscina({
        filename: packageFile('dist', 'arena', 'worker.js'),
        workerData: entrants.names.map((_, place) => portable(entrants, place)),
        minThreads: count,
        maxThreads: count,
        concurrentTasksPerWorker: STRETCHES_PER_THREAD,
        // Some of the caller's flags, such as --input-type, would keep a thread from starting.
        execArgv: [],
      }),
    );
  }

  get hasRoom(): boolean {
    return this.room > 0;
  }

  async play(stretch: Stretch): Promise<Outcome> {
    this.room--;
    const outcome = await this.pool.run(stretch);
    this.room++;
    return outcome as Outcome;
  }

  async close(): Promise<void> {
    // Node 20 can abort the whole process if a thread is stopped while it loads its modules.
    await Promise.allSettled([this.started]);
    await this.pool.destroy();
  }
}
