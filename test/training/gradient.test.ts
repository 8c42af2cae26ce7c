import { beforeAll, describe, expect, it } from 'vitest';
import { advicePolicy } from '../../agents/baselines.js';
import { Random } from '../../env/random.js';
import { useBackend } from '../../models/tfjs/backend.js';
import { layersModel } from '../models/networks.js';
import { TrainableNetwork } from '../../models/trainable-network.js';
import { resolveConfig } from '../../training/config.js';
import { autodiffGradient } from './tensor-loss.js';
import { lossGradient, OLD_PROB, sampleWidth, SURE, TEACHER_PROB } from '../../training/ppo/loss.js';
import { playedTrajectory, samplesAt } from './tiny.js';
import { initialState } from '../../training/initial-state.js';
import { sizesOf } from '../../training/state.js';
import { policyFrom } from '../agents/policies.js';

beforeAll(() => useBackend('wasm'));

describe('the fast gradient', () => {
  it.each([[[64, 64]], [[37]], [[15, 19, 11]]])(
    'matches tfjs autodiff with hidden layers %j',
    async (hidden) => {
      const config = resolveConfig({ players: [3, 5], hidden, ppo: { games: 50, shards: 1, horizon: 64 } });
      const state = await initialState(config);
      const network = new TrainableNetwork(sizesOf(state), 150);
      const samples = samplesAt(playedTrajectory(state, advicePolicy), [5, 40, 63]);
      // Other weights than those that played, so that ratios leave the clip range on both sides.
      const random = new Random(1);
      const weights = state.weights.map((weight) => weight + random.between(-0.3, 0.3));
      network.setWeights(weights);

      const settings = {
        seats: 5,
        clip: 0.2,
        entropy: 0.3,
        valueWeight: 0.7,
        distillation: 0.3,
        thinning: 3,
      };
      // Some of the moves become sure ones, which count three times.
      for (let row = 0; row < 150; row += 17) samples.labels[row * sampleWidth(5) + OLD_PROB] = 0.95;
      const sums = new Float64Array(6);
      network.inputs.set(samples.observations);
      network.forward(samples.rows);
      lossGradient(samples, network.outputs, settings, network.outputGradient, sums);
      network.backward(samples.rows);
      expect(sums[4]).toBeGreaterThan(5);
      expect(sums[4]).toBeLessThan(145);

      const expected = autodiffGradient(await layersModel(sizesOf(state), weights), samples, settings);
      const errors = [...network.gradient, ...sums].map(
        (value, at) => Math.abs(value - expected[at]) / (1 + Math.abs(expected[at])),
      );
      expect(errors).toHaveLength(expected.length);
      expect(Math.max(...errors)).toBeLessThan(2e-4);
    },
  );
});

it('a thinned minibatch holds every unsure move, and one in so many of the sure ones', async () => {
  const config = resolveConfig({
    start: 'champion-1',
    hidden: [128, 128],
    ppo: { games: 64, horizon: 32, shards: 1, thinning: 4 },
  });
  const state = await initialState(config);
  const trajectory = playedTrajectory(state, policyFrom({ takeChance: () => 1 }));

  const [inputs, width] = [sizesOf(state)[0], sampleWidth(7)];
  const rowsOf = ({ rows, observations, labels }) =>
    Array.from({ length: rows }, (_, row) => ({
      isSure: labels[row * width + OLD_PROB] >= SURE,
      isTaught: labels[row * width + TEACHER_PROB] === 1,
      text: [
        ...observations.subarray(row * inputs, (row + 1) * inputs),
        ...labels.subarray(row * width, (row + 1) * width),
      ].join(),
    }));
  const times = Array.from({ length: 32 }, (_, time) => time);
  const buffer = {
    rows: 50,
    observations: new Float32Array(50 * inputs),
    labels: new Float32Array(50 * width),
  };
  const all = rowsOf(samplesAt(trajectory, times));
  const kept = Array.from(trajectory.samplesOf(trajectory.rowsAt(times), buffer), rowsOf).flat();

  expect(kept.filter(({ isSure }) => !isSure)).toEqual(all.filter(({ isSure }) => !isSure));
  expect(all.map(({ text }) => text)).toEqual(expect.arrayContaining(kept.map(({ text }) => text)));
  const [sure, keptSure] = [all, kept].map((rows) => rows.filter(({ isSure }) => isSure).length);
  expect(sure).toBeGreaterThan(1000);
  expect((4 * keptSure) / sure).toBeCloseTo(1, 1);
  // A teacher may be slow, so it is asked about the kept moves and no others.
  expect(all.filter(({ isTaught }) => isTaught)).toEqual(kept);
});
