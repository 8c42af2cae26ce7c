import { setImmediate } from 'node:timers/promises';
import type { Piscina } from 'piscina';
import { type Agent, AgentError, PolicyAgent } from '../env/agent.js';
import { packageFile } from '../io/package-files.js';
import { type DealRange, playDeals, type RangeResult } from './deal-range.js';
import type { Entrants } from './entrants.js';
import { addSums, emptyTally, gamesInDeal, type Match, type Tally } from './match.js';
import { type OnProgress, Progress } from './progress.js';
import type { GameRecord } from './records/format.js';
import { MAX_BATCH, playSideBySide, type Venue } from './side-by-side.js';
import { meanOf } from './statistics.js';
import type { RangeOutcome } from './worker.js';

/** The work in a range: enough to dwarf the cost of a message, and little enough to keep the event loop alive. */
const RANGE_MS = 20;
/** A thread takes some tenths of a second to load and warm up, so less work than this is done sooner without. */
const WORTH_THREADS_MS = 1000;
/** The games side by side in all matches, which bounds their memory. */
const MAX_OPEN_GAMES = 50_000;

/** About as many choices as a seat has in a game. */
const MOVES = 40;

/** Roughly what an agent's moves in one game take. It decides only who plays a deal, never how the deal goes. */
function gameMs(agent: Agent | undefined): number {
  return agent instanceof PolicyAgent ? (MOVES * agent.policy.microseconds) / 1000 : RANGE_MS;
}

function placesOf({ agent, opponents }: Match): number[] {
  return [agent, ...opponents];
}

interface SchedulerOptions {
  /** The most threads that play. */
  readonly workers: number;
  /** Deals in each match, when all have been played. */
  readonly deals: number;
  readonly onProgress?: OnProgress;
}

/** The deals to play in each match. */
export interface Stage {
  readonly firstDeal: number;
  readonly deals: number;
  /** Is given every game as it ends. Those of one match come by deal, by seat and then by game. */
  readonly onRecords?: (match: number, records: readonly GameRecord[]) => Promise<void>;
  /** Whether to time the agents that are not asynchronous too. */
  readonly timed?: boolean;
  /** Is told of an agent's failure. If it returns true, that agent's matches are dropped and the others go on. */
  readonly onFailure?: (error: AgentError) => boolean;
}

/** A range has no result if its agent has failed. */
type Played = [DealRange, RangeResult?];

function resultOf(outcome: RangeOutcome): RangeResult {
  if ('problem' in outcome) throw new AgentError(outcome.agent, outcome.problem, outcome.position);
  return outcome;
}

/** Plays matches in fixed ranges of deals: on a pool of threads when that pays, and else on the caller's. */
export class Scheduler implements Venue {
  readonly progress: Progress;
  readonly workers: number;
  private pool?: Piscina<DealRange | undefined, RangeOutcome>;
  /** The work so far that threads could have shared. */
  private portableMs = 0;
  private stage: Stage = { firstDeal: 0, deals: 0 };
  /** The place of each match in the stage. */
  private numbers = new Map<Match, number>();
  private readonly dropped = new Set<number>();

  constructor(
    readonly entrants: Entrants,
    private readonly options: SchedulerOptions,
  ) {
    this.progress = new Progress(entrants.names, options.onProgress);
    this.workers = options.workers;
  }

  /** Plays a stage of the matches, and gives what `keep` makes of each one's tally, unless it was dropped. */
  async play<Kept>(
    matches: readonly Match[],
    stage: Stage,
    keep: (tally: Tally, match: number) => Kept,
  ): Promise<Kept[]> {
    if (matches.length === 0) return [];
    const { progress } = this;
    this.stage = stage;
    this.numbers = new Map(matches.map((match, number) => [match, number]));
    progress.games = matches.length * this.options.deals * gamesInDeal(matches[0]);
    progress.report();
    const isBatched = (match: Match): boolean =>
      placesOf(match).some((place) => this.entrants.batched.has(place));
    const [batched, direct] = [matches.filter(isBatched), matches.filter((match) => !isBatched(match))];
    const tallies = new Map<Match, Tally>();
    const kept: Kept[] = [];
    for (const played of [this.sideBySide(batched), this.inTurn(direct)]) {
      for await (const [{ match, firstDeal, deals }, result] of played) {
        const number = this.numbers.get(match) ?? 0;
        if (result && this.isLive(match)) {
          const tally = tallies.get(match) ?? emptyTally(match, stage.deals);
          tallies.set(match, tally);
          tally.shares.set(result.shares, firstDeal - stage.firstDeal);
          addSums(tally, result);
          if (result.clock) progress.add(match.agent, result.clock);
          await stage.onRecords?.(number, result.records);
          if (firstDeal + deals === stage.firstDeal + stage.deals) {
            kept[number] = keep(tally, number);
            tallies.delete(match);
          }
        }
        progress.gamesPlayed += deals * gamesInDeal(match);
        if (!isBatched(match)) progress.report();
      }
    }
    return kept;
  }

