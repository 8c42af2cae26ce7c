import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Scalar, Variable } from '@tensorflow/tfjs-core';
import type { LayersModel } from '@tensorflow/tfjs-layers';
import { describe, expect, it } from 'vitest';
import { loadModel, saveModel } from '../../agents/external/models.js';
import { buildAgent } from '../../agents/spec.js';
import { autodiffGradient } from './tensor-loss.js';
import { Game } from '../../env/game.js';
import { openModel, prepareModel } from '../../models/files/load.js';
import { buildLayersModel } from '../../models/layers-network.js';
import { tf } from '../../models/tfjs/backend.js';
import { seededTensorflow } from '../../models/tfjs/seeded.js';
import { TrainableLayersNetwork } from '../../models/tfjs/trainable.js';
import { splitWeights } from '../../models/topology.js';
import { resolveConfig } from '../../training/config.js';
import { initialState } from '../../training/initial-state.js';
import { IN_CODE } from '../../training/own-network.js';
import { lossGradient } from '../../training/ppo/loss.js';
import { muonLayers, Optimizer } from '../../training/ppo/optimizer.js';
import { formTeam } from '../../training/ppo/team.js';
import { modelOf } from '../../training/state.js';
import { train } from '../../training/train.js';
import { scratch } from '../cli.js';
import {
  around,
  convolution,
  followed,
  recurrent,
  reshapes,
  residual,
  stack,
  twoHeads,
} from '../models/networks.js';
import { playedTrajectory, samplesAt } from './tiny.js';

const stateOf = (network, settings = {}) =>
  initialState(resolveConfig({ network: IN_CODE, ...settings }), network);

it.each([residual, recurrent])('a seed fixes its first weights: %#', async (network) => {
  const late = (context) => Promise.resolve(context).then(network);
  const [first, again, other] = [
    await stateOf(network),
    await stateOf(late),
    await stateOf(late, { seed: 2 }),
  ];
  expect(again.weights).toEqual(first.weights);
  expect(other.weights).not.toEqual(first.weights);
  await expect(
    prepareModel(modelOf(first, first.weights, 0)).then((release) => release()),
  ).resolves.toBeUndefined();
});

it.each([
  'randomUniform',
  'randomNormal',
  'truncatedNormal',
  'glorotUniform',
  'heNormal',
  'leCunUniform',
  'orthogonal',
])('a seed fixes the weights of the initializer called %s', async (name) => {
  const network = ({ tf, inputs, outputs }) =>
    tf.sequential({
      layers: [tf.layers.dense({ units: outputs, kernelInitializer: name, inputShape: [inputs] })],
    });
  const { weights } = await stateOf(network);
  expect((await stateOf(network)).weights).toEqual(weights);
  expect((await stateOf(network, { seed: 2 })).weights).not.toEqual(weights);
});

it.each([
  (tf) => tf.randomNormal([7]),
  (tf) => tf.randomUniform([7], -1, 1),
  (tf) => tf.truncatedNormal([7]),
  (tf) => tf.randomStandardNormal([7]),
  (tf) => tf.randomGamma([7], 2),
  (tf) => tf.initializers.heNormal({}).apply([7]),
])('a seed fixes random tensors, and no two are alike: %s', async (draw) => {
  const network = (context) => {
    const model = stack('tanh')(context);
    const [kernel] = model.layers[1].getWeights();
    model.layers[1].setWeights([kernel, tf.sub(draw(context.tf), draw(context.tf))]);
    return model;
  };
  const biasOf = async (seed: number) => (await stateOf(network, { seed })).weights.slice(-7);
  expect(await biasOf(1)).toEqual(await biasOf(1));
  expect(await biasOf(2)).not.toEqual(await biasOf(1));
});

it('no two kernels start alike, even those of the halves of a bidirectional layer', async () => {
  const { topology, weights } = await stateOf(recurrent);
  const kernels = splitWeights(topology!.tensors, weights).filter((_, at) =>
    topology!.tensors[at].name.endsWith('kernel'),
  );
  expect(new Set(kernels.map(String)).size).toBe(10);
});

