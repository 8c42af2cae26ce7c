// Every layer of tfjs, between two dense ones: as a run computes it, against the cpu backend and a difference quotient.
import { createRequire } from 'node:module';
import type { Tensor, Variable } from '@tensorflow/tfjs-core';
import type { LayersModel, SymbolicTensor } from '@tensorflow/tfjs-layers';
import { beforeEach, expect, it } from 'vitest';
import { Random } from '../../env/random.js';
import { dataOf } from '../../models/layers-model.js';
import { tf, useBackend } from '../../models/tfjs/backend.js';
import { seededTensorflow } from '../../models/tfjs/seeded.js';
import { TrainableLayersNetwork } from '../../models/tfjs/trainable.js';

createRequire(import.meta.url)('@tensorflow/tfjs-backend-cpu');

beforeEach(() => useBackend('wasm'));

const { layers } = seededTensorflow(1);
const [INPUTS, OUTPUTS, ROWS] = [3, 2, 3];
const [ROW, SEQUENCE, IMAGE, VOLUME] = [[6], [5, 3], [3, 5, 2], [3, 3, 3, 2]];
const conv = { filters: 2, kernelSize: 2 };
const pool = { poolSize: 2 };
const padded = { poolSize: 2, padding: 'same' };
const MERGES = ['add', 'average', 'concatenate', 'maximum', 'minimum', 'multiply', 'dot'];

type Case = [layer: string, shape: number[], config?: object];
const each = (names: string, shape: number[], config?: object) =>
  names.split(' ').map((name): Case => [name, shape, config]);

const SOUND: Case[] = [
  ...'elu hardSigmoid relu relu6 selu sigmoid softmax logSoftmax softplus softsign tanh swish mish gelu'
    .split(' ')
    .map((activation): Case => ['activation', ROW, { activation }]),
  ...each('elu reLU leakyReLU prelu softmax batchNormalization layerNormalization', ROW),
  ...each('dropout gaussianDropout alphaDropout spatialDropout1d', SEQUENCE, { rate: 0.5 }),
  ...each('dense gru lstm simpleRNN', SEQUENCE, { units: 2 }),
  ...each('globalAveragePooling1d globalMaxPooling1d flatten', SEQUENCE),
  ...each('globalAveragePooling2d globalMaxPooling2d zeroPadding2d', IMAGE),
  ...each(MERGES.join(' '), ROW, { axes: -1 }),
  ['reLU', ROW, { maxValue: 0.5 }],
  ['leakyReLU', ROW, { alpha: 0.1 }],
  ['softmax', SEQUENCE, { axis: -1 }],
  ['flatten', IMAGE, { dataFormat: 'channelsFirst' }],
  ['gru', SEQUENCE, { units: 2, goBackwards: true, recurrentActivation: 'sigmoid' }],
  ['gaussianNoise', ROW, { stddev: 1 }],
  ['prelu', SEQUENCE, { sharedAxes: [1] }],
  ['layerNormalization', IMAGE, { axis: [1, 3], epsilon: 0.1 }],
  ['averagePooling1d', SEQUENCE, pool],
  ['averagePooling2d', IMAGE, pool],
  ['averagePooling3d', VOLUME, pool],
  ['cropping2D', IMAGE, { cropping: 1 }],
  ['repeatVector', ROW, { n: 2 }],
  ['reshape', ROW, { targetShape: [2, 3] }],
  ['permute', IMAGE, { dims: [3, 1, 2] }],
  ['rescaling', ROW, { scale: 2, offset: 1 }],
  ['timeDistributed', SEQUENCE, { layer: layers.dense({ units: 2 }) }],
  ['bidirectional', SEQUENCE, { layer: layers.gru({ units: 2 }) }],
  ['rnn', SEQUENCE, { cell: [layers.simpleRNNCell({ units: 2 }), layers.lstmCell({ units: 2 })] }],
];

const REFUSED: Record<string, Case[]> = {
  'the wasm backend has no gradient for': [
    ['embedding', [1], { inputDim: 99, outputDim: 2 }],
    ['conv1d', SEQUENCE, conv],
    ...each('conv2d conv2dTranspose separableConv2d', IMAGE, conv),
    ['depthwiseConv2d', IMAGE, { kernelSize: 2 }],
    ['conv3d', VOLUME, conv],
    ['convLstm2d', VOLUME, conv],
    ['maxPooling1d', SEQUENCE, pool],
    ['maxPooling2d', IMAGE, pool],
    ['averagePooling1d', SEQUENCE, padded],
    ['averagePooling2d', IMAGE, padded],
    ['averagePooling3d', VOLUME, padded],
    ['upSampling2d', IMAGE],
  ],
  'tfjs has no gradient for': [
    ['centerCrop', IMAGE, { height: 2, width: 2 }],
    ...each('masking thresholdedReLU', SEQUENCE),
    ['conv1d', SEQUENCE, { ...conv, dilationRate: 2 }],
    ['categoryEncoding', [1], { numTokens: 99, outputMode: 'count' }],
  ],
  'tfjs cannot run': [
    ['conv1d', SEQUENCE, { ...conv, padding: 'causal' }],
    ['softmax', SEQUENCE, { axis: 1 }],
    ['resizing', IMAGE, { height: 2, width: 2 }],
  ],
  'cannot use': [
    ['conv1d', SEQUENCE, { ...conv, dataFormat: 'channelsFirst' }],
    ['prelu', SEQUENCE, { sharedAxes: [2] }],
    ['conv3dTranspose', VOLUME, conv],
    ['maxPooling3d', VOLUME, padded],
    ['randomWidth', IMAGE, { factor: 0.5 }],
  ],
};

