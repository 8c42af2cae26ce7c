import type { LayersModel, SymbolicTensor } from '@tensorflow/tfjs-layers';
import { fromDenseLayers } from '../../models/dense-stack.js';
import { buildLayersModel } from '../../models/layers-network.js';
import type { Tensorflow } from '../../models/tfjs/types.js';
import { layersOf, reluActivations } from '../../models/network.js';
import { tf } from '../../models/tfjs/backend.js';

type Layer = InstanceType<Tensorflow['layers']['Layer']>;

interface Context {
  tf: Tensorflow;
  inputs: number;
  outputs: number;
}

export const stack =
  (activation: string, last = 'linear') =>
  ({ tf, inputs, outputs }: Context) =>
    tf.sequential({
      layers: [
        tf.layers.dense({ units: 12, activation: activation as 'tanh', inputShape: [inputs] }),
        tf.layers.dense({ units: outputs, activation: last as 'linear', biasInitializer: 'randomNormal' }),
      ],
    });

export function residual({ tf, inputs, outputs }: Context) {
  const input = tf.input({ shape: [inputs] });
  const first = tf.layers.dense({ units: 8, activation: 'tanh' }).apply(input) as SymbolicTensor;
  const second = tf.layers.dense({ units: 8, activation: 'relu' }).apply(first) as SymbolicTensor;
  const heads = tf.layers.dense({ units: outputs }).apply(tf.layers.add().apply([first, second]));
  return tf.model({ inputs: input, outputs: heads as SymbolicTensor });
}

export function convolution({ tf, inputs, outputs }: Context) {
  return tf.sequential({
    layers: [
      tf.layers.reshape({ targetShape: [inputs, 1], inputShape: [inputs] }),
      tf.layers.conv1d({ filters: 2, kernelSize: 3, activation: 'relu' }),
      tf.layers.flatten(),
      tf.layers.dense({ units: outputs }),
    ],
  });
}

/** Its cells start from orthogonal weights. */
export function recurrent({ tf, inputs, outputs }: Context) {
  return tf.sequential({
    layers: [
      tf.layers.dense({ units: 6, inputShape: [inputs] }),
      tf.layers.reshape({ targetShape: [2, 3] }),
      tf.layers.bidirectional({ layer: tf.layers.gru({ units: 2, returnSequences: true }) as never }),
      tf.layers.rnn({ cell: [tf.layers.gruCell({ units: 3 }), tf.layers.lstmCell({ units: 4 })] }),
      tf.layers.dense({ units: outputs }),
    ],
  });
}

/** A trunk under the head of the logit and that of the other outputs, which are `joined` or left apart. */
export const twoHeads =
  ({ joined = false, policy = 'linear', value = 'linear' } = {}) =>
  ({ tf, inputs, outputs }: Context) => {
    const input = tf.input({ shape: [inputs] });
    const trunk = tf.layers.dense({ units: 8, activation: 'tanh' }).apply(input);
    const heads = [
      tf.layers.dense({ units: 1, activation: policy as 'linear', name: 'policy' }).apply(trunk),
      tf.layers.dense({ units: outputs - 1, activation: value as 'linear', name: 'value' }).apply(trunk),
    ] as SymbolicTensor[];
    return tf.model({
      inputs: input,
      outputs: joined ? (tf.layers.concatenate().apply(heads) as SymbolicTensor) : heads,
    });
  };

/** `network`, and then more layers. */
export const followed =
  (network: (context: Context) => LayersModel, more: (context: Context) => Layer[]) => (context: Context) => {
    const input = context.tf.input({ shape: [context.inputs] });
    const outputs = [network(context), ...more(context)].reduce(
      (tensor, layer) => layer.apply(tensor) as SymbolicTensor,
      input,
    );
    return context.tf.model({ inputs: input, outputs });
  };

export const reshapes = ({ tf, outputs }: Context) => [
  tf.layers.reshape({ targetShape: [outputs, 1] }),
  tf.layers.flatten(),
];

/** `layer` between two dense ones. */
export const around =
  (layer: (tf: Tensorflow) => Layer) =>
  ({ tf, inputs, outputs }: Context) =>
    tf.sequential({
      layers: [
        tf.layers.dense({ units: 8, inputShape: [inputs] }),
        layer(tf),
        tf.layers.dense({ units: outputs }),
      ],
    });

/** Dense layers with these weights, in stock tfjs. */
export function layersModel(
  sizes: readonly number[],
  weights: Float32Array,
  activations = reluActivations(sizes),
) {
  const layers = layersOf(sizes).map(({ kernel, bias, end }, at) => ({
    kernel: weights.subarray(kernel, bias),
    bias: weights.subarray(bias, end),
    activation: activations[at],
  }));
  return buildLayersModel(tf, fromDenseLayers(layers));
}