  excuse(error: unknown): void {
    if (!(error instanceof AgentError && this.stage.onFailure?.(error))) throw error;
    const place = this.entrants.names.indexOf(error.agent);
    this.dropped.add(place);
    this.progress.forget(place);
  }

  isLive({ agent }: Match): boolean {
    return !this.dropped.has(agent);
  }

  async close(): Promise<void> {
    await this.pool?.destroy();
  }

  /** Up to `size` deals, after the first `dealt` of the stage. */
  private rangeOf(match: Match, dealt: number, size: number): DealRange {
    const { firstDeal, deals, onRecords, timed } = this.stage;
    const firstSeries = (this.numbers.get(match) ?? 0) * deals * match.rules.players;
    const recording = onRecords && { names: this.entrants.names, firstSeries };
    return { match, firstDeal: firstDeal + dealt, deals: Math.min(size, deals - dealt), recording, timed };
  }

  private async *sideBySide(matches: readonly Match[]): AsyncGenerator<Played> {
    if (matches.length === 0) return;
    const { players } = matches[0].rules;
    const size = Math.max(1, Math.floor(Math.min(MAX_BATCH, MAX_OPEN_GAMES / matches.length) / players));
    for (let dealt = 0; dealt < this.stage.deals; dealt += size) {
      const ranges = matches.map((match) => this.rangeOf(match, dealt, size));
      const results = await playSideBySide(ranges, this);
      yield* ranges.map((range, index): Played => [range, results[index]]);
      this.progress.report();
    }
  }

  private async *inTurn(matches: readonly Match[]): AsyncGenerator<Played> {
    const { agents, specs } = this.entrants;
    const { stage } = this;
    const isPortable = (match: Match): boolean => placesOf(match).every((place) => specs[place]);
    const dealMs = (match: Match): number =>
      gamesInDeal(match) *
      match.rules.players *
      meanOf(placesOf(match).map((place) => gameMs(agents[place])));
    for (const match of matches.filter(isPortable)) this.portableMs += stage.deals * dealMs(match);
    if (this.portableMs > WORTH_THREADS_MS && this.workers > 1) this.pool ??= await this.startPool();

    const waiting: Promise<Played>[] = [];
    for (const match of matches) {
      const pool = isPortable(match) ? this.pool : undefined;
      const size = Math.ceil(RANGE_MS / dealMs(match));
      for (let dealt = 0; dealt < stage.deals; dealt += size) {
        waiting.push(this.playRange(this.rangeOf(match, dealt, size), pool));
        // A failure is thrown when its turn comes, and those behind it are of no interest.
        waiting.at(-1)?.catch(() => undefined);
        yield* waiting.splice(0, waiting.length - (pool ? 4 * pool.maxThreads : 0));
      }
    }
    yield* waiting;
  }

  private async playRange(range: DealRange, pool: Scheduler['pool']): Promise<Played> {
    try {
      if (!this.isLive(range.match)) return [range];
      if (pool) return [range, resultOf(await pool.run(range))];
      return [range, await setImmediate(playDeals(range, this.entrants.agents))];
    } catch (error) {
      this.excuse(error);
      return [range];
    }
  }

  private async startPool(): Promise<NonNullable<Scheduler['pool']>> {
    const { Piscina } = await import('piscina');
    const pool = new Piscina<DealRange | undefined, RangeOutcome>({
      filename: packageFile('dist', 'arena', 'worker.js'),
      workerData: this.entrants.specs,
      minThreads: this.workers,
      maxThreads: this.workers,
      stricterFIFO: true,
      // Some of the caller's flags, such as --input-type, would keep a thread from starting.
      execArgv: [],
    });
    // Node 20 can abort the whole process if a thread is stopped while it loads its modules.
    await Promise.allSettled(pool.threads.map(() => pool.run(undefined)));
    return pool;
  }
}
