import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { replaceFile } from '../../io/atomic-file.js';
import { bytesOf, type Model, MODEL_FILE, WEIGHTS_FILE } from '../model.js';
import { layersOf } from '../network.js';

/** `model.json` of a tfjs Layers model. Writing it here spares loading tfjs and starting a backend. */
function describe({ sizes, metadata }: Model, weightsFile: string): object {
  const layers = layersOf(sizes).map(({ inputs, units }, index, { length }) => ({
    name: index < length - 1 ? `hidden${index + 1}` : 'heads',
    activation: index < length - 1 ? 'relu' : 'linear',
    inputs,
    units,
  }));
  const dense = layers.map(({ name, activation, inputs, units }, index) => ({
    class_name: 'Dense',
    config: {
      name,
      units,
      activation,
      ...(index === 0 && { batch_input_shape: [null, inputs], dtype: 'float32' }),
    },
  }));
  const weights = layers.flatMap(({ name, inputs, units }) => [
    { name: `${name}/kernel`, shape: [inputs, units], dtype: 'float32' },
    { name: `${name}/bias`, shape: [units], dtype: 'float32' },
  ]);
  return {
    format: 'layers-model',
    generatedBy: 'nothanks-rl',
    convertedBy: null,
    modelTopology: { class_name: 'Sequential', config: { name: 'nothanks', layers: dense } },
    weightsManifest: [{ paths: [weightsFile], weights }],
    userDefinedMetadata: metadata,
  };
}

/** Writes `model` into `folder`, which must exist, as a standard tfjs Layers model. */
export async function writeModel(folder: string, model: Model): Promise<void> {
  const name = `weights-${model.metadata.checksum.slice(-16)}.bin`;
  // The weights get a new name and model.json changes last, so the two files agree at every moment.
  await replaceFile(join(folder, name), bytesOf(model.weights));
  await replaceFile(join(folder, MODEL_FILE), `${JSON.stringify(describe(model, name), null, 2)}\n`);
  for (const file of await readdir(folder)) {
    if (file !== name && WEIGHTS_FILE.test(file)) await rm(join(folder, file), { force: true });
  }
}
