import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as tf from '@tensorflow/tfjs-core';
import { replaceFile } from '../../io/atomic-file.js';
import { type Model, MODEL_FILE, WEIGHTS_FILE } from '../model.js';
import { layersModel } from '../tfjs/layers-model.js';

async function writeArtifacts(folder: string, model: Model, artifacts: tf.io.ModelArtifacts): Promise<void> {
  const { modelTopology, format, generatedBy, convertedBy, weightSpecs, weightData } = artifacts;
  const name = `weights-${model.metadata.checksum.slice(-16)}.bin`;
  const json = {
    format,
    generatedBy,
    convertedBy,
    modelTopology,
    weightsManifest: [{ paths: [name], weights: weightSpecs }],
    userDefinedMetadata: model.metadata,
  };
  // The weights get a new name and model.json changes last, so the two files agree at every moment.
  await replaceFile(join(folder, name), new Uint8Array(tf.io.CompositeArrayBuffer.join(weightData)));
  await replaceFile(join(folder, MODEL_FILE), `${JSON.stringify(json, null, 2)}\n`);
  for (const file of await readdir(folder)) {
    if (file !== name && WEIGHTS_FILE.test(file)) await rm(join(folder, file), { force: true });
  }
}

/** Writes `model` into `folder` as a standard tfjs Layers model. A tfjs backend must be running. */
export async function saveModel(folder: string, model: Model): Promise<void> {
  const network = layersModel(model.sizes, model.weights);
  try {
    await network.save({
      async save(artifacts) {
        await writeArtifacts(folder, model, artifacts);
        return { modelArtifactsInfo: tf.io.getModelArtifactsInfoForJSON(artifacts) };
      },
    });
  } finally {
    network.dispose();
  }
}
