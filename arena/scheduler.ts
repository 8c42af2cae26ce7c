import { setImmediate } from 'node:timers/promises';
import type { Piscina } from 'piscina';
import { type Agent, AgentError, PolicyAgent } from '../env/agent.js';
import { packageFile } from '../io/package-files.js';
import { type DealRange, playDeals, playDealsInBatches, type RangeResult } from './deal-range.js';
import type { Entrants } from './entrants.js';
import { addSums, emptyTally, gamesInDeal, type Match, type Tally } from './match.js';
import type { GameRecord } from './records/format.js';
import { meanOf } from './statistics.js';
import type { RangeOutcome } from './worker.js';

/** The work in a range: enough to dwarf the cost of a message, and little enough to keep the event loop alive. */
const RANGE_MS = 20;
/** A thread takes some tenths of a second to load and warm up, so less work than this is done sooner without. */
const WORTH_THREADS_MS = 1000;
/** A match's games side by side when an entrant takes batches. It is the most positions that a request may hold. */
const BATCH_GAMES = 1000;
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
  readonly onProgress?: (gamesPlayed: number, games: number) => void;
}

/** The deals to play in each match. */
export interface Stage {
  readonly firstDeal: number;
  readonly deals: number;
  /** Is given every game as it ends. Those of one match come by deal, by seat and then by game. */
  readonly onRecords?: (match: number, records: readonly GameRecord[]) => Promise<void>;
}

type Played = [DealRange, RangeResult];

function resultOf(outcome: RangeOutcome): RangeResult {
  if ('problem' in outcome) throw new AgentError(outcome.agent, outcome.problem, outcome.position);
  return outcome;
}

/** Plays matches in fixed ranges of deals: on a pool of threads when that pays, and else on the caller's. */
export class Scheduler {
  private pool?: Piscina<DealRange | undefined, RangeOutcome>;
  /** The work so far that threads could have shared. */
  private portableMs = 0;
  private gamesPlayed = 0;
  private allGames = 0;
  /** The place of each match in the present stage. */
  private numbers = new Map<Match, number>();

  constructor(
    private readonly entrants: Entrants,
    private readonly options: SchedulerOptions,
  ) {}

  /** Plays a stage of the matches, and gives what `keep` makes of each one's tally. */
  async play<Kept>(
    matches: readonly Match[],
    stage: Stage,
    keep: (match: Match, tally: Tally) => Kept,
  ): Promise<Kept[]> {
    this.allGames = matches.length * this.options.deals * gamesInDeal(matches[0]);
    this.numbers = new Map(matches.map((match, number) => [match, number]));
    const isBatched = (match: Match): boolean =>
      placesOf(match).some((place) => this.entrants.batched.has(place));
    const [batched, direct] = [matches.filter(isBatched), matches.filter((match) => !isBatched(match))];
    const tallies = new Map<Match, Tally>();
    const kept: Kept[] = [];
    for (const played of [this.sideBySide(batched, stage), this.inTurn(direct, stage)]) {
      for await (const [{ match, firstDeal, deals }, result] of played) {
        const tally = tallies.get(match) ?? emptyTally(match, stage.deals);
        tallies.set(match, tally);
        tally.shares.set(result.shares, firstDeal - stage.firstDeal);
        addSums(tally, result);
        await stage.onRecords?.(matches.indexOf(match), result.records);
        this.gamesPlayed += deals * gamesInDeal(match);
        if (!isBatched(match)) this.options.onProgress?.(this.gamesPlayed, this.allGames);
        if (firstDeal + deals < stage.firstDeal + stage.deals) continue;
        kept[matches.indexOf(match)] = keep(match, tally);
        tallies.delete(match);
      }
    }
    return kept;
  }

  async close(): Promise<void> {
    await this.pool?.destroy();
  }

  private recordingOf(match: Match, { deals, onRecords }: Stage): DealRange['recording'] {
    const firstSeries = (this.numbers.get(match) ?? 0) * deals * match.rules.players;
    return onRecords && { names: this.entrants.names, firstSeries };
  }

  private *rangesOf(match: Match, stage: Stage, size: number): Generator<DealRange> {
    for (let dealt = 0; dealt < stage.deals; dealt += size)
      yield {
        match,
        firstDeal: stage.firstDeal + dealt,
        deals: Math.min(size, stage.deals - dealt),
        recording: this.recordingOf(match, stage),
      };
  }

  private async *sideBySide(matches: readonly Match[], stage: Stage): AsyncGenerator<Played> {
    if (matches.length === 0) return;
    const { players } = matches[0].rules;
    const size = Math.floor(Math.min(BATCH_GAMES, MAX_OPEN_GAMES / matches.length) / players);
    for (const first of this.rangesOf(matches[0], stage, size)) {
      const ranges = matches.map((match) => ({ ...first, match, recording: this.recordingOf(match, stage) }));
      const games = matches.length * first.deals * gamesInDeal(first.match);
      const results = await playDealsInBatches(ranges, this.entrants, (part) =>
        this.options.onProgress?.(this.gamesPlayed + Math.floor(part * games), this.allGames),
      );
      yield* results.map((result, index): Played => [ranges[index], result]);
      this.options.onProgress?.(this.gamesPlayed, this.allGames);
    }
  }

  private async *inTurn(matches: readonly Match[], stage: Stage): AsyncGenerator<Played> {
    const { agents, specs } = this.entrants;
    const isPortable = (match: Match): boolean => placesOf(match).every((place) => specs[place]);
    const dealMs = (match: Match): number =>
      gamesInDeal(match) *
      match.rules.players *
      meanOf(placesOf(match).map((place) => gameMs(agents[place])));
    for (const match of matches.filter(isPortable)) this.portableMs += stage.deals * dealMs(match);
    if (this.portableMs > WORTH_THREADS_MS && this.options.workers > 1) this.pool ??= await this.startPool();

    const waiting: Promise<Played>[] = [];
    for (const match of matches) {
      const pool = isPortable(match) ? this.pool : undefined;
      for (const range of this.rangesOf(match, stage, Math.ceil(RANGE_MS / dealMs(match)))) {
        const result = pool ? pool.run(range).then(resultOf) : setImmediate(playDeals(range, agents));
        waiting.push(result.then((done): Played => [range, done]));
        // A failure is thrown when its turn comes, and those behind it are of no interest.
        waiting.at(-1)?.catch(() => undefined);
        yield* waiting.splice(0, waiting.length - (pool ? 4 * pool.maxThreads : 0));
      }
    }
    yield* waiting;
  }

  private async startPool(): Promise<NonNullable<Scheduler['pool']>> {
    const { Piscina } = await import('piscina');
    const pool = new Piscina<DealRange | undefined, RangeOutcome>({
      filename: packageFile('dist', 'arena', 'worker.js'),
      workerData: this.entrants.specs,
      minThreads: this.options.workers,
      maxThreads: this.options.workers,
      stricterFIFO: true,
      // Some of the caller's flags, such as --input-type, would keep a thread from starting.
      execArgv: [],
    });
    // Node 20 can abort the whole process if a thread is stopped while it loads its modules.
    await Promise.allSettled(pool.threads.map(() => pool.run(undefined)));
    return pool;
  }
}