function modelWith([name, shape, config]: Case): LayersModel {
  const input = tf.input({ shape: [INPUTS] });
  const units = shape.reduce((size, length) => size * length);
  const source = () => layers.reshape({ targetShape: shape }).apply(layers.dense({ units }).apply(input));
  const result = layers[name]({ ...config, name: 'tried' }).apply(
    MERGES.includes(name) ? [source(), source()] : source(),
  );
  // It declares a shape that no layer can follow.
  if (name === 'randomWidth') return tf.model({ inputs: input, outputs: result });
  const flat = result.shape.length > 2 ? layers.flatten().apply(result) : result;
  return tf.model({
    inputs: input,
    outputs: layers.dense({ units: OUTPUTS }).apply(flat) as SymbolicTensor,
  });
}

const close = (values: ArrayLike<number>) => Array.from(values, (value) => expect.closeTo(value, 3));

it.each(SOUND)('%s on %j is right: %#', async (...tried) => {
  const random = new Random(1);
  const model = modelWith(tried);
  // Away from the zeros and ones that some weights start with.
  model.setWeights(
    model
      .getWeights()
      .map((weights) => tf.add(weights, tf.randomUniform(weights.shape, -0.3, 0.3, 'float32', 1))),
  );
  const { topology, weights } = await dataOf(model, INPUTS, [OUTPUTS]);
  const network = await TrainableLayersNetwork.start({ topology, weights }, 'wasm');
  const rows = Float32Array.from({ length: ROWS * INPUTS }, () => random.between(-2, 2));
  network.inputs.set(rows);
  network.differentiate(ROWS, () => network.outputGradient.fill(1));
  const outputs = network.outputs.slice(0, ROWS * OUTPUTS);

  await tf.setBackend('cpu');
  const predict = () => model.apply(tf.tensor2d(rows, [ROWS, INPUTS])) as Tensor;
  expect([...outputs]).toEqual(close(predict().dataSync()));
  const { grads } = tf.variableGrads(
    () => tf.sum(predict()),
    model.trainableWeights.map((weight) => weight.read() as Variable),
  );
  const expected = topology.tensors.flatMap(({ name }) => {
    const variable = model.weights.find(({ originalName }) => originalName === name)!.read() as Variable;
    return [...(grads[variable.name] ?? tf.zerosLike(variable)).dataSync()];
  });
  expect([...network.gradient]).toEqual(close(expected));

  // The two backends share some mistakes, as for padded averages.
  await useBackend('wasm');
  const direction = weights.map((_, at) => (expected[at] ? random.between(-1, 1) : 0));
  const sumAt = (step: number) => {
    network.setWeights(weights.map((weight, at) => weight + step * direction[at]));
    network.forward(ROWS);
    return network.outputs.slice(0, ROWS * OUTPUTS).reduce((sum, output) => sum + output);
  };
  const slope = direction.reduce((sum, part, at) => sum + part * network.gradient[at], 0);
  expect((sumAt(2e-4) - sumAt(-2e-4)) / 4e-4).toBeCloseTo(slope, 1);
});

it.each(Object.entries(REFUSED).flatMap(([cause, cases]) => cases.map((tried) => [tried, cause] as const)))(
  '%j is refused by name: %s',
  async (tried, cause) => {
    const started = dataOf(modelWith(tried), INPUTS, [OUTPUTS]).then((network) =>
      TrainableLayersNetwork.start(network, 'wasm'),
    );
    await expect(started).rejects.toThrow(new RegExp(`${cause} the \\w+ layer "tried"`));
  },
);

it('leaves out no stock layer', () => {
  const tried = [...SOUND, ...Object.values(REFUSED).flat()].map(([name]) => name);
  // Classes, other names for the pooling layers, and the parts of a model or of an RNN.
  const others = /^[A-Z]|^avgPool|[mM]axPool\dd|^input|Cells?$/;
  expect(Object.keys(tf.layers).filter((name) => !tried.includes(name) && !others.test(name))).toEqual([]);
});
