import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { io, Tensor } from '@tensorflow/tfjs-core';
import type { LayersModel } from '@tensorflow/tfjs-layers';
import { beforeAll, describe, expect, it } from 'vitest';
import { analyze } from '../../agents/advice/analysis.js';
import { loadModel, loadModelAgent, saveModel } from '../../agents/external/models.js';
import * as portable from '../../agents/index.js';
import { Game } from '../../env/game.js';
import { encode } from '../../env/gym/observation.js';
import { packageFile } from '../../io/package-files.js';
import { openModel } from '../../models/files/load.js';
import { tf, useBackend } from '../../models/tfjs/backend.js';
import { seededTensorflow } from '../../models/tfjs/seeded.js';
import { runCli, scratch } from '../cli.js';
import { around, convolution, followed, recurrent, reshapes, residual, stack, twoHeads } from './networks.js';

beforeAll(() => useBackend('wasm'));

const observation = 'derived';
const shape = (outputs: number) => ({ tf: seededTensorflow(1), inputs: 73, outputs });
const game = Game.deal({ seed: 3 });
const positions = Array.from({ length: 12 }, (_, move) => {
  game.play(move % 4 === 3 ? 'take' : 'pass');
  return game.position();
});
const sigmoid = (logit: number) => 1 / (1 + Math.exp(-logit));

function predict(model: LayersModel) {
  const rows = positions.map((position) => [...encode(position, { observation })]);
  return tf.tidy(() => tf.concat([model.predict(tf.tensor2d(rows))].flat(), 1).arraySync() as number[][]);
}

function expectChances(agent: portable.BuiltInAgent, chances: number[]) {
  expect(new Set(chances).size).toBeGreaterThan(3);
  positions.forEach((position, at) =>
    expect(agent.decide(position).probabilities.take).toBeCloseTo(chances[at], 4),
  );
}

async function saved(model: LayersModel, options = {}) {
  const folder = scratch();
  await saveModel(folder, { model, observation, ...options });
  return folder;
}

/** Writes the files that tfjs's own savers would. */
async function saveWithTfjs(model: LayersModel, config?: io.SaveConfig) {
  const folder = scratch();
  const save = async ({ weightSpecs, weightData, ...rest }: io.ModelArtifacts) => {
    const weightsManifest = [{ paths: ['./my model.weights.bin'], weights: weightSpecs }];
    writeFileSync(join(folder, 'model.json'), JSON.stringify({ ...rest, weightsManifest }));
    writeFileSync(join(folder, 'my model.weights.bin'), new Uint8Array(weightData as ArrayBuffer));
    return {} as io.SaveResult;
  };
  await model.save({ save }, config);
  return folder;
}

/** Models of one ReLU layer with each of these names, and then the outputs. */
function named(inputs: number, outputs: number, names: string[]) {
  const tf = seededTensorflow(1);
  const blocks = names.map((name, at) =>
    tf.sequential({
      layers: [tf.layers.dense({ name, units: 8, activation: 'relu', inputShape: [at ? 8 : inputs] })],
    }),
  );
  return tf.sequential({ layers: [...blocks, tf.layers.dense({ units: outputs })] });
}

