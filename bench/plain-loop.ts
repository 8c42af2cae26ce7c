import * as tf from '@tensorflow/tfjs-core';
import { outputCount } from '../models/heads.js';
import { layersModel } from '../models/tfjs/layers-model.js';
import type { TrainConfig } from '../training/config.js';
import { League } from '../training/league/league.js';
import { writeAdvantages } from '../training/ppo/advantages.js';
import { Collector, type Forward } from '../training/ppo/collector.js';
import { tensorLoss } from '../training/ppo/autodiff.js';
import { lossSettings, sampleWidth } from '../training/ppo/loss.js';

import { scheduleAt } from '../training/ppo/schedule.js';
import { sizesOf, type TrainerState } from '../training/state.js';

/**
 * The baseline of the training benchmark: the same games, league, network and update as a plain one-thread tfjs
 * loop, with `predict` for the rollouts and `minimize` for the update. Returns a function that runs one iteration
 * and gives its steps.
 */
export function plainLoop(state: TrainerState): () => number {
  const config: TrainConfig = { ...state.config, ppo: { ...state.config.ppo, shards: 1, thinning: 1 } };
  const { games, horizon, minibatches } = config.ppo;
  const schedule = scheduleAt(state);
  const sizes = sizesOf(state);
  const model = layersModel(sizes, state.weights);
  const optimizer = tf.train.adam(schedule.learningRate);
  const league = new League(state, []);
  const collector = new Collector({ ...state, config }, { reward: 'win', league }, 0);
  const { trajectory } = collector;
  const settings = lossSettings({ ...state, config }, schedule);

  const network: Forward = {
    capacity: games,
    inputs: new Float32Array(games * sizes[0]),
    outputs: new Float32Array(games * outputCount(state.encoder.seats)),
    forward() {
      tf.tidy(() => {
        const outputs = model.predict(tf.tensor2d(network.inputs, [games, sizes[0]]), { batchSize: games });
        network.outputs.set((outputs as tf.Tensor).dataSync());
      });
    },
  };

  const length = horizon / minibatches;
  const rows = games * length;
  const buffer = {
    rows,
    observations: new Float32Array(rows * sizes[0]),
    labels: new Float32Array(rows * sampleWidth(state.encoder.seats)),
  };
  return () => {
    const { steps } = collector.collect(network, schedule.shaping);
    writeAdvantages(trajectory, config.ppo);
    for (let first = 0; first < horizon; first += length) {
      const times = Array.from({ length }, (_, time) => first + time);
      for (const samples of trajectory.minibatch(times, buffer))
        optimizer.minimize(() => tf.div(tensorLoss(model, samples, settings).loss, samples.rows));
    }
    return steps;
  };
}