it('layers that share an initializer start apart, and given weights stay', async () => {
  const { weights } = await stateOf(({ tf, inputs, outputs }) => {
    const config = { units: outputs, useBias: false, kernelInitializer: tf.initializers.heNormal({}) };
    const model = tf.sequential({
      layers: [{ inputShape: [inputs] }, {}, {}].map((own) => tf.layers.dense({ ...config, ...own })),
    });
    tf.tidy(() => model.layers[0].setWeights([tf.ones([inputs, outputs])]));
    return model;
  });
  expect(new Set(weights.subarray(0, -98))).toEqual(new Set([1]));
  expect(weights.subarray(-98, -49)).not.toEqual(weights.subarray(-49));
});

it("its gradient is tfjs's own of the whole loss, is 0 for a frozen layer, and leaves no tensor", async () => {
  const settings = { ppo: { games: 20, shards: 1, horizon: 8 } };
  const samples = samplesAt(playedTrajectory(await initialState(resolveConfig(settings))), [2, 7]);
  const loss = { seats: 3, clip: 0.2, entropy: 0.3, valueWeight: 0.7, distillation: 0, thinning: 1 };
  const frozen = (context) => {
    const model = residual(context);
    model.layers[1].trainable = false;
    return model;
  };
  const { topology, weights } = await stateOf(residual);
  const expected = autodiffGradient(
    await buildLayersModel(tf, { topology: topology!, weights }),
    samples,
    loss,
  );
  const network = await TrainableLayersNetwork.start(
    { topology: (await stateOf(frozen)).topology!, weights },
    'wasm',
  );
  const before = [tf.memory().numTensors, tf.backend().numDataIds()];
  network.inputs.set(samples.observations);
  network.differentiate(samples.rows, () =>
    lossGradient(samples, network.outputs, loss, network.outputGradient, new Float64Array(6)),
  );
  expect([tf.memory().numTensors, tf.backend().numDataIds()]).toEqual(before);
  const firstLayer = (topology!.inputs + 1) * 8;
  expect(expected.subarray(firstLayer).filter((slope) => Math.abs(slope) > 0.01).length).toBeGreaterThan(50);
  network.gradient.forEach((slope, at) => expect(slope).toBeCloseTo(at < firstLayer ? 0 : expected[at], 3));
});

it('may start from orthogonal weights', async () => {
  const { weights } = await stateOf(
    around(({ layers }) => layers.dense({ units: 8, kernelInitializer: 'orthogonal' })),
  );
  const kernel = tf.tensor2d(weights.slice(137 * 8, 137 * 8 + 64), [8, 8]);
  const identity = tf.eye(8).dataSync();
  tf.matMul(kernel, kernel, true)
    .dataSync()
    .forEach((product, at) => expect(product).toBeCloseTo(identity[at], 4));
});

it('a ReLU stack goes to the kernels', async () => {
  expect(await stateOf(stack('relu'))).toMatchObject({ topology: undefined, config: { hidden: [12] } });
});

/** The gradient that the optimizer follows, if the samples' is `slope` for every weight. */
function gradientOf(state, slope: number) {
  const optimizer = new Optimizer(state, formTeam(1, 1, state.weights.length)[0]);
  optimizer.setGradient([new Float32Array(state.weights.length).fill(slope)], 1);
  optimizer.step(0.01);
  return { weights: optimizer.weights, gradient: optimizer.save().firstMoment.map((moment) => 10 * moment) };
}

