import * as tf from '@tensorflow/tfjs-core';
import { beforeAll, describe, expect, it } from 'vitest';
import { Random } from '../../env/random.js';
import { layersOf } from '../../models/network.js';
import { useBackend } from '../../models/tfjs/backend.js';
import { resolveConfig } from '../../training/config.js';
import { blocksOf, Optimizer, Orthogonalizer } from '../../training/ppo/optimizer.js';
import { initialState } from '../../training/initial-state.js';
import { formTeam } from '../../training/ppo/team.js';
import { sizesOf, type TrainerState } from '../../training/state.js';

beforeAll(() => useBackend('wasm'));

const random = new Random(1);
const noise = (length: number) => Float32Array.from({ length }, () => random.between(-1, 1));
const stateFor = (ppo: object) => initialState(resolveConfig({ hidden: [6, 9], ppo }));
const optimizerOf = (state: TrainerState) => new Optimizer(state, formTeam(1, 1, state.weights.length)[0]);

describe('Optimizer', () => {
  it("takes the steps of tfjs's Adam", async () => {
    const state = await stateFor({ optimizer: 'adam', maxGradientNorm: 1000 });
    const optimizer = optimizerOf(state);
    const variable = tf.variable(tf.tensor1d(state.weights.slice()));
    const adam = tf.train.adam(0.01, 0.9, 0.99, 1e-7);
    for (let step = 0; step < 20; step++) {
      const gradient = noise(state.weights.length);
      optimizer.setGradient([gradient], 1);
      optimizer.step(0.01);
      adam.applyGradients([{ name: variable.name, tensor: tf.tensor1d(gradient) }]);
    }
    expect([...optimizer.weights]).toEqual(
      [...variable.dataSync()].map((weight) => expect.closeTo(weight, 5)),
    );
  });

  it.each([
    [6, [3, 0, 4]],
    [2.5, [1.5, 0, 2]],
  ])('averages the shards, and clips the norm to %d', async (maxGradientNorm, expected) => {
    const state = await stateFor({ optimizer: 'adam', maxGradientNorm });
    const part = (...head: number[]) => state.weights.map((_, at) => head[at] ?? 0);
    const optimizer = optimizerOf(state);
    optimizer.setGradient([part(2, 0, 5), part(4, 0, 3)], 2);
    optimizer.step(0);
    const moment = optimizer.save().firstMoment;
    expected.forEach((value, at) => expect(moment[at]).toBeCloseTo(value / 10, 6));
  });

  it('moves hidden kernels by Muon, and biases and heads by Adam', async () => {
    const state = await stateFor({ optimizer: 'muon', maxGradientNorm: 1000 });
    const [muon, adam] = [state, await stateFor({ optimizer: 'adam', maxGradientNorm: 1000 })].map(
      optimizerOf,
    );
    const gradients = [noise(state.weights.length), noise(state.weights.length)];
    for (const [step, gradient] of gradients.entries()) {
      for (const optimizer of [muon, adam]) optimizer.setGradient([gradient], 1);
      // The first step only builds momentum.
      adam.step(step);
      muon.step(step);
    }

    const expected = adam.weights.slice();
    for (const { inputs, units, kernel, bias } of layersOf(sizesOf(state)).slice(0, 2)) {
      const [old, now] = gradients.map((gradient) =>
        tf.tensor2d(gradient.slice(kernel, bias), [inputs, units]),
      );
      // As Jordan et al. write it: on the wide side, from the momentum 0.9 × old + now.
      let x = tf.transpose(tf.add(now, tf.mul(tf.add(tf.mul(old, 0.9), now), 0.9)));
      x = tf.div(x, tf.norm(x));
      for (let round = 0; round < 5; round++) {
        const gram = tf.matMul(x, x, false, true);
        const factor = tf.add(tf.mul(gram, -4.775), tf.mul(tf.matMul(gram, gram), 2.0315));
        x = tf.add(tf.mul(x, 3.4445), tf.matMul(factor, x));
      }
      const update = tf.mul(tf.transpose(x), 0.2 * Math.sqrt(units)).dataSync();
      expected.set(
        state.weights.slice(kernel, bias).map((weight, at) => weight - update[at]),
        kernel,
      );
    }
    expect(Math.max(...expected.map((weight, at) => Math.abs(weight - muon.weights[at])))).toBeLessThan(1e-4);
    expect(muon.weights).not.toEqual(adam.weights);
  });
});

describe("Muon's blocks", () => {
  const firstLayer = (inputs: number, units: number) => layersOf([inputs, units, 1])[0];
  const stepOf = (blocks: ReturnType<typeof blocksOf>, gradient: Float32Array) => {
    const directions = gradient.slice();
    for (const block of blocks) new Orthogonalizer(block).apply(gradient, directions);
    return directions;
  };

  it.each([
    [128, [128]],
    [129, [65, 64]],
    [512, [128, 128, 128, 128]],
  ])('split %d units into %j', (units, widths) => {
    expect(blocksOf(firstLayer(5, units)).map(({ columns }) => columns)).toEqual(widths);
  });

  it('each turn as a layer of their own would', () => {
    const [inputs, units] = [10, 129];
    const gradient = noise(inputs * units);
    const blocks = blocksOf(firstLayer(inputs, units));
    const step = stepOf(blocks, gradient);
    for (const { firstColumn, columns } of blocks) {
      const cut = (values: Float32Array) =>
        values.filter((_, at) => at % units >= firstColumn && at % units < firstColumn + columns);
      const alone = stepOf(blocksOf(firstLayer(inputs, columns)), cut(gradient));
      cut(step).forEach((value, at) => expect(value).toBeCloseTo(alone[at] * Math.sqrt(65 / columns), 5));
    }
  });

  it.each([
    [20, 300, 0.2],
    [200, 300, 0.2],
    [600, 300, 0.2 * Math.sqrt(300 / 600)],
  ])('make the step of a whole kernel of %d × %d', (inputs, units, size) => {
    const step = stepOf(blocksOf(firstLayer(inputs, units)), noise(inputs * units));
    const rootMeanSquare = Math.sqrt(step.reduce((sum, value) => sum + value * value, 0) / step.length);
    // The iteration leaves singular values between about 0.7 and 1.2.
    expect(rootMeanSquare / size).toBeGreaterThan(0.7);
    expect(rootMeanSquare / size).toBeLessThan(1.2);
  });
});
