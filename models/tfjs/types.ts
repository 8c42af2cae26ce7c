import type * as core from '@tensorflow/tfjs-core';
import type * as layers from '@tensorflow/tfjs-layers';
import type { LayersModel } from '../layers-model.js';

/** @internal tfjs's own types would make every caller set `skipLibCheck`, so the package shows only `LayersApi`. */
export type Tensorflow = Omit<typeof core & typeof layers, 'default'>;

// oxfmt-ignore
type LayerName =
  | 'inputLayer' | 'dense' | 'activation' | 'elu' | 'reLU' | 'leakyReLU' | 'prelu' | 'softmax' | 'layerNormalization'
  | 'flatten' | 'reshape' | 'permute' | 'repeatVector' | 'cropping2D' | 'zeroPadding2d' | 'upSampling2d' | 'rescaling'
  | 'add' | 'average' | 'concatenate' | 'maximum' | 'minimum' | 'multiply' | 'dot' | 'embedding'
  | `conv${1 | 2 | 3}d` | 'conv2dTranspose' | 'separableConv2d' | 'depthwiseConv2d'
  | `${'max' | 'average'}Pooling${1 | 2 | 3}d` | `global${'Max' | 'Average'}Pooling${1 | 2}d`
  | `${'gru' | 'lstm' | 'simpleRNN' | 'convLstm2d'}${'' | 'Cell'}` | 'rnn' | 'bidirectional' | 'timeDistributed';

// oxfmt-ignore
type InitializerName =
  | 'zeros' | 'ones' | 'constant' | 'identity' | 'orthogonal' | 'truncatedNormal' | 'varianceScaling'
  | `${'random' | 'glorot' | 'he' | 'leCun'}${'Normal' | 'Uniform'}`;

/** It is written as a method, whose parameters TypeScript compares both ways, so that tfjs's own types fit it. */
type Factory<Made> = { make(config?: object): Made }['make'];

interface Layer {
  trainable: boolean;
  apply(inputs: object): object;
}

interface Model extends Layer, LayersModel {
  readonly layers: readonly Layer[];
}

/** As much of TensorFlow.js as building a network takes, in outline. */
export interface LayersApi {
  sequential(config?: { layers?: object[]; name?: string }): Model & { add(layer: object): void };
  model(config: { inputs: object; outputs: object; name?: string }): Model;
  input: Factory<object>;
  layers: Record<LayerName, Factory<Layer>>;
  initializers: Record<InitializerName, Factory<object>>;
  regularizers: Record<'l1' | 'l2' | 'l1l2', Factory<object>>;
}
