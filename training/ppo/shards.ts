import { startAgent } from '../../agents/external/load.js';
import { policyOf } from '../../env/agent.js';
import { TrainableNetwork } from '../../models/trainable-network.js';
import { League } from '../league/league.js';
import { modelOf, sizesOf, type TrainerState } from '../state.js';
import { lossGradient, type LossSettings, type Samples } from './loss.js';
import { Rollout, type RolloutState, type RolloutTotals } from './rollout.js';

/** Rows in one pass of the network: few enough that a layer's results stay in the first-level cache. */
const CAPACITY = 128;

/** One thread's part of a run. */
export interface Assignment {
  readonly state: Omit<TrainerState, 'optimizer'>;
  /** The shards from `first` up to `end`. */
  readonly first: number;
  readonly end: number;
  /** In shared memory: the present weights, and for every shard its gradient followed by its statistics. */
  readonly weights: Float32Array;
  readonly results: readonly Float32Array[];
}

/**
 * The shards that one thread works on. A shard's games, samples and gradient depend only on the config and the
 * weights, so it makes no difference which thread has it. Methods that return lists go by shard.
 */
export class Shards {
  private readonly network: TrainableNetwork;
  private readonly rollouts: Rollout[] = [];

  static async create(assignment: Assignment): Promise<Shards> {
    const { config, members } = assignment.state;
    return new Shards(
      assignment,
      new League(config, (await Promise.all(members.map(startAgent))).map(policyOf)),
    );
  }

  private constructor(
    private readonly assignment: Assignment,
    private readonly league: League,
  ) {
    const { state, first, end } = assignment;
    this.network = new TrainableNetwork(sizesOf(state), CAPACITY);
    for (const weights of state.snapshots) this.addSnapshot(weights);
    for (let shard = first; shard < end; shard++) {
      this.rollouts.push(new Rollout(state.config, state.encoder, league, shard, state.rollouts[shard]));
    }
  }

  addSnapshot(weights: Float32Array): [] {
    this.league.addSnapshot(modelOf(this.assignment.state, weights, 0));
    return [];
  }

  collect(shaping: number): RolloutTotals[] {
    this.network.setWeights(this.assignment.weights);
    return this.rollouts.map((rollout) => rollout.collect(this.network, shaping));
  }

  /** Writes each shard's result for the minibatch made of the steps `times`. */
  differentiate(times: readonly number[], settings: LossSettings): [] {
    const { network, assignment } = this;
    network.setWeights(assignment.weights);
    this.rollouts.forEach((rollout, index) => {
      const result = assignment.results[assignment.first + index];
      const sums = result.subarray(network.gradient.length).fill(0);
      network.gradient.fill(0);
      for (const samples of times.flatMap((time) => rollout.samplesAt(time, CAPACITY))) {
        network.inputs.set(samples.observations);
        network.forward(samples.rows);
        lossGradient(samples, network.outputs, settings, network.outputGradient, sums);
        network.backward(samples.rows);
      }
      result.set(network.gradient);
    });
    return [];
  }

  /** Copies of the minibatch's samples, for a backend that differentiates them itself. */
  samples(times: readonly number[]): Samples[] {
    return this.rollouts
      .flatMap((rollout) => times.flatMap((time) => rollout.samplesAt(time, CAPACITY)))
      .map(({ rows, observations, facts }) => ({
        rows,
        observations: observations.slice(),
        facts: facts.slice(),
      }));
  }

  save(): RolloutState[] {
    return this.rollouts.map((rollout) => rollout.save());
  }
}

export interface Request<Method extends keyof Shards = keyof Shards> {
  readonly method: Method;
  readonly args: Parameters<Shards[Method]>;
}

export function carryOut(shards: Shards, { method, args }: Request): unknown[] {
  return Reflect.apply(shards[method], shards, args) as unknown[];
}
