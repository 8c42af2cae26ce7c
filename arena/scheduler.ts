import { setImmediate } from 'node:timers/promises';
import { type DealRange, playDeals, playDealsInBatches, type RangeResult } from './deal-range.js';
import type { Entrants } from './entrants.js';
import type { Match } from './match.js';
import type { RecordWriter } from './records/writer.js';
import { Threads } from './threads.js';

/** Long enough to dwarf the cost of a message, and short enough to keep the caller's event loop alive. */
const RANGE_MS = 20;
/** The pace means little until the compiler has warmed up. */
const WARM_UP_MS = 60;
/** A thread takes some tenths of a second to load and warm up, so less work than this is done sooner without. */
const WORTH_THREADS_MS = 700;
/** Games side by side when an entrant takes batches. It is the most positions that a request may hold. */
const BATCH_GAMES = 1000;

export interface ArenaPlan {
  readonly matches: readonly Match[];
  /** For each match. */
  readonly deals: number;
  /** Threads that may play, the caller's among them. */
  readonly workers: number;
  readonly writer?: RecordWriter;
  readonly onProgress?: (gamesPlayed: number, games: number) => void;
}

/** What the agent got from a whole match. */
export type Tally = Omit<RangeResult, 'records'>;

/**
 * Plays matches on the caller's thread, and calls in more threads once the pace shows that they will pay.
 * The clock decides only who plays a deal, never how it goes, and outcomes are gathered in the order of the deals.
 */
export class Scheduler {
  private threads?: Threads;
  private failure?: { error: unknown };
  private dealsDone = 0;
  private busyMs = 0;

  constructor(
    private readonly entrants: Entrants,
    private readonly schedule: ArenaPlan,
  ) {}

  async play(match: Match): Promise<Tally> {
    const { entrants, schedule } = this;
    const places = [match.agent, ...match.opponents];
    const batched = places.some((place) => entrants.batched.has(place));
    const portable = places.every((place) => entrants.specs[place]);
    const names = schedule.writer && entrants.names;
    const tally = { shares: new Float64Array(schedule.deals), scoreSum: 0 };
    const queue: { range: DealRange; outcome?: RangeResult; done?: Promise<unknown> }[] = [];
    let size = batched ? Math.floor(BATCH_GAMES / match.rules.players) : 1;
    let dealt = 0;

    const next = (): (typeof queue)[number] => {
      const left = schedule.deals - dealt;
      // The last ranges shrink, so that all threads finish together.
      const deals = Math.min(
        size,
        portable && this.threads ? Math.ceil(left / (2 * schedule.workers)) : left,
      );
      queue.push({ range: { match, firstDeal: dealt, deals, names } });
      dealt += deals;
      return queue[queue.length - 1];
    };

    while (dealt < schedule.deals || queue.length > 0) {
      while (portable && this.threads?.hasRoom && dealt < schedule.deals) {
        const job = next();
        job.done = this.watch(
          this.threads.play(job.range).then((outcome) => {
            job.outcome = outcome;
          }),
        );
      }
      if (dealt === schedule.deals) {
        await queue[0].done;
      } else if (batched) {
        const job = next();
        job.outcome = await playDealsInBatches(job.range, entrants.policies, entrants.batched);
      } else {
        const job = next();
        const start = performance.now();
        job.outcome = playDeals(job.range, entrants.policies);
        const elapsed = performance.now() - start;
        const dealMs = elapsed / job.range.deals;
        this.busyMs += elapsed;
        size = Math.min(4 * size, Math.ceil(RANGE_MS / dealMs));
        if (portable) await this.considerThreads(dealMs);
        await setImmediate();
      }
      if (this.failure) throw this.failure.error;
      for (; queue[0]?.outcome; queue.shift()) await this.gather(tally, queue[0].range, queue[0].outcome);
    }
    return tally;
  }

  async close(): Promise<void> {
    await this.threads?.close();
  }

  private async considerThreads(dealMs: number): Promise<void> {
    const { matches, deals, workers } = this.schedule;
    const remainingMs = dealMs * (matches.length * deals - this.dealsDone);
    if (this.threads || workers === 1 || this.busyMs < WARM_UP_MS || remainingMs < WORTH_THREADS_MS) return;
    this.threads = await Threads.start(workers - 1, this.entrants.specs);
    void this.watch(this.threads.started);
  }

  /** Keeps a thread's failure for the loop to throw. */
  private watch(work: Promise<void>): Promise<void> {
    return work.catch((error: unknown) => {
      this.failure ??= { error };
    });
  }

  private async gather(
    tally: Tally,
    { match, firstDeal, deals }: DealRange,
    outcome: RangeResult,
  ): Promise<void> {
    const { schedule } = this;
    const { players } = match.rules;
    tally.shares.set(outcome.shares, firstDeal);
    tally.scoreSum += outcome.scoreSum;
    await schedule.writer?.write(outcome.records);
    this.dealsDone += deals;
    schedule.onProgress?.(this.dealsDone * players, schedule.matches.length * schedule.deals * players);
  }
}
