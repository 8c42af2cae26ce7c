import * as tf from '@tensorflow/tfjs-core';
import { outputCount } from '../models/heads.js';
import { layersModel } from '../models/tfjs/layers-model.js';
import type { TrainConfig } from '../training/config.js';
import { League } from '../training/league/league.js';
import { joinSamples, tensorLoss } from '../training/ppo/autodiff.js';
import { lossSettings } from '../training/ppo/loss.js';
import { type Forward, Rollout } from '../training/ppo/rollout.js';
import { scheduleAt } from '../training/ppo/schedule.js';
import { sizesOf, type TrainerState } from '../training/state.js';

/**
 * The baseline of the training benchmark: the same games, league, network and update as a plain one-thread tfjs
 * loop, with `predict` for the rollouts and `minimize` for the update. Returns a function that runs one iteration
 * and gives its steps. Only the league's frozen networks still run on the kernels, which favours the baseline.
 */
export function plainLoop(state: TrainerState): () => Promise<number> {
  const config: TrainConfig = { ...state.config, ppo: { ...state.config.ppo, shards: 1, thinning: 1 } };
  const { games, horizon, minibatches } = config.ppo;
  const schedule = scheduleAt(config, state.steps);
  const sizes = sizesOf(state);
  const model = layersModel(sizes, state.weights);
  const optimizer = tf.train.adam(schedule.learningRate);
  const league = new League(state, []);
  const rollout = new Rollout({ ...state, config }, { reward: 'win', matchmaker: league }, 0);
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

  return async () => {
    const { steps } = await rollout.collect(network, schedule.shaping);
    const length = horizon / minibatches;
    for (let first = 0; first < horizon; first += length) {
      const samples = joinSamples(
        Array.from({ length }, (_, time) => rollout.samplesAt(first + time, games)).flat(),
      );
      optimizer.minimize(() => tf.div(tensorLoss(model, samples, settings).loss, samples.rows));
    }
    return steps;
  };
}
