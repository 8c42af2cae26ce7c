// How far the games have come, and whose moves the time goes to.
import { Policy } from '../env/agent.js';
import type { Random } from '../env/random.js';
import type { Table } from '../env/table.js';

/** `slowest` names an agent that holds the games up, if there is one. */
export type OnProgress = (gamesPlayed: number, games: number, slowest?: string) => void;

/** The time that some moves took. */
export interface Clock {
  ms: number;
  moves: number;
}

/** Reading the clock takes as long as a quick bot's move, so one in this many stands for the rest. */
const QUICK_SAMPLE = 61;
const QUICK_MICROSECONDS = 2;
/** An agent holds the games up once it has used this much time, at no less than `SLOW_MOVE_MS` a move. */
const SLOW_MS = 2000;
const SLOW_MOVE_MS = 1;
const REPORT_MS = 250;

/** Plays as another policy does, on the clock. */
class TimedPolicy extends Policy {
  override readonly batched: boolean;
  private readonly stride: number;

  constructor(
    readonly policy: Policy,
    private readonly watch: Stopwatch,
    isQuick: boolean,
  ) {
    super();
    this.batched = policy.batched;
    this.stride = isQuick ? QUICK_SAMPLE : 1;
  }

  takeChance(table: Table, random: Random): number {
    const { clock } = this.watch;
    if (++clock.moves % this.stride !== 0) return this.policy.takeChance(table, random);
    const start = performance.now();
    const chance = this.policy.takeChance(table, random);
    clock.ms += this.stride * (performance.now() - start);
    return chance;
  }

  override takeChances(tables: readonly Table[], randoms: readonly Random[]): number[] {
    const { clock } = this.watch;
    const start = performance.now();
    const chances = this.policy.takeChances(tables, randoms);
    clock.ms += performance.now() - start;
    clock.moves += tables.length;
    return chances;
  }
}

/** Times the moves of an agent that plays on this thread. */
export class Stopwatch {
  readonly clock: Clock = { ms: 0, moves: 0 };
  private latest?: TimedPolicy;

  /** The same policy gets the same one back, so that its games still share a batch. */
  timed(policy: Policy, isBuiltIn: boolean): Policy {
    const isQuick = isBuiltIn && policy.microseconds < QUICK_MICROSECONDS;
    if (this.latest?.policy !== policy) this.latest = new TimedPolicy(policy, this, isQuick);
    return this.latest;
  }
}

export class Progress {
  gamesPlayed = 0;
  games = 0;
  /** The games that are being played side by side, as far as they have come. */
  underWay = 0;
  /** By entrant. One that is being asked has been since `askedAt`. */
  private readonly clocks = new Map<number, Clock & { askedAt?: number }>();

  constructor(
    private readonly names: readonly string[],
    private readonly onProgress?: OnProgress,
  ) {}

  report(): void {
    this.onProgress?.(this.gamesPlayed + Math.floor(this.underWay), this.games, this.slowest());
  }

  /** Goes on reporting until `work` is done. */
  during<Result>(work: Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      const tick = async (): Promise<void> => this.report();
      const timer = setInterval(() => void tick().catch(reject), REPORT_MS);
      void work.then(resolve, reject).finally(() => clearInterval(timer));
    });
  }

  add(entrant: number, { ms, moves }: Clock): Clock & { askedAt?: number } {
    const clock = this.clocks.get(entrant) ?? { ms: 0, moves: 0 };
    this.clocks.set(entrant, clock);
    clock.ms += ms;
    clock.moves += moves;
    return clock;
  }

  /** Counts the wait for an entrant's answers as its time. */
  async time<Answers>(entrant: number, moves: number, ask: () => Promise<Answers>): Promise<Answers> {
    const clock = this.add(entrant, { ms: 0, moves });
    const askedAt = (clock.askedAt = performance.now());
    try {
      return await ask();
    } finally {
      clock.ms += performance.now() - askedAt;
      clock.askedAt = undefined;
    }
  }

  /** An entrant that has left holds nobody up. */
  forget(entrant: number): void {
    this.clocks.delete(entrant);
  }

  msPerMove(entrant: number): number {
    const clock = this.clocks.get(entrant);
    return clock?.moves ? clock.ms / clock.moves : 0;
  }

  private slowest(): string | undefined {
    const now = performance.now();
    let [name, most]: [string | undefined, number] = [undefined, SLOW_MS];
    for (const [entrant, { ms, moves, askedAt = now }] of this.clocks) {
      const used = ms + now - askedAt;
      if (used > most && used >= SLOW_MOVE_MS * moves) [name, most] = [this.names[entrant], used];
    }
    return name;
  }
}