describe('a saved LayersModel', () => {
  const networks = {
    relu: stack('relu'),
    tanh: stack('tanh'),
    'tanh on top': stack('elu', 'tanh'),
    leaky: around(({ layers }) => layers.leakyReLU({ alpha: 0.1 })),
    dropout: around(({ layers }) => layers.dropout({ rate: 0.5 })),
    normalization: around(({ layers }) => layers.batchNormalization({ movingMeanInitializer: 'ones' })),
    'no bias': around(({ layers }) => layers.dense({ units: 5, activation: 'relu', useBias: false })),
    nested: around((tf) => residual({ tf, inputs: 8, outputs: 6 })),
    'names within names': ({ inputs, outputs }) => named(inputs, outputs, ['block', 'block/out']),
    residual,
    convolution,
  };

  it.each(Object.entries(networks))('answers as predict does, in each layout: %s', async (_, build) => {
    for (const outputs of [1, 2, 4, 7]) {
      const model = build(shape(outputs));
      const chances = predict(model).map((row) => sigmoid(outputs === 2 ? row[1] - row[0] : row[0]));
      expectChances(await loadModelAgent(await saved(model, { winShares: outputs === 7 })), chances);
    }
  });

  it.each([
    ['sigmoid', 1],
    ['softmax', 2],
  ])('keeps the probabilities of a last %s', async (last, outputs) => {
    for (const network of [stack('tanh', last), followed(stack('tanh', last), reshapes)]) {
      const model = network(shape(outputs));
      expectChances(
        await loadModelAgent(await saved(model)),
        predict(model).map((row) => row.at(-1)!),
      );
    }
  });

  it.each([{}, { value: 'tanh' }, { policy: 'sigmoid' }, { policy: 'sigmoid', joined: true }])(
    'reads two heads side by side: %j',
    async (heads) => {
      const model = twoHeads(heads)(shape(4));
      const chances = predict(model).map(([first]) => (heads.policy ? first : sigmoid(first)));
      expectChances(await loadModelAgent(await saved(model)), chances);
    },
  );

  it('runs on the kernels if it is a ReLU stack, however that is written', async () => {
    const folder = await saved(around(({ layers }) => layers.reLU())(shape(7)));
    expect((await openModel(folder)).sizes).toEqual([73, 8, 7]);
  });

  it('can search and advise, and refuses another table', async () => {
    const folder = await saved(residual(shape(7)), { winShares: true });
    const agent = await loadModelAgent(folder, { search: 20 });
    expect(agent.decide(positions[0]).winShares).toHaveLength(3);
    expect(analyze(positions[0], { agent }).take.winShares.reduce((sum, share) => sum + share)).toBeCloseTo(
      1,
    );
    expect(() => agent.act(Game.deal({ players: 4 }).position())).toThrow('plays with 3 players, not 4');
  });

  it('holds no more tensors for more models of its layers, and each keeps its own weights', async () => {
    const model = residual(shape(1));
    const [first, chances] = [await loadModelAgent(await saved(model)), predict(model).flat().map(sigmoid)];
    const { numTensors } = tf.memory();
    tf.tidy(() => model.setWeights(model.getWeights().map((weights) => tf.mul(weights, 2))));
    expectChances(await loadModelAgent(await saved(model)), predict(model).flat().map(sigmoid));
    expectChances(first, chances);
    expect(tf.memory().numTensors).toBe(numTensors);
  });

  class Doubler extends tf.layers.Layer {
    static className = 'Doubler';
  }

  it.each([
    [() => stack('tanh')(shape(3)), 'to [batch, 3], expected [batch, 73] to [batch, 1 or 2 or 4 or 7]'],
    [() => stack('tanh')({ ...shape(1), inputs: 9 }), 'with the observation "derived" for 3 players'],
    [
      () => stack('tanh', 'softmax')(shape(4)),
      /4 outputs come from the softmax of the Dense .* expected logits/,
    ],
    [() => followed(stack('tanh', 'sigmoid'), reshapes)(shape(4)), 'come from the sigmoid of'],
    [() => stack('tanh', 'relu')(shape(1)), 'come from the relu of'],
    [() => stack('tanh', 'hardSigmoid')(shape(1)), 'come from the hard_sigmoid of'],
    [() => twoHeads()(shape(2)), 'outputs of 1 and 1 numbers, expected the logit of taking first'],
    [() => named(73, 1, ['twin', 'twin']), 'two of its layers have weights called "twin/kernel"'],
    [
      () => around(() => new Doubler())(shape(1)),
      /the Doubler layer .* is not one of the layers that come with tfjs/,
    ],
  ])('is refused before a folder is made if it does not fit: %#', async (build, message) => {
    const folder = join(scratch(), 'model');
    await expect(saveModel(folder, { model: build(), observation })).rejects.toThrow(message);
    expect(existsSync(folder)).toBe(false);
  });
});

describe('loadModel', () => {
  it('gives a shipped opponent with its encoder, and saveModel takes it back', async () => {
    const { model, encode } = await loadModel<LayersModel>('hard');
    const rows = (model.predict(encode(positions)) as Tensor).arraySync() as number[][];
    const chances = rows.map(([logit]) => sigmoid(logit));
    expectChances(await portable.loadAgent('hard'), chances);
    const folder = scratch();
    await saveModel(folder, { model });
    expectChances(await loadModelAgent(folder, { search: false }), chances);
  });

  it('keeps its house rules through saveModel, unless told otherwise', async () => {
    const position = Game.deal({ seed: 1, rules: { chips: 9, removed: 2 } }).position();
    const { model } = await loadModel<LayersModel>(await saved(residual(shape(7)), { houseRules: true }));
    const folder = scratch();
    await saveModel(folder, { model });
    expect(['take', 'pass']).toContain((await loadModelAgent(folder)).act(position));
    await saveModel(folder, { model, houseRules: false });
    const strict = await loadModelAgent(folder);
    expect(() => strict.act(position)).toThrow('plays the rules standard, not');
  });

  it('gives a recurrent model, whose initializer core and layers alone cannot run', async () => {
    const original = recurrent(shape(7));
    const { model } = await loadModel<LayersModel>(await saved(original));
    expect(predict(model)).toEqual(predict(original));
  });

  it.each([stack('relu'), residual])(
    'gives a model that tfjs can save again, frozen or with its optimizer',
    async (build) => {
      const original = build(shape(7));
      const { model } = await loadModel<LayersModel>(await saved(original));
      model.layers.find((layer) => layer.weights.length > 0)!.trainable = false;
      model.compile({ optimizer: tf.train.adam(0), loss: 'meanSquaredError' });
      await model.trainOnBatch(tf.ones([2, 73]), tf.ones([2, 7]));
      const chances = predict(original).map(([logit]) => sigmoid(logit));
      expectChances(await loadModelAgent(await saveWithTfjs(model, { includeOptimizer: true })), chances);
    },
  );
});

