import type { LayersModel } from '@tensorflow/tfjs-layers';
import { Random } from '../../env/random.js';
import type { Model } from '../../models/model.js';
import { assignWeights, layersModel } from '../../models/tfjs/layers-model.js';
import { isSnapshotDue } from '../league/league.js';
import { modelOf, sizesOf, type TrainerState } from '../state.js';
import { autodiffGradient, joinSamples } from './autodiff.js';
import { clipNorm, GradientSum } from './gradient-sum.js';
import { type LossSettings, STATISTICS } from './loss.js';
import { Optimizer } from './optimizer.js';
import { scheduleAt } from './schedule.js';
import { WorkerGroup } from './worker-group.js';

/** What one iteration learned. It depends on the config alone, and not on the machine. */
export type Learning = Record<
  (typeof STATISTICS)[number] | 'explainedVariance' | 'learningRate' | 'games',
  number
>;

/** Seconds spent on each phase of an iteration. */
export type Phases = Record<'rollout' | 'gradient' | 'optimizer', number>;

function total<Key extends string>(rows: readonly Record<Key, number>[], key: Key): number {
  return rows.reduce((sum, row) => sum + row[key], 0);
}

/** PPO, one iteration at a time. It touches no file. */
export class Trainer {
  steps: number;
  iteration: number;
  private readonly snapshots: Float32Array[];
  private readonly optimizer: Optimizer;
  private readonly sum: GradientSum;
  /** The tensorflow backend differentiates this model. The wasm one leaves that to the SIMD kernels. */
  private readonly autodiff?: LayersModel;

  /** The config's tfjs backend must be running. */
  static async start(state: TrainerState, workers: number): Promise<Trainer> {
    return new Trainer(state, await WorkerGroup.start(state, workers));
  }

  private constructor(
    private readonly start: TrainerState,
    private readonly group: WorkerGroup,
  ) {
    this.steps = start.steps;
    this.iteration = start.iteration;
    this.snapshots = [...start.snapshots];
    this.optimizer = new Optimizer(start.weights, start.optimizer);
    this.sum = new GradientSum(start.config.ppo.shards, start.weights.length + STATISTICS.length);
    if (start.config.backend === 'tensorflow') this.autodiff = layersModel(sizesOf(start), start.weights);
  }

  /** Plays a stretch of every game, then learns from it. */
  async iterate(): Promise<{ learning: Learning; phases: Phases }> {
    const { group } = this;
    const { config, encoder } = this.start;
    const { games, horizon, minibatches, epochs, clip, valueWeight, maxGradientNorm } = config.ppo;
    const { learningRate, entropy, shaping } = scheduleAt(config, this.steps);
    const settings: LossSettings = { seats: encoder.seats, clip, entropy, valueWeight };
    const phases: Phases = { rollout: 0, gradient: 0, optimizer: 0 };
    let mark = performance.now();
    const spent = (phase: keyof Phases): void => {
      const now = performance.now();
      phases[phase] += (now - mark) / 1000;
      mark = now;
    };

    const played = await group.all('collect', shaping);
    spent('rollout');

    // A minibatch is a few whole steps of all the games, so its samples are unrelated and lie together in memory.
    const random = new Random(config.seed, 'minibatch', this.iteration);
    const order = Array.from({ length: horizon }, (_, time) => time);
    const length = horizon / minibatches;
    const means = { policyLoss: 0, valueLoss: 0, entropy: 0, kl: 0, clipFraction: 0 };
    for (let epoch = 0; epoch < epochs; epoch++) {
      random.shuffle(order);
      for (let first = 0; first < horizon; first += length) {
        const parts = await this.differentiate(order.slice(first, first + length), settings);
        spent('gradient');
        const mean = this.sum.of(parts, 1 / (games * length));
        const gradient = mean.subarray(0, group.weights.length);
        STATISTICS.forEach(
          (name, index) => (means[name] += mean[gradient.length + index] / (minibatches * epochs)),
        );
        group.weights.set(this.optimizer.step(clipNorm(gradient, maxGradientNorm), learningRate));
        spent('optimizer');
      }
    }
    if (!group.weights.every(Number.isFinite) || !Object.values(means).every(Number.isFinite)) {
      throw new Error(
        `the loss or a weight became NaN after ${this.steps} steps: try a lower ppo.learningRate`,
      );
    }

    this.steps += total(played, 'steps');
    this.iteration++;
    if (isSnapshotDue(config, this.steps, this.snapshots.length)) {
      const snapshot = group.weights.slice();
      this.snapshots.push(snapshot);
      await group.all('addSnapshot', snapshot);
    }
    const explainedVariance =
      1 - total(played, 'errorVariance') / Math.max(total(played, 'returnVariance'), 1e-12);
    return { learning: { ...means, explainedVariance, learningRate, games: total(played, 'games') }, phases };
  }

  model(): Model {
    return modelOf(this.start, this.group.weights.slice(), this.steps);
  }

  async state(): Promise<TrainerState> {
    return {
      ...this.start,
      steps: this.steps,
      iteration: this.iteration,
      weights: this.group.weights.slice(),
      optimizer: this.optimizer.save(),
      snapshots: [...this.snapshots],
      rollouts: await this.group.all('save'),
    };
  }

  async stop(): Promise<void> {
    this.optimizer.dispose();
    this.autodiff?.dispose();
    await this.group.stop();
  }

  /** The gradient of the summed loss over the steps `times`, in parts, each followed by its statistics. */
  private async differentiate(
    times: readonly number[],
    settings: LossSettings,
  ): Promise<readonly Float32Array[]> {
    const { group, autodiff } = this;
    if (!autodiff) {
      await group.all('differentiate', times, settings);
      return group.results;
    }
    assignWeights(autodiff, sizesOf(this.start), group.weights);
    return [autodiffGradient(autodiff, joinSamples(await group.all('samples', times)), settings)];
  }
}
