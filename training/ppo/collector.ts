// The first step of an iteration: play, and write down what happened.
import type { Policy } from '../../env/agent.js';
import type { Matchmaker } from '../../env/episode.js';
import type { RewardFunction } from '../../env/gym/reward-tracker.js';
import { VectorEnv } from '../../env/gym/vector-env.js';
import { Random } from '../../env/random.js';
import { outputCount, sigmoid, TAKE_LOGIT } from '../../models/model.js';
import type { Network } from '../../models/network.js';
import { firstTable } from '../config.js';
import type { Design, ShardState } from '../state.js';
import { OLD_PROB, PLAYERS, sampleWidth, SELF_PLAY, TEACHER_PROB, TOOK } from './loss.js';
import { type OutcomeName, pointsOf, shaped } from './reward.js';
import { Trajectory } from './trajectory.js';

export type Forward = Omit<Network, 'setWeights'>;

/** What a run's games need beside the learner. */
export interface Company {
  readonly league: Matchmaker;
  readonly reward: OutcomeName | RewardFunction;
  readonly teacher?: Policy;
}

/** Plays one shard of a run's games, on a `VectorEnv` whose opponents the league draws. */
export class Collector {
  readonly trajectory: Trajectory;
  private readonly env: VectorEnv;
  private readonly random: Random;
  private readonly actions: Uint8Array;
  /** What the games wait on. The environment overwrites it. */
  private readonly present: { observations: Float32Array; seats: Uint8Array };

  constructor(
    { config, encoder, iteration }: Design & { iteration: number },
    private readonly company: Company,
    shard: number,
    state?: ShardState,
  ) {
    const { games, shards, horizon, thinning } = config.ppo;
    const numEnvs = games / shards;
    const reward = typeof company.reward === 'string' ? pointsOf(company.reward) : company.reward;
    const table = { ...firstTable(config), players: encoder.seats };
    this.env = new VectorEnv(
      { ...table, numEnvs, observation: encoder, reward, reuseBuffers: true },
      company.league,
    );
    const inputs = this.env.singleObservationSpace.shape[0];
    this.trajectory = new Trajectory(numEnvs, horizon, encoder.seats, inputs, thinning);
    this.actions = new Uint8Array(numEnvs);
    this.random = new Random(config.seed, 'actions', iteration * shards + shard);
    // A seed of 52 bits keeps these deals apart from any that an evaluation draws.
    const seed = 2 ** 20 * (2 ** 32 * this.random.next());
    this.present = state ? this.env.restore(state.env) : this.env.reset({ seed });
    if (state) this.random.restore(state.random);
    this.takeSteps();
  }

  /** Fills the trajectory with `horizon` moves of the learner in every game, and counts what was played. */
  collect(network: Forward, shaping: number): { steps: number; games: number } {
    const { env, trajectory } = this;
    const { games, horizon, seats, rewards, winShares } = trajectory;
    const { reward } = this.company;
    let finished = 0;
    for (let time = 0; time < horizon; time++) {
      const first = time * games;
      this.estimate(network, first);
      this.act(first);
      this.askTeacher(time);
      const { terminated, seatRewards, finalWinShares } = env.step(this.actions);
      trajectory.ended.set(terminated, first);
      rewards.set(seatRewards, first * seats);
      winShares.set(finalWinShares, first * seats);
      for (let game = terminated.indexOf(1); game >= 0; game = terminated.indexOf(1, game + 1)) {
        finished++;
        if (typeof reward !== 'string') continue;
        const players = trajectory.playersAt(first + game);
        for (let seat = 0, at = (first + game) * seats; seat < players; seat++, at++)
          rewards[at] = shaped(reward, shaping, rewards[at], winShares[at], players);
      }
    }
    this.estimate(network, horizon * games);
    return { steps: this.takeSteps(), games: finished };
  }

  save(): ShardState {
    return { random: this.random.save(), env: this.env.save() };
  }

  /** Notes the present positions from row `first` on, and what the network makes of them. */
  private estimate(network: Forward, first: number): void {
    const { trajectory, present } = this;
    const { games, seats, inputs, labels } = trajectory;
    const outputs = outputCount(seats);
    trajectory.observations.set(present.observations, first * inputs);
    trajectory.movers.set(present.seats, first);
    for (let game = 0; game < games; game += network.capacity) {
      const rows = Math.min(network.capacity, games - game);
      network.inputs.set(present.observations.subarray(game * inputs, (game + rows) * inputs));
      network.forward(rows);
      trajectory.outputs.set(network.outputs.subarray(0, rows * outputs), (first + game) * outputs);
    }
    for (let game = 0; game < games; game++) {
      const players = this.env.episodes[game].matchup.seats;
      const at = (first + game) * sampleWidth(seats);
      labels[at + PLAYERS] = players.length;
      labels[at + SELF_PLAY] = +players.every((policy) => policy === null);
    }
  }

  /** Draws the learner's move in each game. */
  private act(first: number): void {
    const { games, seats, outputs, labels } = this.trajectory;
    for (let game = 0; game < games; game++) {
      const takeChance = sigmoid(outputs[(first + game) * outputCount(seats) + TAKE_LOGIT]);
      const take = this.random.next() < takeChance;
      const at = (first + game) * sampleWidth(seats);
      this.actions[game] = labels[at + TOOK] = +take;
      labels[at + OLD_PROB] = take ? takeChance : 1 - takeChance;
    }
  }

  /** Only about the moves that will be trained on, since a teacher may be slow. */
  private askTeacher(time: number): void {
    const { trajectory, random } = this;
    const { teacher } = this.company;
    if (!teacher) return;
    const { episodes } = this.env;
    const asked = [...episodes.keys()].filter((game) => trajectory.isTrainedOn(time, game));
    const tables = asked.map((game) => episodes[game].seenBy());
    const chances = teacher.takeChances(
      tables,
      tables.map(() => random),
    );
    asked.forEach((game, index) => {
      const row = time * trajectory.games + game;
      trajectory.labels[row * sampleWidth(trajectory.seats) + TEACHER_PROB] = chances[index];
    });
  }

  private takeSteps(): number {
    let steps = 0;
    for (const episode of this.env.episodes) {
      steps += episode.steps;
      episode.steps = 0;
    }
    return steps;
  }
}
