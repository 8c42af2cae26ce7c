// Models in Node: as agents, and to and from the caller's tfjs.
import * as z from 'zod';
import type { BuiltInAgent } from '../../env/agent.js';
import type { EncoderSpec } from '../../env/encoders/index.js';
import { encode } from '../../env/gym/observation.js';
import type { Position } from '../../env/position.js';
import { validate } from '../../input/validate.js';
import { topologyOf } from '../../models/dense-stack.js';
import { modelFolder, openModel, startTensorflow } from '../../models/files/load.js';
import { type SaveModelOptions, saveToFolder } from '../../models/files/save.js';
import type { LayersModel } from '../../models/layers-model.js';
import { buildLayersModel } from '../../models/layers-network.js';
import { type ModelAgentOptions, type ModelAgentSource, modelAgentOf } from '../load.js';
import { checkFolderName } from '../spec.js';

/** An agent that plays a model: from its folder, from its files in memory, from a URL, or a `tf.LayersModel`. */
export function loadModelAgent(
  source: ModelAgentSource,
  options: ModelAgentOptions = {},
): Promise<BuiltInAgent> {
  return modelAgentOf(source, options, {
    startTensorflow,
    readFolder: (name) => openModel(modelFolder(name)),
  });
}

/** Makes a model's folder from a network trained elsewhere. It replaces only a model that was saved this way. */
export async function saveModel(folder: string, options: SaveModelOptions): Promise<void> {
  checkFolderName(validate(z.string().min(1), folder, 'folder'), 'the folder');
  await saveToFolder(folder, options);
}

/** What `loadModel` gives. */
export interface LoadedModel<Model extends LayersModel = LayersModel> {
  /** A `tf.LayersModel` of the caller's own, to train further, give to `saveModel` and dispose of. */
  model: Model;
  /** As an environment's `observation`, this gives the model's inputs at any table that fits. */
  encoder: EncoderSpec;
  /** A tensor of the model's inputs, with a row for each position. */
  encode(this: void, positions: Position | readonly Position[]): Parameters<Model['predict']>[0];
}

/** A model's folder or a shipped opponent, in tfjs. For its full type, call `loadModel<tf.LayersModel>(name)`. */
export async function loadModel<Model extends LayersModel = LayersModel>(
  name: string,
): Promise<LoadedModel<Model>> {
  const saved = await openModel(modelFolder(validate(z.string().min(1), name, "the model's name")));
  const { metadata, weights } = saved;
  const topology = topologyOf(saved);
  const tf = await startTensorflow();
  const model = await buildLayersModel(tf, { topology, weights });
  model.setUserDefinedMetadata(metadata);
  return {
    model: model as LayersModel as Model,
    encoder: metadata.encoder,
    encode(positions) {
      const list = [positions].flat();
      const rows = new Float32Array(list.length * topology.inputs);
      list.forEach((position, row) =>
        rows.set(encode(position, { observation: metadata.encoder }), row * topology.inputs),
      );
      return tf.tensor2d(rows, [list.length, topology.inputs]);
    },
  };
}
