import * as tf from '@tensorflow/tfjs-core';
import { layers, type LayersModel, sequential } from '@tensorflow/tfjs-layers';
import { layersOf } from '../network.js';

/** The network as a tfjs model, with these weights. The caller disposes of it. */
export function layersModel(sizes: readonly number[], weights: Float32Array): LayersModel {
  const last = sizes.length - 2;
  const model = sequential({
    name: 'nothanks',
    layers: layersOf(sizes).map(({ inputs, units }, index) =>
      layers.dense({
        name: index === last ? 'heads' : `hidden${index + 1}`,
        units,
        activation: index === last ? 'linear' : 'relu',
        kernelInitializer: 'zeros',
        ...(index === 0 && { inputShape: [inputs] }),
      }),
    ),
  });
  assignWeights(model, sizes, weights);
  return model;
}

export function assignWeights(model: LayersModel, sizes: readonly number[], weights: Float32Array): void {
  tf.tidy(() => {
    model.setWeights(
      layersOf(sizes).flatMap(({ inputs, units, kernel, bias, end }) => [
        tf.tensor2d(weights.slice(kernel, bias), [inputs, units]),
        tf.tensor1d(weights.slice(bias, end)),
      ]),
    );
  });
}
