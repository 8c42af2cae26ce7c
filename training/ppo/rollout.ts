import type { Policy } from '../../env/agent.js';
import type { Encoder } from '../../env/encoders/encoder.js';
import { createEncoder } from '../../env/encoders/index.js';
import { Episode, type EpisodeState, type Matchmaker } from '../../env/episode.js';
import { type RewardFunction, RewardTracker } from '../../env/gym/reward-tracker.js';
import { Random, type RandomState } from '../../env/random.js';
import {
  FIRST_VALUE,
  firstShareLogit,
  outputCount,
  sigmoid,
  softmax,
  TAKE_LOGIT,
} from '../../models/heads.js';
import type { Network } from '../../models/network.js';
import type { TrainConfig } from '../config.js';
import type { Design } from '../state.js';
import { lambdaReturns, type Trace, type Variances, writeTargets } from './gae.js';
import { OLD_PROB, PLAYERS, type Samples, sampleWidth, SELF_PLAY, SURE, TEACHER_PROB, TOOK } from './loss.js';
import { type OutcomeName, outcomeReward } from './reward.js';

export type Forward = Pick<Network, 'capacity' | 'inputs' | 'outputs' | 'forward'>;

export interface RolloutParts {
  readonly matchmaker: Matchmaker;
  readonly reward: OutcomeName | RewardFunction;
  readonly teacher?: Policy;
}

export interface RolloutState {
  readonly random: RandomState;
  readonly episodes: readonly EpisodeState[];
}

export interface RolloutTotals extends Variances {
  readonly steps: number;
  readonly games: number;
}

/** One shard's games, and the samples of their latest stretch. Only the learner's choices become samples. */
export class Rollout {
  private readonly config: TrainConfig;
  private readonly episodes: readonly Episode[];
  private readonly encoder: Encoder;
  private readonly random: Random;
  private readonly seats: number;
  private readonly trace: Trace;
  private readonly observations: Float32Array;
  private readonly labels: Float32Array;
  private readonly movers: Uint8Array;
  private readonly returns: Float32Array;
  private readonly actions: Uint8Array;
  private readonly shares: Float64Array;
  /** By game, for a reward of the user's own. */
  private readonly trackers: readonly RewardTracker[];
  /** The step whose observations are being written. */
  private time = 0;
  private shaping = 0;
  private finished = 0;

  constructor(
    { config, encoder: spec }: Design,
    private readonly parts: RolloutParts,
    shard: number,
    state?: RolloutState,
  ) {
    const { horizon, shards } = config.ppo;
    const games = config.ppo.games / shards;
    const rows = games * horizon;
    const width = 2 * spec.seats;
    this.config = config;
    this.seats = spec.seats;
    this.encoder = createEncoder(spec);
    this.observations = new Float32Array((rows + games) * this.encoder.features.length);
    this.labels = new Float32Array(rows * sampleWidth(spec.seats));
    this.movers = new Uint8Array(rows);
    this.returns = new Float32Array(rows * width);
    this.actions = new Uint8Array(games);
    this.shares = new Float64Array(spec.seats);
    const values = new Float32Array((rows + games) * width);
    this.trace = {
      games,
      horizon,
      width,
      values,
      ended: new Uint8Array(rows),
      rewards: new Float32Array(rows * width),
    };
    const { reward } = parts;
    this.trackers =
      typeof reward === 'string' ? [] : Array.from({ length: games }, () => new RewardTracker(reward));
    this.random = new Random(config.seed, 'actions', shard);
    this.episodes = Array.from({ length: games }, () => new Episode(parts.matchmaker));
    if (state) {
      this.random.restore(state.random);
      this.episodes.forEach((episode, index) => episode.restore(state.episodes[index]));
    } else {
      // Negative indices keep these deals apart from all that evaluation can draw.
      this.episodes.forEach((episode, index) => episode.seed(config.seed, -1 - shard * games - index));
      for (const episode of this.episodes) episode.start();
      this.takeSteps();
    }
  }

  /** Plays `horizon` steps in every game, and works out their targets and advantages. */
  async collect(
    network: Forward,
    shaping: number,
    pause?: () => Promise<void> | void,
  ): Promise<RolloutTotals> {
    this.shaping = shaping;
    this.finished = 0;
    this.trace.rewards.fill(0);
    this.turnTo(0);
    this.episodes.forEach((episode, index) => this.observe(index, episode));
    await this.decide(network, pause);
    while (this.time < this.trace.horizon) {
      this.turnTo(this.time + 1);
      this.step();
      await this.decide(network, pause);
    }
    lambdaReturns(this.trace, this.config.ppo.lambda, this.returns);
    return {
      steps: this.takeSteps(),
      games: this.finished,
      ...writeTargets(this.trace, this.returns, this.movers, this.labels),
    };
  }

  /** The samples of one step of all the games, in pieces of at most `capacity`. */
  samplesAt(time: number, capacity: number): Samples[] {
    const { games } = this.trace;
    const inputs = this.encoder.features.length;
    const width = sampleWidth(this.seats);
    const pieces: Samples[] = [];
    for (let first = time * games, end = first + games; first < end; first += capacity) {
      const last = Math.min(first + capacity, end);
      const observations = this.observations.subarray(first * inputs, last * inputs);
      pieces.push({
        rows: last - first,
        observations,
        labels: this.labels.subarray(first * width, last * width),
      });
    }
    return pieces;
  }

