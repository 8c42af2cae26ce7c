import { Random } from '../../env/random.js';
import type { Iteration, Learner } from '../ppo/learner.js';
import { lossSettings } from '../ppo/loss.js';
import { type Schedule, scheduleAt } from '../ppo/schedule.js';
import { type LeagueState, type LearnerState, sizesOf, type TrainerState } from '../state.js';
import { Device } from './device.js';
import { GpuLeague } from './league.js';
import { GpuLoss, meanStatistics } from './loss.js';
import { GpuNetwork } from './network.js';
import { GpuOptimizer } from './optimizer.js';
import { GpuRollout } from './rollout.js';
import { Roster } from './roster.js';
import { GpuSamples } from './samples.js';

/** PPO on a GPU. The host waits twice in an iteration: for the number of samples, and for the new weights. */
export class GpuLearner implements Learner {
  weights: Float32Array;
  private readonly league: GpuLeague;
  private readonly samples: GpuSamples;
  private readonly rollout: GpuRollout;
  private readonly network: GpuNetwork;
  private readonly loss: GpuLoss;
  private readonly optimizer: GpuOptimizer;

  readonly started = Promise.resolve();

  /** It throws for a part that cannot run there, no GPU, too little memory, or a shader that does not compile. */
  static async open(state: TrainerState): Promise<GpuLearner> {
    const roster = new Roster(state);
    const device = await Device.open();
    try {
      const learner = new GpuLearner(state, device, roster);
      await device.rehearse(() => learner.queueIteration(state.iteration, scheduleAt(state)));
      learner.optimizer.decays.set(state.optimizer.decays);
      return learner;
    } catch (error) {
      device.close();
      throw error;
    }
  }

  private constructor(
    private readonly start: TrainerState,
    private readonly device: Device,
    roster: Roster,
  ) {
    const { games, horizon, minibatches } = start.config.ppo;
    this.weights = start.weights;
    this.league = new GpuLeague(device, start, roster);
    this.samples = new GpuSamples(device, start);
    this.rollout = new GpuRollout(device, start, this.league, this.samples);
    this.network = new GpuNetwork(device, sizesOf(start), start.weights, (games * horizon) / minibatches);
    this.loss = new GpuLoss(device, start, this.network, this.samples);
    this.optimizer = new GpuOptimizer(device, this.network, start);
  }

  async iterate(iteration: number, schedule: Schedule): Promise<Iteration> {
    const { device, rollout, samples, network, loss } = this;
    const { games, horizon, epochs } = this.start.config.ppo;
    const began = performance.now();
    await this.queueIteration(iteration, schedule);
    const results = [network.weights, rollout.buffers.totals, loss.statistics, samples.buffers.moments];
    const [weights, totals, statistics, moments] = await device.read(...results);
    this.weights = new Float32Array(weights);
    return {
      ...rollout.totalsOf(new Uint32Array(totals)),
      statistics: meanStatistics(new Float32Array(statistics), games * horizon * epochs),
      explainedVariance: samples.explainedVariance(new Float32Array(moments)),
      phases: await device.timePhases((performance.now() - began) / 1000),
    };
  }

  async setLeague(league: LeagueState): Promise<void> {
    this.league.update(league);
  }

  async save(): Promise<LearnerState> {
    const [games] = await this.device.read(this.rollout.buffers.games);
    const optimizer = await this.optimizer.save();
    return { weights: this.weights, optimizer, shards: [], deviceGames: new Uint8Array(games) };
  }

  async stop(): Promise<void> {
    this.device.close();
  }

  private async queueIteration(iteration: number, schedule: Schedule): Promise<void> {
    const { device, network, loss } = this;
    const { config } = this.start;
    const { games, horizon, minibatches, epochs } = config.ppo;

    device.phase = 'rollout';
    await this.rollout.collect(network, schedule.shaping);

    // As on the CPU, a minibatch is a few whole steps of all the games.
    const random = new Random(config.seed, 'minibatch', iteration);
    const order = Array.from({ length: horizon }, (_, time) => time);
    await loss.start(Array.from({ length: epochs }, () => (random.shuffle(order), [...order])).flat());

    const settings = lossSettings(this.start, schedule);
    const length = horizon / minibatches;
    for (let first = 0; first < horizon * epochs; first += length) {
      device.phase = 'gradient';
      loss.differentiate(first, first + length - 1, settings);
      device.phase = 'optimizer';
      this.optimizer.step(games * length, schedule.learningRate);
      await device.keepPace();
    }
  }
}
