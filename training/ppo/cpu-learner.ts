import { Random } from '../../env/random.js';
import { type LeagueState, type LearnerState, sizesOf, type TrainerState } from '../state.js';
import type { Autodiff } from './autodiff.js';
import type { Iteration, Learner, Phases } from './learner.js';
import { type LossSettings, lossSettings, STATISTICS } from './loss.js';
import { Optimizer } from './optimizer.js';
import type { Schedule } from './schedule.js';
import { WorkerGroup } from './worker-group.js';

function total<Key extends string>(rows: readonly Record<Key, number>[], key: Key): number {
  return rows.reduce((sum, row) => sum + row[key], 0);
}

/** PPO on worker threads. */
export class CpuLearner implements Learner {
  private readonly optimizer: Optimizer;

  static async start(state: TrainerState, workers: number): Promise<CpuLearner> {
    const tfjs = state.config.backend === 'tensorflow' ? await import('./autodiff.js') : undefined;
    const group = await WorkerGroup.start(state, workers);
    return new CpuLearner(state, group, tfjs && new tfjs.Autodiff(sizesOf(state)));
  }

  private constructor(
    private readonly start: TrainerState,
    private readonly group: WorkerGroup,
    /** Without it, the SIMD kernels of each thread differentiate its shards. */
    private readonly autodiff?: Autodiff,
  ) {
    this.optimizer = new Optimizer(start);
  }

  get weights(): Float32Array {
    return this.group.shared.weights;
  }

  async iterate(iteration: number, schedule: Schedule, signal?: AbortSignal): Promise<Iteration> {
    const { group, optimizer } = this;
    const { config } = this.start;
    const { games, horizon, minibatches, epochs } = config.ppo;
    const settings = lossSettings(this.start, schedule);
    const phases: Phases = { rollout: 0, gradient: 0, optimizer: 0 };
    let mark = performance.now();
    const spent = (phase: keyof Phases): void => {
      const now = performance.now();
      phases[phase] += (now - mark) / 1000;
      mark = now;
    };

    group.signal = signal;
    const collected = await group.all('collect', schedule.shaping);
    spent('rollout');

    // A minibatch is a few whole steps of all the games, so its samples are unrelated and lie together in memory.
    const random = new Random(config.seed, 'minibatch', iteration);
    const order = Array.from({ length: horizon }, (_, time) => time);
    const length = horizon / minibatches;
    const statistics = { policyLoss: 0, valueLoss: 0, entropy: 0, kl: 0, clipFraction: 0 };
    for (let epoch = 0; epoch < epochs; epoch++) {
      random.shuffle(order);
      for (let first = 0; first < horizon; first += length) {
        const parts = await this.differentiate(order.slice(first, first + length), settings);
        spent('gradient');
        const means = optimizer.setGradient(parts, games * length);
        STATISTICS.forEach((name, index) => (statistics[name] += means[index] / (minibatches * epochs)));
        await optimizer.step(schedule.learningRate, async (directions) => {
          group.shared.directions.set(directions);
          await group.all('orthogonalize');
          directions.set(group.shared.directions);
        });
        this.weights.set(optimizer.weights);
        spent('optimizer');
      }
    }

    const shards = collected.flatMap(({ totals }) => totals);
    return {
      steps: total(shards, 'steps'),
      games: total(shards, 'games'),
      statistics,
      explainedVariance:
        1 - total(shards, 'errorVariance') / Math.max(total(shards, 'returnVariance'), 1e-12),
      tallies: this.start.population.map((_, style) => {
        const byThread = collected.map(({ tallies }) => tallies[style]);
        return { games: total(byThread, 'games'), wins: total(byThread, 'wins') };
      }),
      phases,
    };
  }

  async setLeague(league: LeagueState): Promise<void> {
    await this.group.all('setLeague', league);
  }

  async save(): Promise<LearnerState> {
    const rollouts = (await this.group.all('save')).flat();
    return { weights: this.weights.slice(), optimizer: this.optimizer.save(), rollouts };
  }

  async stop(): Promise<void> {
    this.autodiff?.dispose();
    await this.group.stop();
  }

  /** The gradient of the summed loss over the steps `times`, in parts, each followed by its statistics. */
  private async differentiate(
    times: readonly number[],
    settings: LossSettings,
  ): Promise<readonly Float32Array[]> {
    const { group, autodiff } = this;
    if (autodiff)
      return [autodiff.gradient(this.weights, (await group.all('samples', times)).flat(), settings)];
    await group.all('differentiate', times, settings);
    return group.shared.gradients;
  }
}