  /** The samples of the steps `times` that are trained on, in pieces no larger than `buffer`, which they may reuse. */
  *minibatch(times: readonly number[], buffer: Samples): Generator<Samples> {
    if (this.config.ppo.thinning === 1) {
      for (const time of times) yield* this.samplesAt(time, buffer.rows);
      return;
    }
    const { games } = this.trace;
    const inputs = this.encoder.features.length;
    const width = sampleWidth(this.seats);
    let rows = 0;
    for (const time of times) {
      for (let game = 0; game < games; game++) {
        if (!this.isTrainedOn(time, game)) continue;
        const row = time * games + game;
        buffer.observations.set(this.observations.subarray(row * inputs, (row + 1) * inputs), rows * inputs);
        buffer.labels.set(this.labels.subarray(row * width, (row + 1) * width), rows * width);
        if (++rows < buffer.rows) continue;
        yield buffer;
        rows = 0;
      }
    }
    if (rows > 0)
      yield {
        rows,
        observations: buffer.observations.subarray(0, rows * inputs),
        labels: buffer.labels.subarray(0, rows * width),
      };
  }

  save(): RolloutState {
    return { random: this.random.save(), episodes: this.episodes.map((episode) => episode.save()) };
  }

  /** Moves that follow each other have much the same targets, so the sure ones that are kept lie evenly apart. */
  private isTrainedOn(time: number, game: number): boolean {
    const at = (time * this.trace.games + game) * sampleWidth(this.seats);
    return this.labels[at + OLD_PROB] < SURE || (time + game) % this.config.ppo.thinning === 0;
  }

  /** Plays the chosen move in every game. One that ends is dealt again in the same step. */
  private step(): void {
    for (let index = 0; index < this.episodes.length; index++) {
      const episode = this.episodes[index];
      episode.step(this.actions[index] === 1);
      this.noteRewards(index, episode);
      if (episode.game.over) episode.start();
      this.observe(index, episode);
    }
  }

  private observe(index: number, { game }: Episode): void {
    const { table } = game;
    const row = this.time * this.trace.games + index;
    this.encoder.write(table, table.player, this.observations, row * this.encoder.features.length);
  }

  private noteRewards(index: number, { game }: Episode): void {
    const { table } = game;
    const { games, width, ended, rewards } = this.trace;
    const row = (this.time - 1) * games + index;
    ended[row] = +table.over;
    this.finished += +table.over;
    if (!table.over && this.trackers.length === 0) return;
    const { reward } = this.parts;
    // A reward sees the history, also of a game whose players do not.
    const { hasHistory } = table;
    table.hasHistory = true;
    for (let seat = 0; seat < table.players; seat++) {
      rewards[row * width + seat] =
        typeof reward === 'string'
          ? outcomeReward(reward, this.shaping, table, seat)
          : this.trackers[index].pay(table, seat);
      if (table.over) rewards[row * width + this.seats + seat] = table.winShare(seat);
    }
    table.hasHistory = hasHistory;
  }

  /** Clears a step's observations just before they are written, which also brings them into the cache. */
  private turnTo(time: number): void {
    const length = this.trace.games * this.encoder.features.length;
    this.time = time;
    this.observations.fill(0, time * length, (time + 1) * length);
  }

  private takeSteps(): number {
    let steps = 0;
    for (const episode of this.episodes) {
      steps += episode.steps;
      episode.steps = 0;
    }
    return steps;
  }

  /** Runs the network on the present observations, notes its estimates and draws the next actions. */
  private async decide(network: Forward, pause?: () => Promise<void> | void): Promise<void> {
    let index = 0;
    for (const { rows, observations } of this.samplesAt(this.time, network.capacity)) {
      network.inputs.set(observations);
      network.forward(rows);
      for (let row = 0; row < rows; row++) this.note(index++, network.outputs, row * outputCount(this.seats));
      await pause?.();
    }
  }

  private note(index: number, outputs: Float32Array, from: number): void {
    const { seats, shares, labels } = this;
    const { games, horizon, width, values } = this.trace;
    const { game, matchup } = this.episodes[index];
    const { players, player } = game.table;
    const row = this.time * games + index;
    let selfPlay = 1;
    for (let turn = 0; turn < players; turn++) {
      values[row * width + game.table.seatAfter(player, turn)] = outputs[from + FIRST_VALUE + turn];
      if (matchup.seats[turn] !== null) selfPlay = 0;
    }
    if (selfPlay) {
      softmax(outputs, from + firstShareLogit(seats), players, shares, 0);
      for (let turn = 0; turn < players; turn++)
        values[row * width + seats + game.table.seatAfter(player, turn)] = shares[turn];
    }
    if (this.time === horizon) return;

    const takeChance = sigmoid(outputs[from + TAKE_LOGIT]);
    const take = this.random.next() < takeChance;
    const at = row * sampleWidth(seats);
    this.actions[index] = labels[at + TOOK] = +take;
    labels[at + OLD_PROB] = take ? takeChance : 1 - takeChance;
    labels[at + PLAYERS] = players;
    labels[at + SELF_PLAY] = selfPlay;
    if (this.parts.teacher && this.isTrainedOn(this.time, index))
      labels[at + TEACHER_PROB] = this.parts.teacher.takeChance(game.table, this.random);
    if (this.trackers.length > 0) this.trackers[index].mark(game.table);
    this.movers[row] = player;
  }
}
