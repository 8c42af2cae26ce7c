import type { Encoder } from '../encoders/encoder.js';
import type { Episode } from '../episode.js';
import type { Table } from '../table.js';
import { LEARNER, type VectorEnvOptions } from './options.js';
import { RewardTracker } from './reward-tracker.js';

/** What every game of a batch waits on. */
export interface VectorResetResult {
  /** A row for each game. */
  observations: Float32Array;
  /** By game: the seat whose view that is, and for which the next action is played. */
  seats: Uint8Array;
}

/** What came of a step in every game. The rows of the `final` arrays are 0 for a game that goes on. */
export interface VectorStepResult extends VectorResetResult {
  /** By game: the reward of the seat that acted. */
  rewards: Float32Array;
  /** A row for each game, by seat: the rewards of all the seats that the caller plays. Self-play needs these. */
  seatRewards: Float32Array;
  /** By game: 1 if the step ended it. Under same-step autoreset, its row of `observations` shows the next game. */
  terminated: Uint8Array;
  /** By game: always 0, since every game ends by itself. */
  truncated: Uint8Array;
  /** A row for each game: its end, as the seat that acted sees it. */
  finalObservations: Float32Array;
  /** A row for each game, by seat. */
  finalScores: Int16Array;
  /** A row for each game, by seat. */
  finalWinShares: Float32Array;
}

type Settings = Required<Pick<VectorEnvOptions, 'numEnvs' | 'players' | 'reward' | 'reuseBuffers'>>;

/**
 * Fresh observations are allocated for so many steps at once. V8 marks the whole heap whenever arrays have grown by
 * 64 MB, which a large batch would bring about at every other step. An array takes no memory until it is written.
 */
const STOCK = 4;

/** The seat whose view the caller gets: the one to move, or the learner's if a game has ended at an opponent. */
export function viewerOf({ game, matchup }: Episode): number {
  const { player } = game.table;
  return matchup.seats[player] === null ? player : LEARNER;
}

/** Writes what happens in a batch of games into flat arrays. */
export class VectorWriter {
  result: VectorStepResult;
  private readonly size: number;
  private readonly trackers: readonly RewardTracker[];
  private readonly dense: boolean;
  private stock: Float32Array[] = [];
  /** Where the last view of game `index` goes. */
  private finalRow!: (index: number) => Float32Array;

  constructor(
    private readonly encoder: Encoder,
    private readonly settings: Settings,
    private readonly paysOpponents: boolean,
  ) {
    this.size = encoder.features.length;
    const shared = new RewardTracker(settings.reward);
    this.dense = shared.dense;
    // Only a dense reward remembers anything of its game.
    this.trackers = Array.from({ length: settings.numEnvs }, () =>
      this.dense ? new RewardTracker(settings.reward) : shared,
    );
    this.result = this.allocate();
  }

  /** Makes `result` all zeros, for the next call to fill. */
  begin(): void {
    if (this.settings.reuseBuffers) this.clear();
    else this.result = this.allocate();
  }

  /** Game `index` waits for its next action. */
  observe(index: number, episode: Episode): void {
    const { table } = episode.game;
    const seat = viewerOf(episode);
    this.result.seats[index] = seat;
    this.encoder.write(episode.seenBy(seat), seat, this.result.observations, index * this.size);
    if (this.dense) this.trackers[index].mark(table);
  }

  /** Game `index` has played a step for `actor`. If that ended it, it has not been dealt again yet. */
  stepped(index: number, { game, matchup }: Episode, actor: number): void {
    const { table } = game;
    if (!this.dense && !table.over) return;
    const { players } = this.settings;
    const { rewards, seatRewards } = this.result;
    for (let seat = 0; seat < table.players; seat++) {
      if (this.paysOpponents || matchup.seats[seat] === null)
        seatRewards[index * players + seat] = this.trackers[index].pay(table, seat);
    }
    rewards[index] = seatRewards[index * players + actor];
    if (table.over) this.finish(index, table, actor);
  }

  private finish(index: number, table: Table, actor: number): void {
    const { terminated, finalScores, finalWinShares } = this.result;
    terminated[index] = 1;
    this.encoder.write(table, actor, this.finalRow(index), 0);
    for (let seat = 0; seat < table.players; seat++) {
      finalScores[index * this.settings.players + seat] = table.score(seat);
      finalWinShares[index * this.settings.players + seat] = table.winShare(seat);
    }
  }

  /** Few games end in a step, so fresh `finalObservations` are put together only if they are read. */
  private allocate(): VectorStepResult {
    const { size } = this;
    const { numEnvs, players, reuseBuffers } = this.settings;
    const rows = new Map<number, Float32Array>();
    let finals = reuseBuffers ? new Float32Array(numEnvs * size) : undefined;
    this.finalRow = (index) => {
      if (finals) return finals.subarray(index * size, (index + 1) * size);
      const row = new Float32Array(size);
      rows.set(index, row);
      return row;
    };
    if (this.stock.length === 0)
      this.stock = Array.from({ length: reuseBuffers ? 1 : STOCK }, () => new Float32Array(numEnvs * size));
    return {
      observations: this.stock.splice(-1)[0],
      seats: new Uint8Array(numEnvs),
      rewards: new Float32Array(numEnvs),
      seatRewards: new Float32Array(numEnvs * players),
      terminated: new Uint8Array(numEnvs),
      truncated: new Uint8Array(numEnvs),
      get finalObservations() {
        if (finals) return finals;
        finals = new Float32Array(numEnvs * size);
        for (const [index, row] of rows) finals.set(row, index * size);
        return finals;
      },
      finalScores: new Int16Array(numEnvs * players),
      finalWinShares: new Float32Array(numEnvs * players),
    };
  }

  private clear(): void {
    const { result, size } = this;
    // Few games end in a step, so clearing only their rows halves the memory that a step touches.
    for (let index = 0; index < result.terminated.length; index++) {
      if (result.terminated[index]) result.finalObservations.fill(0, index * size, (index + 1) * size);
    }
    result.observations.fill(0);
    result.rewards.fill(0);
    result.seatRewards.fill(0);
    result.terminated.fill(0);
    result.finalScores.fill(0);
    result.finalWinShares.fill(0);
  }
}
