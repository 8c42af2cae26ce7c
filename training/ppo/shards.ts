import { startAgent } from '../../agents/external/load.js';
import { type Agent, policyOf, withHiddenChips } from '../../env/agent.js';
import { TrainableNetwork } from '../../models/trainable-network.js';
import { League } from '../league/league.js';
import type { Tally } from '../league/population.js';
import { type LeagueState, sizesOf, type TrainerState } from '../state.js';
import { lossGradient, type LossSettings, type Samples, sampleWidth } from './loss.js';
import { blocksOf, muonLayers, Orthogonalizer } from './optimizer.js';
import { resolveReward } from './reward.js';
import { Rollout, type RolloutParts, type RolloutState, type RolloutTotals } from './rollout.js';

/** Rows in one pass of the network: few enough that a layer's results stay in the first-level cache. */
const CAPACITY = 128;

/** The memory that the threads share. Each array is flat like the weights. */
export interface Shared {
  readonly weights: Float32Array;
  /** By shard: the gradient of the last minibatch, followed by its statistics. */
  readonly gradients: readonly Float32Array[];
  /** The update that Muon orthogonalizes. */
  readonly directions: Float32Array;
}

/** One thread's part of a run. */
export interface Assignment {
  readonly state: TrainerState;
  readonly thread: number;
  readonly threads: number;
  readonly shared: Shared;
}

/**
 * The shards that one thread works on. A shard's games, samples and gradient depend only on the config and the
 * weights, so it makes no difference which thread has it.
 */
export class Shards {
  /** Awaited between short pieces of work. */
  pause: () => Promise<void> | void = () => {};
  private readonly shared: Shared;
  private readonly network: TrainableNetwork;
  /** Where a thinned minibatch is gathered: straight into the network's inputs. */
  private readonly buffer: Samples;
  private readonly rollouts = new Map<number, Rollout>();
  private readonly orthogonalizers: readonly Orthogonalizer[];

  static async create(assignment: Assignment): Promise<Shards> {
    const { state } = assignment;
    const agents: Agent[] = [];
    try {
      for (const spec of [...state.members, ...(state.teacher ? [state.teacher] : [])])
        agents.push(await startAgent(spec, { ask: 'imported' }));
      const policies = agents.map(policyOf);
      const expert = state.teacher && policies.pop();
      const teacher = expert && state.config.hiddenChips ? withHiddenChips(expert) : expert;
      const reward = await resolveReward(state.config.reward);
      return new Shards(assignment, agents, new League(state, policies), { reward, teacher });
    } catch (error) {
      for (const agent of agents) await agent.close?.();
      throw error;
    }
  }

  private constructor(
    { state, thread, threads, shared }: Assignment,
    private readonly agents: readonly Agent[],
    private readonly league: League,
    parts: Omit<RolloutParts, 'matchmaker'>,
  ) {
    this.shared = shared;
    this.network = new TrainableNetwork(sizesOf(state), CAPACITY);
    this.buffer = {
      rows: CAPACITY,
      observations: this.network.inputs,
      labels: new Float32Array(CAPACITY * sampleWidth(state.encoder.seats)),
    };
    const edge = (index: number): number => Math.floor((index * state.config.ppo.shards) / threads);
    for (let shard = edge(thread); shard < edge(thread + 1); shard++)
      this.rollouts.set(
        shard,
        new Rollout(state, { ...parts, matchmaker: league }, shard, state.rollouts[shard]),
      );
    this.orthogonalizers = muonLayers(state)
      .flatMap(blocksOf)
      .filter((_, index) => index % threads === thread)
      .map((block) => new Orthogonalizer(block));
  }

  setLeague(league: LeagueState): void {
    this.league.update(league);
  }

  /** The totals go by shard, and the tallies by style. */
  async collect(shaping: number): Promise<{ totals: RolloutTotals[]; tallies: Tally[] }> {
    this.network.setWeights(this.shared.weights);
    const tallies = this.league.startTallies();
    const totals = [];
    for (const rollout of this.rollouts.values())
      totals.push(await rollout.collect(this.network, shaping, this.pause));
    return { totals, tallies };
  }

  /** Writes each shard's gradient for the minibatch made of the steps `times`. */
  async differentiate(times: readonly number[], settings: LossSettings): Promise<void> {
    const { network, shared } = this;
    network.setWeights(shared.weights);
    for (const [shard, rollout] of this.rollouts) {
      const sums = shared.gradients[shard].subarray(network.gradient.length).fill(0);
      network.gradient.fill(0);
      for (const samples of rollout.minibatch(times, this.buffer)) {
        if (samples.observations.buffer !== network.inputs.buffer) network.inputs.set(samples.observations);
        network.forward(samples.rows);
        lossGradient(samples, network.outputs, settings, network.outputGradient, sums);
        network.backward(samples.rows);
        await this.pause();
      }
      shared.gradients[shard].set(network.gradient);
    }
  }

  /** This thread's share of the layers of a Muon step. */
  orthogonalize(): void {
    for (const orthogonalizer of this.orthogonalizers) orthogonalizer.apply(this.shared.directions);
  }

  /** Copies of the minibatch's samples, for a backend that differentiates them itself. */
  samples(times: readonly number[]): Samples[] {
    const copy = ({ rows, observations, labels }: Samples): Samples => ({
      rows,
      observations: observations.slice(),
      labels: labels.slice(),
    });
    return [...this.rollouts.values()].flatMap((rollout) =>
      Array.from(rollout.minibatch(times, this.buffer), copy),
    );
  }

  /** Ends the programs among its opponents. */
  async close(): Promise<void> {
    for (const agent of this.agents) await agent.close?.();
  }

  save(): RolloutState[] {
    return Array.from(this.rollouts.values(), (rollout) => rollout.save());
  }
}

export interface Request {
  readonly method: Exclude<keyof Shards, 'pause'>;
  readonly args: readonly unknown[];
}

export async function carryOut(shards: Shards, { method, args }: Request): Promise<unknown> {
  return (await Reflect.apply(shards[method], shards, args)) as unknown;
}