it.each(['relu', 'tanh', 'sigmoid'])(
  "a frozen %s base stays as it is, and stays the caller's",
  async (activation) => {
    const base = tf.sequential({
      layers: [stack(activation, activation)({ tf: seededTensorflow(1), inputs: 136, outputs: 5 })],
    });
    base.trainable = false;
    const before = base.getWeights().flatMap((weights) => [...weights.dataSync()]);
    const { numTensors } = tf.memory();
    const state = await stateOf(({ tf, outputs }) =>
      tf.sequential({ layers: [base, tf.layers.dense({ units: outputs })] }),
    );
    const { weights } = gradientOf(state, 1);
    expect([...weights.subarray(0, before.length)]).toEqual(before);
    expect(weights.at(-1)).not.toBe(state.weights.at(-1));
    expect(tf.memory().numTensors).toBe(numTensors);
    expect(base.getWeights().flatMap((weights) => [...weights.dataSync()])).toEqual(before);
  },
);

it('regularizers add the gradient of the penalties that tfjs computes', async () => {
  const [l1, l2] = [tf.regularizers.l1({ l1: 0.3 }), tf.regularizers.l2({ l2: 0.2 })];
  const network = ({ tf: { layers, sequential }, inputs, outputs }) =>
    sequential({
      layers: [
        layers.dense({ units: 6, inputShape: [inputs], kernelRegularizer: l2, biasInitializer: 'ones' }),
        layers.layerNormalization({ gammaRegularizer: l1 }),
        layers.reshape({ targetShape: [2, 3] }),
        layers.timeDistributed({ layer: layers.dense({ units: 3, kernelRegularizer: l1 }) }),
        layers.simpleRNN({ units: 3, recurrentRegularizer: l2, returnSequences: true }),
        layers.rnn({
          cell: [layers.gruCell({ units: 3 }), layers.gruCell({ units: 2, kernelRegularizer: l1 })],
        }),
        layers.dense({ units: outputs, biasInitializer: 'ones', biasRegularizer: 'l1l2' }),
      ],
    });
  const state = await stateOf(network, { ppo: { maxGradientNorm: 1000 } });
  const model = await buildLayersModel(tf, { topology: state.topology!, weights: state.weights });
  const partsOf = (layer) => [
    layer,
    ...[layer.layer ?? layer.cell ?? layer.cells ?? []].flat().flatMap(partsOf),
  ];
  const penalties = new Set<() => Scalar>(model.layers.flatMap(partsOf).flatMap((layer) => layer.losses));
  const { grads } = tf.variableGrads(() => tf.addN([...penalties].map((penalty) => penalty())));
  const expected = state.topology!.tensors.flatMap(({ name }) => {
    const variable = model.weights.find(({ originalName }) => originalName === name)!.read() as Variable;
    return [...(grads[variable.name] ?? tf.zerosLike(variable)).dataSync()];
  });
  expect(Object.values(grads).filter(Boolean)).toHaveLength(6);
  expect([...gradientOf(state, 0).gradient]).toEqual(expected.map((slope) => expect.closeTo(slope, 5)));
});

it('a ReLU stack keeps its regularizer', async () => {
  const state = await stateOf(({ tf, inputs, outputs }) =>
    tf.sequential({
      layers: [
        tf.layers.dense({ units: 2, activation: 'relu', inputShape: [inputs] }),
        tf.layers.dense({ units: outputs, kernelRegularizer: 'l1l2' }),
      ],
    }),
  );
  expect(gradientOf(state, 0).gradient.filter(Boolean)).toHaveLength(14);
});

it.each([twoHeads(), twoHeads({ joined: true }), followed(twoHeads({ joined: true }), reshapes)])(
  'Muon takes the trunk, and leaves every head to Adam: %#',
  async (network) => {
    expect(muonLayers(await stateOf(network))).toMatchObject([{ inputs: 136, units: 8 }]);
  },
);

