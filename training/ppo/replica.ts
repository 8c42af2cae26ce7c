// PPO, as each thread of a run carries it out. Read `iterate` first.
import { startAgent } from '../../agents/external/load.js';
import { type Agent, policyOf } from '../../env/agent.js';
import { Random } from '../../env/random.js';
import { chainOf, topologyOf } from '../../models/dense-stack.js';
import { outputCount } from '../../models/model.js';
import { type Trainable, TrainableNetwork } from '../../models/trainable-network.js';
import { pathOf } from '../files.js';
import { League } from '../league/league.js';
import type { Tally } from '../league/population.js';
import {
  architectureIn,
  type LeagueState,
  type LearnerState,
  type ReturnSizes,
  type TrainerState,
} from '../state.js';
import { meanSquaredReturn, type Variances, writeAdvantages } from './advantages.js';
import { Collector, type Company } from './collector.js';
import type { Iteration } from './learner.js';
import {
  addOwnTerms,
  type Batch,
  lossGradient,
  type LossSettings,
  lossSettings,
  type OwnTerms,
  type Samples,
  sampleWidth,
  STATISTICS,
} from './loss.js';
import { Optimizer } from './optimizer.js';
import type { OwnLoss } from './own-loss.js';
import { loadReward, RETURN_SIZE } from './reward.js';
import type { Schedule } from './schedule.js';
import { meet, shareOf, type Team } from './team.js';
import { gather } from './trajectory.js';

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

/** A shard's sums over the `samples` of all epochs: of the `STATISTICS`, and of the user's terms. */
interface Totals {
  readonly samples: number;
  readonly sums: Float64Array;
  readonly terms: Map<string, number>;
}

/** What a thread did in an iteration. The weights are the same on every thread. */
export interface Report extends Pick<Iteration, 'phases'> {
  readonly shards: readonly (Variances & Totals & { steps: number; games: number })[];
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
  private returnSizes?: ReturnSizes;

  /** It loads the user's bots, reward and loss, so what is wrong with those shows here. */
  static async start(state: TrainerState, team: Team): Promise<Replica> {
    const { loss } = state.config;
    const network = await startNetwork(state);
    const ownLoss =
      loss === undefined ? undefined : await (await import('./own-loss.js')).OwnLoss.start(state, loss);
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
      return new Replica(state, team, agents, company, network, ownLoss);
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
    private readonly ownLoss?: OwnLoss,
  ) {
    network.setWeights(state.weights);
    this.optimizer = new Optimizer(state, team);
    const labels = new Float32Array(network.capacity * sampleWidth(state.encoder.seats));
    this.buffer = { rows: network.capacity, observations: network.inputs, labels };
    const shards = shareOf([...team.gradients.keys()], team);
    this.firstShard = shards[0];
    this.returnSizes = state.returnSizes;
    this.collectors = shards.map((shard) => new Collector(state, company, shard, state.shards[shard]));
  }

  iterate(iteration: number, schedule: Schedule, progress: number): Report {
    const { state, collectors, network } = this;
    const began = performance.now();
    const tallies = this.company.league.startTallies();
    const { horizon, epochs } = state.config.ppo;
    const played = collectors.map((collector) => collector.collect(network, schedule.shaping));
    this.returnSizes &&= this.scaleRewards(this.returnSizes);
    const shards = collectors.map(({ trajectory }, index) => ({
      ...played[index],
      ...writeAdvantages(trajectory, state.config.ppo),
      samples: trajectory.games * horizon * epochs,
      sums: new Float64Array(STATISTICS.length),
      terms: new Map<string, number>(),
    }));
    const phases = { rollout: (performance.now() - began) / 1000, gradient: 0, optimizer: 0 };
    this.update(iteration, schedule, progress, shards, phases);
    return { shards, tallies, phases, weights: this.optimizer.weights.slice() };
  }

  setLeague(league: LeagueState): void {
    this.company.league.update(league);
  }

  save(): Omit<LearnerState, 'weights'> {
    return {
      shards: this.collectors.map((collector) => collector.save()),
      optimizer: this.optimizer.save(),
      returnSizes: this.returnSizes,
    };
  }

