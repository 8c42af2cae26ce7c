import type { Tensor } from '@tensorflow/tfjs-core';
import { topologyOf } from '../models/dense-stack.js';
import { buildLayersModel } from '../models/layers-network.js';
import { tf } from '../models/tfjs/backend.js';
import type { TrainConfig } from '../training/config.js';
import { League } from '../training/league/league.js';
import { writeAdvantages } from '../training/ppo/advantages.js';
import { Collector, type Forward } from '../training/ppo/collector.js';
import { lossSettings, sampleWidth } from '../training/ppo/loss.js';
import { scheduleAt } from '../training/ppo/schedule.js';
import { architectureIn, type TrainerState } from '../training/state.js';
import { tensorLoss } from '../test/training/tensor-loss.js';

/**
 * The baseline of the training benchmark: the same games, league, network and update as a plain one-thread tfjs
 * loop, with `predict` for the rollouts and `minimize` for the update. Returns a function that runs one iteration
 * and gives its steps.
 */
export async function plainLoop(state: TrainerState): Promise<() => number> {
  const config: TrainConfig = { ...state.config, ppo: { ...state.config.ppo, shards: 1, thinning: 1 } };
  const { games, horizon, minibatches } = config.ppo;
  const schedule = scheduleAt(state);
  const topology = topologyOf(architectureIn(state));
  const { inputs } = topology;
  const model = await buildLayersModel(tf, { topology, weights: state.weights });
  const optimizer = tf.train.adam(schedule.learningRate);
  const league = new League(state, []);
  const collector = new Collector({ ...state, config }, { reward: 'win', league }, 0);
  const { trajectory } = collector;
  const settings = lossSettings({ ...state, config }, schedule);

  const network: Forward = {
    capacity: games,
    inputs: new Float32Array(games * inputs),
    outputs: new Float32Array(games * topology.outputs),
    forward() {
      tf.tidy(() => {
        const outputs = model.predict(tf.tensor2d(network.inputs, [games, inputs]), { batchSize: games });
        network.outputs.set((outputs as Tensor).dataSync());
      });
    },
  };

  const length = horizon / minibatches;
  const rows = games * length;
  const buffer = {
    rows,
    observations: new Float32Array(rows * inputs),
    labels: new Float32Array(rows * sampleWidth(state.encoder.seats)),
  };
  return () => {
    const { steps } = collector.collect(network, schedule.shaping);
    writeAdvantages(trajectory, config.ppo);
    for (let first = 0; first < horizon; first += length) {
      const times = Array.from({ length }, (_, time) => first + time);
      for (const samples of trajectory.samplesOf(trajectory.rowsAt(times), buffer))
        optimizer.minimize(() => tf.div(tensorLoss(model, samples, settings).loss, samples.rows));
    }
    return steps;
  };
}
