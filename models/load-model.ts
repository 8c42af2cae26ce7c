import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { decodeText, unreadable } from '../env/documents.js';
import { createEncoder, ENCODER_NAMES } from '../env/encoders/index.js';
import { codeOf, InputError, messageOf, quote } from '../env/errors.js';
import { validate } from '../env/validate.js';
import { outputCount } from './heads.js';
import { FLOAT } from './kernels.js';
import { layersOf, weightCount } from './layers.js';
import { checksumOf, floatsOf, metadataSchema, type Model, MODEL_FILE, MODEL_FORMAT } from './model.js';

const versionSchema = z.object({ userDefinedMetadata: z.object({ formatVersion: z.int().min(1) }) });

const encoderNameSchema = z.object({
  userDefinedMetadata: z.object({ encoder: z.object({ name: z.string() }) }),
});

const denseSchema = z.object({
  class_name: z.literal('Dense'),
  config: z.object({ units: z.int().min(1), activation: z.string() }),
});

/** The parts of a tfjs Layers model that inference needs. Reading them here spares loading tfjs. */
const fileSchema = z.object({
  modelTopology: z.object({ config: z.object({ layers: z.array(denseSchema).min(1) }) }),
  weightsManifest: z.tuple([
    z.object({
      paths: z.tuple([z.string().regex(/^\w[\w.-]*$/, 'expected the name of a file in the same folder')]),
      weights: z.array(z.object({ shape: z.array(z.int()), dtype: z.literal('float32') })),
    }),
  ]),
  userDefinedMetadata: metadataSchema,
});
type ModelFile = z.output<typeof fileSchema>;

function damaged(folder: string, problem: string): InputError {
  return new InputError(`the model in ${folder} is damaged: ${problem}`);
}

/** What shows that a later release wrote the model, if anything does. */
function noveltyOf(json: unknown): string | undefined {
  const { formatVersion } = validate(versionSchema, json, MODEL_FILE).userDefinedMetadata;
  if (formatVersion > MODEL_FORMAT) return `format version ${formatVersion}`;
  const { name } = validate(encoderNameSchema, json, MODEL_FILE).userDefinedMetadata.encoder;
  return ENCODER_NAMES.some((known) => known === name) ? undefined : `the encoder ${quote(name)}`;
}

async function readModelFile(folder: string): Promise<ModelFile> {
  const path = join(folder, MODEL_FILE);
  const bytes = await readFile(path).catch((error: unknown) => {
    throw unreadable(path, error);
  });
  let novelty: string | undefined;
  try {
    const json: unknown = JSON.parse(decodeText(bytes, MODEL_FILE));
    novelty = noveltyOf(json);
    if (!novelty) return validate(fileSchema, json, MODEL_FILE);
  } catch (error) {
    throw damaged(
      folder,
      error instanceof SyntaxError ? `${MODEL_FILE} is not valid JSON` : messageOf(error),
    );
  }
  throw new InputError(
    `the model in ${folder} has ${novelty}, which this nothanks-rl does not know: upgrade it`,
  );
}

function toModel(folder: string, file: ModelFile, bytes: Uint8Array): Model {
  const metadata = file.userDefinedMetadata;
  const dense = file.modelTopology.config.layers.map((layer) => layer.config);
  if (dense.some(({ activation }, index) => activation !== (index < dense.length - 1 ? 'relu' : 'linear'))) {
    throw damaged(folder, 'its layers are not ReLU layers under a linear one');
  }
  const hidden = dense.slice(0, -1).map(({ units }) => units);
  const sizes = [
    createEncoder(metadata.encoder).features.length,
    ...hidden,
    outputCount(metadata.encoder.seats),
  ];
  const expected = JSON.stringify(layersOf(sizes).flatMap(({ inputs, units }) => [[inputs, units], [units]]));
  const shapes = JSON.stringify(file.weightsManifest[0].weights.map(({ shape }) => shape));
  if (shapes !== expected)
    throw damaged(folder, `its weights have the shapes ${shapes}, expected ${expected}`);
  if (Math.max(...metadata.players) > metadata.encoder.seats) {
    throw damaged(folder, `it lists more players than the ${metadata.encoder.seats} that its encoder seats`);
  }
  const length = weightCount(sizes) * FLOAT;
  if (bytes.length !== length)
    throw damaged(folder, `its weights have ${bytes.length} bytes, expected ${length}`);
  if (checksumOf(bytes) !== metadata.checksum)
    throw damaged(folder, 'its weights do not match their checksum');
  const weights = floatsOf(bytes);
  if (!weights.every(Number.isFinite)) throw damaged(folder, 'some of its weights are not finite');
  return { metadata, sizes, weights };
}

/** Reads and checks the model in `folder`, also while a run is replacing it. */
export async function loadModel(folder: string): Promise<Model> {
  let missing: string | undefined;
  for (;;) {
    const file = await readModelFile(folder);
    const [name] = file.weightsManifest[0].paths;
    if (name === missing) throw damaged(folder, `its weights file ${name} is missing`);
    const path = join(folder, name);
    const bytes = await readFile(path).catch((error: unknown) => {
      if (codeOf(error) !== 'ENOENT') throw unreadable(path, error);
    });
    if (bytes) return toModel(folder, file, bytes);
    // A save may have come between the two reads, in which case model.json now names other weights.
    missing = name;
  }
}
