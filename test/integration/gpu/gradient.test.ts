import { beforeAll, describe, expect, it } from 'vitest';
import { advicePolicy } from '../../../agents/baselines.js';
import { Random } from '../../../env/random.js';
import { useBackend } from '../../../models/tfjs/backend.js';
import { layersModel } from '../../models/networks.js';
import { resolveConfig } from '../../../training/config.js';
import { THREADS } from '../../../training/gpu/kernel.js';
import { GpuLoss, meanStatistics } from '../../../training/gpu/loss.js';
import { GpuNetwork } from '../../../training/gpu/network.js';
import { GpuOptimizer } from '../../../training/gpu/optimizer.js';
import { GpuSamples } from '../../../training/gpu/samples.js';
import { autodiffGradient } from '../../training/tensor-loss.js';
import { lossSettings, OLD_PROB, sampleWidth, STATISTICS, SURE } from '../../../training/ppo/loss.js';
import { Optimizer } from '../../../training/ppo/optimizer.js';
import { scheduleAt } from '../../../training/ppo/schedule.js';
import { formTeam } from '../../../training/ppo/team.js';
import { playedTrajectory, samplesAt } from '../../training/tiny.js';
import { initialState } from '../../../training/initial-state.js';
import { sizesOf } from '../../../training/state.js';
import { floatsIn, lacksAdapter, openDevice, worstError } from './adapter.js';

const random = new Random(1);
const squaredNorm = (values: Float32Array) => values.reduce((sum, value) => sum + value * value, 0);

describe.skipIf(lacksAdapter)("the GPU's gradient", () => {
  beforeAll(() => useBackend('wasm'));

  it.each([
    { hidden: [70, 19, 66], games: 150, capacity: 450, thinning: 1, how: 'in one pass' },
    { hidden: [37], games: 300, capacity: 300, thinning: 3, how: 'thinned, in several passes' },
    { hidden: [330, 70], games: 150, capacity: 450, thinning: 4, how: 'with more weights than threads' },
  ])(
    'matches tfjs autodiff with hidden layers $hidden, $how',
    async ({ hidden, games, capacity, thinning }) => {
      const ppo = { games, shards: 1, horizon: 32, thinning };
      const state = await initialState(resolveConfig({ players: [3, 5], encoder: 'habits', hidden, ppo }));
      const sizes = sizesOf(state);
      const trajectory = playedTrajectory(state, advicePolicy);
      for (let at = OLD_PROB; at < trajectory.labels.length; at += sampleWidth(5))
        if (random.chance(0.4)) trajectory.labels[at] = random.pick([SURE, 0.99]);
      const all = samplesAt(trajectory, [...Array(ppo.horizon).keys()]);
      // Other weights than those that played, so that ratios leave the clip range on both sides.
      const weights = state.weights.map((weight) => weight + random.between(-0.12, 0.12));

      const device = await openDevice();
      const samples = new GpuSamples(device, state);
      device.write(samples.buffers.observations, all.observations);
      device.write(samples.buffers.labels, all.labels);
      const network = new GpuNetwork(device, sizes, weights, capacity);
      const loss = new GpuLoss(device, state, network, samples);
      const settings = { seats: 5, clip: 0.2, entropy: 0.3, valueWeight: 0.7, distillation: 0.3, thinning };
      // An earlier minibatch must leave nothing behind.
      await loss.start([1]);
      loss.differentiate(0, 0, settings);
      await loss.start([9, 31, 5, 20, 2]);
      loss.differentiate(1, 3, settings);

      const [{ rows, ...kept }] = trajectory.samplesOf(
        trajectory.rowsAt([31, 5, 20]),
        samplesAt(trajectory, [31, 5, 20]),
      );
      expect(rows < 3 * games).toBe(thinning > 1);
      const observations = kept.observations.subarray(0, rows * sizes[0]);
      const labels = kept.labels.subarray(0, rows * sampleWidth(5));
      const expected = autodiffGradient(
        await layersModel(sizes, weights),
        { rows, observations, labels },
        settings,
      );
      const gradient = await floatsIn(device, network.gradient);
      const sums = meanStatistics(await floatsIn(device, loss.statistics), 1);
      expect(worstError([...gradient, ...STATISTICS.map((name) => sums[name])], expected)).toBeLessThan(5e-4);
      expect(sums.clipFraction).toBeGreaterThan(5);
      expect(sums.clipFraction).toBeLessThan(3 * games - 5);
      const squares = await floatsIn(device, network.squares);
      expect(squares.reduce((sum, square) => sum + square) / squaredNorm(gradient)).toBeCloseTo(1, 4);
    },
  );

  it('is 0 for a minibatch that thinning has emptied', async () => {
    const ppo = { games: 1, shards: 1, horizon: 2, minibatches: 2, thinning: 2 };
    const state = await initialState(resolveConfig({ encoder: 'derived', hidden: [4], ppo }));
    const device = await openDevice();
    const samples = new GpuSamples(device, state);
    device.write(samples.buffers.labels, new Float32Array(2 * sampleWidth(3)).fill(1));
    const network = new GpuNetwork(device, sizesOf(state), state.weights, 1);
    const loss = new GpuLoss(device, state, network, samples);
    await loss.start([0, 1]);
    const norms = [];
    for (const step of [0, 1]) {
      loss.differentiate(step, step, lossSettings(state, scheduleAt(state)));
      norms.push(squaredNorm(await floatsIn(device, network.gradient)));
    }
    expect(norms.map(Math.sign)).toEqual([1, 0]);
  });
});

describe.skipIf(lacksAdapter)("the GPU's optimizer", () => {
  it.each([
    { optimizer: 'adam', hidden: [700] },
    { optimizer: 'muon', hidden: [20, 70, 9] },
    { optimizer: 'muon', hidden: [20, 131] },
  ] as const)(
    "takes the CPU's steps with $optimizer on $hidden, clipped or not",
    async ({ optimizer, hidden }) => {
      const config = resolveConfig({ hidden: [...hidden], ppo: { optimizer, maxGradientNorm: 1 } });
      const state = await initialState(config);
      const device = await openDevice();
      const network = new GpuNetwork(device, sizesOf(state), state.weights, 1);
      const [gpu, cpu] = [
        new GpuOptimizer(device, network, state),
        new Optimizer(state, formTeam(1, 1, state.weights.length)[0]),
      ];
      const rows = 10;
      for (const size of [1, 0.02, 3]) {
        const gradient = state.weights.map(() => random.between(-size, size));
        device.write(network.gradient, gradient);
        device.write(network.squares, new Float32Array(THREADS).fill(squaredNorm(gradient) / THREADS));
        gpu.step(rows, 0.1);
        cpu.setGradient([gradient], rows);
        cpu.step(0.1);
      }
      expect(worstError(cpu.weights, state.weights)).toBeGreaterThan(0.1);
      expect(worstError(await floatsIn(device, network.weights), cpu.weights)).toBeLessThan(1e-4);
      const [actual, expected] = [await gpu.save(), cpu.save()];
      expect(actual.decays).toEqual(expected.decays);
      for (const moment of ['firstMoment', 'secondMoment'] as const)
        expect(
          squaredNorm(actual[moment].map((value, at) => value - expected[moment][at])) /
            squaredNorm(expected[moment]),
        ).toBeLessThan(1e-9);
    },
  );
});
