import { cpSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as tf from '@tensorflow/tfjs-core';
import { loadLayersModel } from '@tensorflow/tfjs-layers';
import { beforeAll, describe, expect, it } from 'vitest';
import { loadAgent } from '../../agents/external/load.js';
import { Game } from '../../env/game.js';
import { openModel } from '../../models/files/load.js';
import { writeModel } from '../../models/files/save.js';
import type { Model } from '../../models/model.js';
import { DenseNetwork } from '../../models/network.js';
import { readModel } from '../../models/read-model.js';
import { memorySource } from '../../models/sources.js';
import { useBackend } from '../../models/tfjs/backend.js';
import { resolveConfig } from '../../training/config.js';
import { initialState } from '../../training/initial-state.js';
import { modelOf } from '../../training/state.js';
import { scratch } from '../cli.js';

describe('a saved model', () => {
  const saved = scratch();
  const jsonIn = (folder: string) => JSON.parse(readFileSync(join(folder, 'model.json'), 'utf8'));
  const weightsIn = (folder: string) => join(folder, jsonIn(folder).weightsManifest[0].paths[0]);
  let model: Model;

  beforeAll(async () => {
    await useBackend('wasm');
    const state = await initialState(resolveConfig({ players: [3, 4], hidden: [20, 9] }));
    model = modelOf(state, state.weights, 123);
    await writeModel(saved, model);
  });

  it('loads as it was saved', async () => {
    expect(await openModel(saved)).toEqual(model);
  });

  it('opens in stock tfjs with the same outputs and its metadata', async () => {
    const fetchFunc = async (url: string) => new Response(readFileSync(join(saved, url.split('/').at(-1)!)));
    const stock = await loadLayersModel(
      tf.io.http('http://localhost/model.json', { fetchFunc: fetchFunc as typeof fetch }),
    );
    const network = new DenseNetwork(model.sizes!);
    network.setWeights(model.weights);
    network.inputs.set(network.inputs.map((_, at) => Math.sin(at)));
    network.forward(1);
    const outputs = (stock.predict(tf.tensor2d([[...network.inputs]])) as tf.Tensor).dataSync();
    expect(outputs).toHaveLength(9);
    outputs.forEach((output, at) => expect(network.outputs[at]).toBeCloseTo(output, 5));
    expect(stock.getUserDefinedMetadata()).toMatchObject({
      formatVersion: 1,
      steps: 123,
      encoder: { name: 'profiles', version: 1 },
    });
  });

  it('refuses a table that it was not made for', async () => {
    const agent = await loadAgent(saved);
    expect(() => agent.act(Game.deal({ players: 5 }).position())).toThrow('plays with 3 or 4 players, not 5');
    expect(() => agent.act(Game.deal({ rules: 'short' }).position())).toThrow(
      'plays the rules standard, not short',
    );
  });

  const edit = (change: (json: ReturnType<typeof jsonIn>) => void) => (folder: string) => {
    const json = jsonIn(folder);
    change(json);
    writeFileSync(join(folder, 'model.json'), JSON.stringify(json));
  };

  it('loads from shards, cut anywhere, in a folder or joined in memory', async () => {
    const folder = scratch();
    const json = jsonIn(saved);
    const weights = readFileSync(weightsIn(saved));
    json.weightsManifest[0].paths = [0, 1, 2].map((shard) => {
      const name = `group1-shard${shard + 1}of3.bin`;
      writeFileSync(
        join(folder, name),
        weights.subarray(1001 * shard, shard < 2 ? 1001 * (shard + 1) : undefined),
      );
      return name;
    });
    writeFileSync(join(folder, 'model.json'), JSON.stringify(json));
    expect(await openModel(folder)).toEqual(model);
    expect(await readModel(memorySource({ json, weights }))).toEqual(model);
    rmSync(join(folder, 'group1-shard2of3.bin'));
    await expect(openModel(folder)).rejects.toThrow('group1-shard2of3.bin is missing');
  });

  it.each<[string, (folder: string) => void]>([
    ['model.json: there is no such file', (folder) => rmSync(join(folder, 'model.json'))],
    ['model.json is not valid JSON', (folder) => truncateSync(join(folder, 'model.json'), 100)],
    ['.bin is missing', (folder) => rmSync(weightsIn(folder))],
    ['its weights have 100 bytes', (folder) => truncateSync(weightsIn(folder), 100)],
    ['do not match their checksum', (folder) => writeFileSync(weightsIn(folder), 'x', { flag: 'r+' })],
    ['is unsupported: it is a tfjs model without', edit((json) => delete json.userDefinedMetadata)],
    ['has format version 2', edit((json) => (json.userDefinedMetadata = { formatVersion: 2 }))],
    ['encoder "profiles" has version 9', edit((json) => (json.userDefinedMetadata.encoder.version = 9))],
    ['has the encoder "future", which', edit((json) => (json.userDefinedMetadata.encoder.name = 'future'))],
    ['inputs, but its encoder gives', edit((json) => (json.userDefinedMetadata.encoder.name = 'derived'))],
    [
      'is unsupported: tfjs cannot build its layers: Unknown activation',
      edit((json) => (json.modelTopology.config.layers[0].config.activation = 'future')),
    ],
    [
      'is unsupported: its weights are quantized',
      edit((json) => (json.weightsManifest[0].weights[0].quantization = { dtype: 'uint8' })),
    ],
    ['a file in the same folder', edit((json) => (json.weightsManifest[0].paths = ['../secret']))],
  ])('is refused with "%s"', async (message, damage) => {
    const folder = scratch();
    cpSync(saved, folder, { recursive: true });
    damage(folder);
    await expect(openModel(folder)).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringContaining(message),
    });
  });
});
