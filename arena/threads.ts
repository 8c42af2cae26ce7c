import type { Piscina } from 'piscina';
import { NetworkPolicy } from '../agents/network.js';
import { packageFile } from '../env/package-files.js';
import type { Model } from '../models/model.js';
import type { Entrants } from './entrants.js';
import type { Outcome, Stretch } from './stretch.js';

/** What a thread needs to play exactly as an entrant does on the caller's. */
export interface PortableAgent {
  readonly name: string;
  readonly checksum?: string;
  /** The weights travel too, since a training run may replace its folder at any moment. */
  readonly model?: Model;
}

/** A thread has its next stretch at hand, because the caller's thread is playing too and answers late. */
const STRETCHES_PER_THREAD = 2;

function portable(entrants: Entrants, place: number): PortableAgent | undefined {
  if (!entrants.isPortable(place)) return undefined;
  const policy = entrants.policies[place];
  const model = policy instanceof NetworkPolicy ? policy.model : undefined;
  return { name: entrants.names[place], checksum: policy?.checksum, model };
}

/** Worker threads that play stretches. */
export class Threads {
  /** Settles once a thread can play. */
  readonly started: Promise<void>;
  private room = 0;

  private constructor(private readonly pool: Piscina<Stretch | undefined, Outcome | undefined>) {
    this.started = pool.run(undefined).then(() => {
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

  /** Gives nothing if the thread found other weights under an entrant's name. That place then stays empty. */
  async play(stretch: Stretch): Promise<Outcome | undefined> {
    this.room--;
    const outcome = await this.pool.run(stretch);
    if (outcome) this.room++;
    return outcome;
  }

  close(): Promise<void> {
    return this.pool.destroy();
  }
}