describe('nothanks-rl/agents', () => {
  it.each(['tanh', 'elu', 'swish'])('plays a chain with %s without tfjs', async (activation) => {
    const model = stack(activation)(shape(7));
    const folder = await saved(model);
    const [json, weights] = readdirSync(folder).map((name) => readFileSync(join(folder, name)));
    expectChances(
      await portable.loadModelAgent({ json, weights }),
      predict(model).map(([logit]) => sigmoid(logit)),
    );
  });

  it('wraps a LayersModel, or reads its files, with the tfjs that it is given', async () => {
    const model = residual(shape(1));
    const chances = predict(model).flat().map(sigmoid);
    expectChances(await portable.loadModelAgent(model, { tf, observation }), chances);
    const folder = await saved(model);
    const [json, weights] = readdirSync(folder).map((name) => readFileSync(join(folder, name)));
    expectChances(await portable.loadModelAgent({ json, weights }, { tf }), chances);
    await expect(portable.loadModelAgent({ json, weights })).rejects.toThrow('pass that as options.tf');
  });
});

describe('a writer', () => {
  const options = { layers: [{ kernel: new Float32Array(73), bias: [1] }], observation } as const;
  const contents = (folder: string) => readdirSync(folder).map((name) => readFileSync(join(folder, name)));
  const edited = (change: (text: string) => string) => async () => {
    const folder = await saved(stack('relu')(shape(1)));
    writeFileSync(join(folder, 'model.json'), change(readFileSync(join(folder, 'model.json'), 'utf8')));
    return folder;
  };

  it.each(
    Object.entries({
      'a stock tfjs model': () => saveWithTfjs(residual(shape(1))),
      'a newer format': edited((text) => text.replace('"formatVersion": 1', '"formatVersion": 2')),
      'a damaged file': edited((text) => text.slice(0, 99)),
      "a run's model": async () => {
        const folder = scratch();
        cpSync(packageFile('test', 'fixtures', 'run-v1'), folder, { recursive: true });
        return folder;
      },
    }),
  )('of models replaces %s only when told to', async (_, make) => {
    const folder = await make();
    const before = contents(folder);
    await expect(saveModel(folder, options)).rejects.toThrow(
      'exists, and is not a model that was saved this way',
    );
    expect(contents(folder)).toEqual(before);
    await saveModel(folder, { ...options, overwrite: true });
    await saveModel(folder, options);
    expect((await openModel(folder)).sizes).toEqual([73, 7]);
  });

  it.each(['hard', 'advice', 'threshold:3', 'champion+search', 'exec:x'])(
    'of models refuses the name %s',
    async (name) => {
      await expect(saveModel(name, options)).rejects.toThrow(`write "./${name}"`);
    },
  );

  it('of ONNX replaces only an earlier export, unless told to', async () => {
    const folder = await saved(stack('relu')(shape(1)));
    const before = contents(folder);
    const to = (file: string, ...flags: string[]) => runCli(['export', folder, '--onnx', file, ...flags]);
    expect((await to(join(folder, 'model.json'))).stderr).toContain('is not an earlier export');
    expect(contents(folder)).toEqual(before);
    const file = join(scratch(), 'notes.txt');
    writeFileSync(file, 'mine');
    expect([(await to(file, '--overwrite')).code, (await to(file)).code]).toEqual([0, 0]);
  });

  it('of ONNX names a layer that it cannot write', async () => {
    const { stderr } = await runCli([
      'export',
      await saved(residual(shape(1))),
      '--onnx',
      join(scratch(), 'x'),
    ]);
    expect(stderr).toContain('only a chain of dense layers, and this model has the Add layer');
  });
});
