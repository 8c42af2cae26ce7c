import { setImmediate } from 'node:timers/promises';
import {
  type DealRange,
  emptyResult,
  playDeals,
  playDealsInBatches,
  type RangeResult,
} from './deal-range.js';
import type { Entrants } from './entrants.js';
import type { Match, Tally } from './match.js';
import type { GameRecord } from './records/format.js';
import { Threads } from './threads.js';

/** Long enough to dwarf the cost of a message, and short enough to keep the caller's event loop alive. */
const RANGE_MS = 20;
/** The pace means little until the compiler has warmed up. */
const WARM_UP_MS = 60;
/** A thread takes some tenths of a second to load and warm up, so less work than this is done sooner without. */
const WORTH_THREADS_MS = 700;
/** A match's games side by side when an entrant takes batches. It is the most positions that a request may hold. */
const BATCH_GAMES = 1000;
/** The games side by side in all matches, which bounds their memory. */
const MAX_OPEN_GAMES = 50_000;

export interface SchedulerOptions {
  /** Threads that may play, the caller's among them. */
  readonly workers: number;
  /** Deals in each match, when all have been played. */
  readonly deals: number;
  readonly onProgress?: (gamesPlayed: number, games: number) => void;
}

/** The deals to play in each match. */
export interface Stage {
  readonly firstDeal: number;
  readonly deals: number;
  /** Is given every game, by match, then deal, then seat. */
  readonly onRecords?: (match: Match, records: readonly GameRecord[]) => Promise<void>;
}

interface Job {
  readonly range: DealRange;
  result?: RangeResult;
  done?: Promise<void>;
}

/**
 * Plays matches on the caller's thread, and calls in more threads once the pace shows that they will pay.
 * The clock decides only who plays a deal, never how it goes, and results are gathered in the order of the deals.
 */
export class Scheduler {
  private threads?: Threads;
  private failure?: { error: unknown };
  private busyMs = 0;
  private gamesPlayed = 0;
  /** By the end of the present stage, and by the end of the last. */
  private stageGames = 0;
  private allGames = 0;

  constructor(
    private readonly entrants: Entrants,
    private readonly options: SchedulerOptions,
  ) {}

  /** Plays a stage of the matches, and gives each with its tally, in order. */
  async *play(matches: readonly Match[], stage: Stage): AsyncGenerator<[Match, Tally]> {
    const { players } = matches[0].rules;
    this.stageGames += matches.length * stage.deals * players;
    this.allGames = matches.length * this.options.deals * players;
    const batched = matches.filter(({ agent, opponents }) =>
      [agent, ...opponents].some((place) => this.entrants.batched.has(place)),
    );
    let finished: RangeResult[] = [];
    for (const match of matches) {
      if (match === batched[0]) finished = await this.playSideBySide(batched, stage);
      const result = finished[batched.indexOf(match)] as RangeResult | undefined;
      if (result?.records.length) await stage.onRecords?.(match, result.records.splice(0));
      yield [match, result ?? (await this.playInTurn(match, stage))];
    }
  }

  async close(): Promise<void> {
    await this.threads?.close();
  }

  /** The first match's records go out as they come. The others' must wait for their turn, in the results. */
  private async playSideBySide(matches: readonly Match[], stage: Stage): Promise<RangeResult[]> {
    const { players } = matches[0].rules;
    const size = Math.floor(Math.min(BATCH_GAMES, MAX_OPEN_GAMES / matches.length) / players);
    const totals = matches.map(() => emptyResult(stage));
    for (let dealt = 0; dealt < stage.deals; dealt += size) {
      const deals = Math.min(size, stage.deals - dealt);
      const games = matches.length * deals * players;
      const ranges = matches.map((match) => this.rangeOf(match, stage, dealt, deals));
      const results = await playDealsInBatches(ranges, this.entrants, (part) =>
        this.report(Math.floor(part * games)),
      );
      results.forEach(({ shares, scoreSum, records }, index) => {
        totals[index].shares.set(shares, dealt);
        totals[index].scoreSum += scoreSum;
        totals[index].records.push(...records);
      });
      await stage.onRecords?.(matches[0], totals[0].records.splice(0));
      this.gamesPlayed += games;
      this.report();
    }
    return totals;
  }

  private async playInTurn(match: Match, stage: Stage): Promise<Tally> {
    const { entrants } = this;
    const { players } = match.rules;
    const portable = [match.agent, ...match.opponents].every((place) => entrants.specs[place]);
    const tally = emptyResult(stage);
    const queue: Job[] = [];
    let size = 1;
    let dealt = 0;

    const next = (): Job => {
      const left = stage.deals - dealt;
      // The last ranges shrink, so that all threads finish together.
      const most = portable && this.threads ? Math.ceil(left / (2 * this.options.workers)) : left;
      const job = { range: this.rangeOf(match, stage, dealt, Math.min(size, most)) };
      dealt += job.range.deals;
      queue.push(job);
      return job;
    };

    while (dealt < stage.deals || queue.length > 0) {
      while (portable && this.threads?.hasRoom && dealt < stage.deals) {
        const job = next();
        job.done = this.watch(this.threads.play(job.range).then((result) => void (job.result = result)));
      }
      if (dealt === stage.deals) {
        await queue[0].done;
      } else {
        const job = next();
        const start = performance.now();
        job.result = playDeals(job.range, entrants.agents);
        const elapsed = performance.now() - start;
        const dealMs = elapsed / job.range.deals;
        this.busyMs += elapsed;
        size = Math.min(4 * size, Math.ceil(RANGE_MS / dealMs));
        if (portable) await this.considerThreads(dealMs / players);
        await setImmediate();
      }
      if (this.failure) throw this.failure.error;
      for (; queue[0]?.result; queue.shift()) {
        const { range, result } = queue[0];
        tally.shares.set(result.shares, range.firstDeal - stage.firstDeal);
        tally.scoreSum += result.scoreSum;
        await stage.onRecords?.(match, result.records);
        this.gamesPlayed += range.deals * players;
        this.report();
      }
    }
    return tally;
  }

  private rangeOf(match: Match, stage: Stage, dealt: number, deals: number): DealRange {
    return {
      match,
      firstDeal: stage.firstDeal + dealt,
      deals,
      names: stage.onRecords && this.entrants.names,
    };
  }

  private report(partlyPlayed = 0): void {
    this.options.onProgress?.(this.gamesPlayed + partlyPlayed, this.allGames);
  }

  private async considerThreads(gameMs: number): Promise<void> {
    const { workers } = this.options;
    // If more stages may follow, expect them to take as long as those so far.
    const laterMs = this.stageGames < this.allGames ? this.busyMs : 0;
    const remainingMs = gameMs * (this.stageGames - this.gamesPlayed) + laterMs;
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
}