  /** Ends the programs among its opponents. */
  async close(): Promise<void> {
    for (const agent of this.agents) await agent.close?.();
  }

  /** Divides the rewards by the size of all the run's returns so far, so that their unit makes no difference. */
  private scaleRewards(before: ReturnSizes): ReturnSizes {
    const { squaredReturns } = this.team;
    const trajectories = this.collectors.map(({ trajectory }) => trajectory);
    squaredReturns.set(trajectories.map(meanSquaredReturn), this.firstShard);
    meet(this.team);
    const squares = squaredReturns.reduce((sum, square) => sum + square, before.squares);
    const count = before.count + squaredReturns.length;
    const unit = Math.sqrt(squares / count) / RETURN_SIZE || 1;
    for (const { rewards } of trajectories) for (let at = 0; at < rewards.length; at++) rewards[at] /= unit;
    return { squares, count };
  }

  /** The third step of an iteration. A minibatch is a few whole steps of all the games, so its samples are unrelated. */
  private update(
    iteration: number,
    schedule: Schedule,
    progress: number,
    totals: readonly Totals[],
    phases: Iteration['phases'],
  ): void {
    const { state, team, optimizer } = this;
    const { games, horizon, minibatches, epochs } = state.config.ppo;
    const settings = lossSettings(state, schedule);
    const random = new Random(state.config.seed, 'minibatch', iteration);
    const order = Array.from({ length: horizon }, (_, time) => time);
    const length = horizon / minibatches;
    for (let epoch = 0; epoch < epochs; epoch++) {
      random.shuffle(order);
      for (let first = 0; first < horizon; first += length) {
        const began = performance.now();
        const times = order.slice(first, first + length);
        const rows = this.collectors.map(({ trajectory }) => trajectory.rowsAt(times));
        const own = rows.some((list) => list.length > 0)
          ? this.ownLoss?.differentiate(this.batchOf(rows), settings, progress)
          : undefined;
        this.differentiate(rows, settings, totals, own);
        meet(team);
        const met = performance.now();
        optimizer.setGradient(team.gradients, games * length);
        optimizer.step(schedule.learningRate);
        this.network.setWeights(optimizer.weights);
        phases.gradient += (met - began) / 1000;
        phases.optimizer += (performance.now() - met) / 1000;
      }
    }
  }

  /** The `rows` of all the shards as one batch. That takes a second forward pass, but tfjs would cost more if called for each. */
  private batchOf(rows: readonly number[][]): Batch {
    const { network, buffer } = this;
    const { seats } = this.state.encoder;
    const [count, width] = [rows.reduce((sum, list) => sum + list.length, 0), outputCount(seats)];
    const [labels, outputs, oldOutputs] = [sampleWidth(seats), width, width].map(
      (size) => new Float32Array(count * size),
    );
    let done = 0;
    this.collectors.forEach(({ trajectory }, index) => {
      gather(trajectory.labels, sampleWidth(seats), rows[index], labels.subarray(done * sampleWidth(seats)));
      gather(trajectory.outputs, width, rows[index], oldOutputs.subarray(done * width));
      for (const samples of trajectory.samplesOf(rows[index], buffer)) {
        network.forward(samples.rows);
        outputs.set(network.outputs.subarray(0, samples.rows * width), done * width);
        done += samples.rows;
      }
    });
    return { rows: count, labels, outputs, oldOutputs };
  }

  /** Writes each shard's gradient of the loss over its `rows`, and adds to its `totals`. */
  private differentiate(
    rows: readonly number[][],
    settings: LossSettings,
    totals: readonly Totals[],
    own?: OwnTerms,
  ): void {
    const { network, buffer } = this;
    let done = 0;
    this.collectors.forEach(({ trajectory }, index) => {
      const { sums, terms } = totals[index];
      network.gradient.fill(0);
      for (const samples of trajectory.samplesOf(rows[index], buffer)) {
        network.differentiate(samples.rows, () => {
          lossGradient(samples, network.outputs, settings, network.outputGradient, sums, own?.terms);
          if (own) addOwnTerms(samples, own, done, settings, network.outputGradient, terms);
        });
        done += samples.rows;
      }
      this.team.gradients[this.firstShard + index].set(network.gradient);
    });
  }
}
