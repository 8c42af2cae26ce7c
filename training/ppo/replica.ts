// PPO, as each thread of a run carries it out. Read `iterate` first.
import { startAgent } from '../../agents/external/load.js';
import { type Agent, policyOf } from '../../env/agent.js';
import { Random } from '../../env/random.js';
import { chainOf, topologyOf } from '../../models/dense-stack.js';
import { type Trainable, TrainableNetwork } from '../../models/trainable-network.js';
import { pathOf } from '../files.js';
import { League } from '../league/league.js';
import type { Tally } from '../league/population.js';
import {
  architectureIn,
  type LeagueState,
  type OptimizerState,
  type TrainerState,
  type ShardState,
} from '../state.js';
import { type Variances, writeAdvantages } from './advantages.js';
import { Collector, type Company } from './collector.js';
import type { Iteration } from './learner.js';
import {
  lossGradient,
  type LossSettings,
  lossSettings,
  type Samples,
  sampleWidth,
  STATISTICS,
} from './loss.js';
import { Optimizer } from './optimizer.js';
import { loadReward } from './reward.js';
import type { Schedule } from './schedule.js';
import { meet, shareOf, type Team } from './team.js';

/** Rows in one pass of the network: few enough that a layer's results stay in the first-level cache. */
const CAPACITY = 128;

async function startNetwork(state: TrainerState): Promise<Trainable> {
  const backend = state.config.backend === 'tensorflow' ? 'tensorflow' : 'wasm';
  const chain = chainOf(architectureIn(state));
  if (chain && backend === 'wasm') return new TrainableNetwork(chain.sizes, CAPACITY, chain.activations);
  const { TrainableLayersNetwork } = await import('../../models/tfjs/trainable.js');
  return TrainableLayersNetwork.start(
    { topology: topologyOf(architectureIn(state)), weights: state.weights },
    backend,
  );
}

/** What a thread did in an iteration. The statistics and the weights are the same on every thread. */
export interface Report extends Pick<Iteration, 'statistics' | 'phases'> {
  readonly shards: readonly (Variances & { steps: number; games: number })[];
  readonly tallies: readonly Tally[];
  readonly weights: Float32Array;
}

/**
 * One thread's copy of the learner, with some of the run's shards. The threads add up all the shards' gradients in
 * one order, so their weights stay the same, and it makes no difference which thread has a shard.
 */
export class Replica {
  private readonly optimizer: Optimizer;
  /** Where a minibatch is gathered: straight into the network's inputs. */
  private readonly buffer: Samples;
  private readonly collectors: readonly Collector[];
  private readonly firstShard: number;

  /** It loads the user's bots and reward, so what is wrong with those shows here. */
  static async start(state: TrainerState, team: Team): Promise<Replica> {
    const network = await startNetwork(state);
    const agents: Agent[] = [];
    try {
      for (const spec of [...state.members, ...(state.teacher ? [state.teacher] : [])])
        agents.push(await startAgent(spec, { ask: 'imported' }));
      const policies = agents.map(policyOf);
      const teacher = state.teacher && policies.pop();
      const company = {
        league: new League(state, policies),
        reward: await loadReward(pathOf(state, state.config.reward)),
        teacher,
      };
      return new Replica(state, team, agents, company, network);
    } catch (error) {
      for (const agent of agents) await agent.close?.();
      throw error;
    }
  }

  private constructor(
    private readonly state: TrainerState,
    private readonly team: Team,
    private readonly agents: readonly Agent[],
    private readonly company: Company & { league: League },
    private readonly network: Trainable,
  ) {
    network.setWeights(state.weights);
    this.optimizer = new Optimizer(state, team);
    const labels = new Float32Array(network.capacity * sampleWidth(state.encoder.seats));
    this.buffer = { rows: network.capacity, observations: network.inputs, labels };
    const shards = shareOf([...team.gradients.keys()], team);
    this.firstShard = shards[0];
    this.collectors = shards.map((shard) => new Collector(state, company, shard, state.shards[shard]));
  }

  iterate(iteration: number, schedule: Schedule): Report {
    const { state, collectors, network } = this;
    const began = performance.now();
    const tallies = this.company.league.startTallies();
    const shards = collectors.map((collector) => ({
      ...collector.collect(network, schedule.shaping),
      ...writeAdvantages(collector.trajectory, state.config.ppo),
    }));
    const phases = { rollout: (performance.now() - began) / 1000, gradient: 0, optimizer: 0 };
    const statistics = this.update(iteration, schedule, phases);
    return { shards, tallies, statistics, phases, weights: this.optimizer.weights.slice() };
  }

  setLeague(league: LeagueState): void {
    this.company.league.update(league);
  }

  save(): { shards: ShardState[]; optimizer: OptimizerState } {
    return { shards: this.collectors.map((collector) => collector.save()), optimizer: this.optimizer.save() };
  }

  /** Ends the programs among its opponents. */
  async close(): Promise<void> {
    for (const agent of this.agents) await agent.close?.();
  }

  /** The third step of an iteration. A minibatch is a few whole steps of all the games, so its samples are unrelated. */
  private update(
    iteration: number,
    schedule: Schedule,
    phases: Iteration['phases'],
  ): Iteration['statistics'] {
    const { state, team, optimizer } = this;
    const { games, horizon, minibatches, epochs } = state.config.ppo;
    const settings = lossSettings(state, schedule);
    const random = new Random(state.config.seed, 'minibatch', iteration);
    const order = Array.from({ length: horizon }, (_, time) => time);
    const length = horizon / minibatches;
    const statistics = { policyLoss: 0, valueLoss: 0, entropy: 0, kl: 0, clipFraction: 0 };
    for (let epoch = 0; epoch < epochs; epoch++) {
      random.shuffle(order);
      for (let first = 0; first < horizon; first += length) {
        const began = performance.now();
        this.differentiate(order.slice(first, first + length), settings);
        meet(team);
        const met = performance.now();
        const means = optimizer.setGradient(team.gradients, games * length);
        STATISTICS.forEach((name, index) => (statistics[name] += means[index] / (minibatches * epochs)));
        optimizer.step(schedule.learningRate);
        this.network.setWeights(optimizer.weights);
        phases.gradient += (met - began) / 1000;
        phases.optimizer += (performance.now() - met) / 1000;
      }
    }
    return statistics;
  }

  /** Writes each shard's gradient of the loss over the steps `times`, followed by the sums of the `STATISTICS`. */
  private differentiate(times: readonly number[], settings: LossSettings): void {
    const { network, buffer } = this;
    this.collectors.forEach(({ trajectory }, index) => {
      const result = this.team.gradients[this.firstShard + index];
      const sums = result.subarray(network.gradient.length).fill(0);
      network.gradient.fill(0);
      for (const samples of trajectory.minibatch(times, buffer)) {
        network.differentiate(samples.rows, () =>
          lossGradient(samples, network.outputs, settings, network.outputGradient, sums),
        );
      }
      result.set(network.gradient);
    });
  }
}
