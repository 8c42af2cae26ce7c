import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { InputError, messageOf } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { checkReplaceable, remove, replaceFile, replaceJson } from '../../io/atomic-file.js';
import { parseJson } from '../../io/documents.js';
import { topologyOf } from '../dense-stack.js';
import { type DenseLayer, importModel, importSchema, type ModelSettings } from '../import.js';
import type { LayersModel } from '../layers-model.js';
import { bytesOf, metadataSchema, type Model, MODEL_FILE, WEIGHTS_FILE } from '../model.js';
import { prepareModel } from './load.js';

const AUTHOR = 'nothanks-rl';

/** Writes `model` into `folder`, which must exist, as a standard tfjs Layers model. */
export async function writeModel(folder: string, model: Model): Promise<void> {
  const name = `weights-${model.metadata.checksum.slice(-16)}.bin`;
  const { json, tensors } = topologyOf(model);
  const description = {
    format: 'layers-model',
    generatedBy: AUTHOR,
    convertedBy: null,
    modelTopology: json,
    weightsManifest: [{ paths: [name], weights: tensors.map((tensor) => ({ ...tensor, dtype: 'float32' })) }],
    userDefinedMetadata: model.metadata,
  };
  // The weights get a new name and model.json changes last, so the two files agree at every moment.
  await replaceFile(join(folder, name), bytesOf(model.weights));
  await replaceJson(join(folder, MODEL_FILE), description);
  for (const file of await readdir(folder)) {
    if (file !== name && WEIGHTS_FILE.test(file)) await remove(join(folder, file));
  }
}

/**
 * A network trained elsewhere. Its outputs are the logit of taking; or the logits of passing and taking; or the logit
 * of taking and a value for each seat; or all the outputs of a trained model.
 */
export interface SaveModelOptions extends ModelSettings {
  /** A tfjs model of any stock layers. */
  model?: LayersModel;
  /** In place of `model`: the weights of a chain of dense layers. */
  layers?: readonly DenseLayer[];
  /** Also replaces a model that `saveModel` did not write. Default false. */
  overwrite?: boolean;
}

const optionsSchema = importSchema.extend({ overwrite: z.boolean().default(false) });

/** A model of a run has that run's config. */
const earlierSaveSchema = z.object({
  generatedBy: z.literal(AUTHOR),
  userDefinedMetadata: metadataSchema.extend({ config: z.strictObject({}) }),
});

/** `saveModel`, for a name that is known to stand for a folder. */
export async function saveToFolder(folder: string, options: SaveModelOptions): Promise<void> {
  const { overwrite, ...network } = validate(optionsSchema, options, 'options');
  const model = await importModel(network);
  const release = await prepareModel(model, 'the network');
  release();
  const path = join(folder, MODEL_FILE);
  if (!overwrite) {
    await checkReplaceable(path, 'a model that was saved this way', (bytes) =>
      Boolean(earlierSaveSchema.parse(parseJson(bytes, path))),
    );
  }
  await mkdir(folder, { recursive: true }).catch((error: unknown) => {
    throw new InputError(`cannot make the folder ${folder}: ${messageOf(error)}`);
  });
  await writeModel(folder, model);
}