describe('as a start', () => {
  async function parent(network, options = {}) {
    const [folder, model] = [scratch(), network({ tf: seededTensorflow(1), inputs: 102, outputs: 7 })];
    await saveModel(folder, { model, observation: 'habits', ...options });
    return folder;
  }

  it.each([residual, stack('tanh')])(
    'a model that saw no chips plays as before when it is first shown them: %#',
    async (network) => {
      const start = await parent(network, { hiddenChips: true });
      const state = await initialState(resolveConfig({ start }));
      const model = modelOf(state, state.weights, 0);
      await prepareModel(model);
      const game = Game.deal({ seed: 1 });
      game.playMoves('pp');
      const { model: old, encode } = await loadModel<LayersModel>(start);
      const [logit] = (old.predict(encode(game.position())) as ReturnType<typeof tf.tensor>).dataSync();
      const { take } = buildAgent({ kind: 'model', name: '', model }).decide(game.position()).probabilities;
      expect(state.encoder.hiddenChips).toBeUndefined();
      expect(take).toBeCloseTo(1 / (1 + Math.exp(-logit)), 5);
    },
  );

  it('a model gives its weights to a network of the same layers, and to no other', async () => {
    const start = await parent(stack('tanh'));
    expect((await stateOf(stack('tanh'), { start })).weights).toEqual((await openModel(start)).weights);
    await expect(stateOf(stack('elu'), { start })).rejects.toThrow('its layers are not those of the network');
  });
});

it.each<[RegExp, object]>([
  [
    /Dropout layer .* in an update with that in play/,
    { network: around(({ layers }) => layers.dropout({ rate: 0.1 })) },
  ],
  [/BatchNormalization layer/, { network: around(({ layers }) => layers.batchNormalization()) }],
  [
    /kernel_constraint of the Dense/,
    { network: around(({ layers }) => layers.dense({ units: 2, kernelConstraint: 'nonNeg' })) },
  ],
  ...['softmax', 'sigmoid', 'relu', 'tanh'].flatMap((last): [RegExp, object][] => [
    [new RegExp(`ends in the ${last} of the Dense .* logits and values`), { network: stack('relu', last) }],
    [new RegExp(`ends in the ${last}`), { network: followed(stack('relu', last), reshapes) }],
  ]),
  [/ends in the softmax of the Softmax/, { network: followed(residual, ({ tf }) => [tf.layers.softmax()]) }],
  [/the sigmoid of the Dense layer "policy"/, { network: twoHeads({ policy: 'sigmoid', joined: true }) }],
  [/the relu of the Dense layer "value"/, { network: twoHeads({ value: 'relu' }) }],
  [
    /ends in the relu/,
    {
      network: followed(twoHeads({ value: 'relu', joined: true }), (context) => [
        context.tf.sequential({
          layers: [context.tf.layers.activation({ activation: 'linear', inputShape: [7] })],
        }),
      ]),
    },
  ],
  [
    /ends in the tanh of the LSTM/,
    {
      network: followed(residual, (context) => [reshapes(context)[0], context.tf.layers.lstm({ units: 7 })]),
    },
  ],
  [/no trainable weights/, { network: (context) => Object.assign(residual(context), { trainable: false }) }],
  [
    /only some of its weights frozen/,
    {
      network(context) {
        const model = residual(context);
        model.weights[0].trainable = false;
        return model;
      },
    },
  ],
  [
    /no gradient for the Conv1D layer .*npm install @tensorflow\/tfjs-node@4\.22\.0/,
    { network: convolution },
  ],
  [
    /only ReLU stacks, and this network has the tanh of the Dense/,
    { network: stack('tanh'), backend: 'webgpu' },
  ],
  [/only ReLU stacks, and this network has the Reshape layer/, { network: convolution, backend: 'webgpu' }],
  [
    /to \[batch, 2\], expected \[batch, 136\] to \[batch, 7\]/,
    { network: (given) => residual({ ...given, outputs: 2 }) },
  ],
  [/gave nothing, expected a tf.LayersModel/, { network: () => {} }],
  [/cannot load the network missing.mjs/, { network: 'missing.mjs' }],
  [/was a function: give it again/, { network: IN_CODE }],
])('is refused before a folder is made: %s', async (message, options) => {
  const out = join(scratch(), 'run');
  await expect(train({ ...options, out, workers: 1 })).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(message),
  });
  expect(existsSync(out)).toBe(false);
});
