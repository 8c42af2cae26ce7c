import * as tf from '@tensorflow/tfjs-core';
import fc from 'fast-check';
import { beforeAll, expect, it, vi } from 'vitest';
import { Random } from '../../env/random.js';
import { DenseNetwork } from '../../models/network.js';
import { useBackend } from '../../models/tfjs/backend.js';
import { TrainableNetwork } from '../../models/trainable-network.js';
import { SEEDED } from '../env/deals.js';
import { layersModel } from './networks.js';

const handlers = () =>
  ['uncaughtException', 'unhandledRejection'].map((event) => process.listenerCount(event));
const handlersBefore = handlers();
beforeAll(() => useBackend('wasm'));

const ACTIVATIONS = ['linear', 'relu', 'tanh', 'elu', 'swish'] as const;
const distance = (found: Float32Array, expected: ArrayLike<number>) =>
  Math.max(...found.map((value, at) => Math.abs(value - expected[at])));

it('equals tfjs in outputs and gradients for any layers, and gives a row the same bits alone and in a batch', async () => {
  const anySizes = fc.array(fc.integer({ min: 1, max: 150 }), { minLength: 2, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(anySizes, fc.integer({ min: 1, max: 9 }), fc.nat(), async (sizes, rows, seed) => {
      const random = new Random(seed);
      const activations = sizes.slice(1).map(() => ACTIVATIONS[random.below(ACTIVATIONS.length)]);
      const network = new TrainableNetwork(sizes, rows, activations);
      network.setWeights(network.weights.map(() => random.between(-0.2, 0.2)));
      network.inputs.set(network.inputs.map(() => (random.chance(0.3) ? 0 : random.between(-1, 1))));
      const slopes = network.outputs.map(() => random.between(-1, 1));
      network.differentiate(rows, () => network.outputGradient.set(slopes));
      const batch = network.outputs.slice();

      const model = await layersModel(sizes, network.weights, activations);
      const outputs = () => model.apply(tf.tensor2d(network.inputs.slice(), [rows, sizes[0]])) as tf.Tensor;
      expect(distance(batch, outputs().dataSync())).toBeLessThan(1e-5);
      const variables = model.weights.map((weight) => weight.read() as tf.Variable);
      const { grads } = tf.variableGrads(
        () => tf.sum(tf.mul(tf.reshape(outputs(), [-1]), slopes)),
        variables,
      );
      const expected = tf.concat(variables.map(({ name }) => tf.reshape(grads[name], [-1]))).dataSync();
      expect(distance(network.gradient, expected)).toBeLessThan(1e-4);

      network.inputs.copyWithin(0, (rows - 1) * sizes[0]);
      network.forward(1);
      expect(network.outputs.slice(0, sizes.at(-1))).toEqual(batch.slice(-sizes.at(-1)!));
    }),
    SEEDED,
  );
});

it.each([
  ['tanh', Math.tanh],
  ['elu', (x) => (x > 0 ? x : Math.expm1(x))],
  ['swish', (x) => x / (1 + Math.exp(-x))],
] as const)('computes %s closely at every scale, and passes NaN on', (activation, exact) => {
  const sums = Array.from({ length: 999 }, (_, at) => Math.fround(Math.sinh((at - 499) / 50) / 20));
  const network = new DenseNetwork([1, 1], sums.length + 3, [activation]);
  network.setWeights(Float32Array.of(1, 0));
  network.inputs.set([...sums, -1e30, 1e30, NaN]);
  network.forward(network.capacity);
  const errors = network.inputs.map(
    (x, at) => Math.abs(network.outputs[at] - exact(x)) / (1 + Math.abs(exact(x))),
  );
  expect(Math.max(...errors.slice(0, -1))).toBeLessThan(1e-6);
  expect(network.outputs.at(-1)).toBeNaN();
});

it.each(ACTIVATIONS)(
  'gives the same bits without WebAssembly, also for very long sums: %s',
  async (activation) => {
    vi.resetModules();
    vi.stubGlobal('WebAssembly', undefined);
    const { DenseNetwork: PlainNetwork } = await import('../../models/network.js');
    const sizes = [2051, 70, 33, 7];
    const activations = [activation, activation, 'linear'] as const;
    const plain = new PlainNetwork(sizes, 3, activations);
    vi.unstubAllGlobals();
    vi.resetModules();
    const outputs = [plain, new DenseNetwork(sizes, 3, activations)].map((network) => {
      const random = new Random(1);
      network.setWeights(network.weights.map(() => random.between(-0.2, 0.2)));
      network.inputs.set(network.inputs.map(() => (random.chance(0.3) ? 0 : random.between(-1, 1))));
      network.forward(3);
      return [...network.outputs];
    });
    expect(new Set(outputs[0]).size).toBe(21);
    expect(outputs[0]).toEqual(outputs[1]);
  },
);

it('leaves the process’s error handlers as they were', () => {
  expect(handlers()).toEqual(handlersBefore);
});
