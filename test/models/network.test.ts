import * as tf from '@tensorflow/tfjs-core';
import fc from 'fast-check';
import { beforeAll, expect, it, vi } from 'vitest';
import { Random } from '../../env/random.js';
import { ReluNetwork } from '../../models/network.js';
import { useBackend } from '../../models/tfjs/backend.js';
import { SEEDED } from '../env/deals.js';
import { layersModel } from './networks.js';

const handlers = () =>
  ['uncaughtException', 'unhandledRejection'].map((event) => process.listenerCount(event));
const handlersBefore = handlers();
beforeAll(() => useBackend('wasm'));

it('equals tfjs within 1e-5 for any layer sizes, and gives a row the same bits alone and in a batch', async () => {
  const anySizes = fc.array(fc.integer({ min: 1, max: 150 }), { minLength: 2, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(anySizes, fc.integer({ min: 1, max: 9 }), fc.nat(), async (sizes, rows, seed) => {
      const random = new Random(seed);
      const network = new ReluNetwork(sizes, rows);
      network.setWeights(network.weights.map(() => random.between(-0.2, 0.2)));
      network.inputs.set(network.inputs.map(() => (random.chance(0.3) ? 0 : random.between(-1, 1))));
      network.forward(rows);
      const batch = network.outputs.slice();

      const model = await layersModel(sizes, network.weights);
      const expected = (
        model.predict(tf.tensor2d(network.inputs.slice(), [rows, sizes[0]])) as tf.Tensor
      ).dataSync();
      expect(Math.max(...batch.map((value, at) => Math.abs(value - expected[at])))).toBeLessThan(1e-5);

      network.inputs.copyWithin(0, (rows - 1) * sizes[0]);
      network.forward(1);
      expect(network.outputs.slice(0, sizes.at(-1))).toEqual(batch.slice(-sizes.at(-1)!));
    }),
    SEEDED,
  );
});

it('gives the same bits without WebAssembly, also for sums too long for one list of terms', async () => {
  vi.resetModules();
  vi.stubGlobal('WebAssembly', undefined);
  const { ReluNetwork: PlainNetwork } = await import('../../models/network.js');
  const sizes = [2051, 70, 33, 7];
  const plain = new PlainNetwork(sizes, 3);
  vi.unstubAllGlobals();
  vi.resetModules();
  const outputs = [plain, new ReluNetwork(sizes, 3)].map((network) => {
    const random = new Random(1);
    network.setWeights(network.weights.map(() => random.between(-0.2, 0.2)));
    network.inputs.set(network.inputs.map(() => (random.chance(0.3) ? 0 : random.between(-1, 1))));
    network.forward(3);
    return [...network.outputs];
  });
  expect(new Set(outputs[0]).size).toBe(21);
  expect(outputs[0]).toEqual(outputs[1]);
});

it('leaves the process’s error handlers as they were', () => {
  expect(handlers()).toEqual(handlersBefore);
});
