import { concatBytes } from '@noble/hashes/utils.js';
import * as z from 'zod';
import { createEncoder, isEncoderName } from '../env/encoders/index.js';
import { decodeText } from '../input/bytes.js';
import { InputError, messageOf, quote } from '../input/errors.js';
import { validate } from '../input/validate.js';
import { architectureOf, chainOf } from './dense-stack.js';
import {
  bytesOf,
  checksumOf,
  metadataSchema,
  type Model,
  MODEL_FILE,
  MODEL_FORMAT,
  outputCount,
} from './model.js';
import { allLayers, gatherWeights, layerSchema, storedTensorSchema } from './topology.js';

/** Where a model's files are: in a folder, at a URL or in memory. */
export interface ModelSource {
  /** The place, as errors name it. */
  readonly place: string;
  /** The bytes of `model.json`. */
  json(): Promise<Uint8Array>;
  /** The bytes of the weights file that `model.json` names in place `index`, or nothing if there is no such file. */
  weights(file: string, index: number): Promise<Uint8Array | undefined>;
}

/** Any tfjs model. One of ours has a format version. */
const tfjsSchema = z.object({
  modelTopology: z.object({}),
  userDefinedMetadata: z.object({ formatVersion: z.int().min(1).optional() }).nullish(),
});

const encoderNameSchema = z.object({
  userDefinedMetadata: z.object({ encoder: z.object({ name: z.string(), custom: z.unknown().optional() }) }),
});

/** tfjs's own savers write `./model.weights.bin`, under any name that the user gives the model. */
const fileNameSchema = z
  .string()
  .regex(/^(\.\/)?[^./\\:][^/\\:]*$/, 'expected the name of a file in the same folder')
  .transform((path) => path.replace('./', ''));

const fileSchema = z.object({
  modelTopology: layerSchema,
  weightsManifest: z
    .array(
      z.object({
        paths: z.array(fileNameSchema),
        weights: z.array(storedTensorSchema),
      }),
    )
    .min(1),
  userDefinedMetadata: metadataSchema,
});
type ModelFile = z.output<typeof fileSchema>;

function damaged(place: string, problem: string): InputError {
  return new InputError(`the model in ${place} is damaged: ${problem}`);
}

function unsupported(place: string, reason: string): InputError {
  return new InputError(`the model in ${place} is unsupported: ${reason}`);
}

function tooNew(place: string, novelty: string): InputError {
  return new InputError(
    `the model in ${place} has ${novelty}, which this nothanks-rl does not know: upgrade it`,
  );
}

function orDamaged<Value>(place: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw damaged(place, error instanceof SyntaxError ? `${MODEL_FILE} is not valid JSON` : messageOf(error));
  }
}

function parseModelFile(place: string, bytes: Uint8Array): ModelFile {
  const json = orDamaged(place, (): unknown => JSON.parse(decodeText(bytes, MODEL_FILE)));
  const version = orDamaged(place, () => validate(tfjsSchema, json, MODEL_FILE)).userDefinedMetadata
    ?.formatVersion;
  if (version === undefined) {
    throw unsupported(
      place,
      'it is a tfjs model without the userDefinedMetadata that says what its inputs are. Load it with tfjs, and give it to saveModel() as `model`',
    );
  }
  if (version > MODEL_FORMAT) throw tooNew(place, `format version ${version}`);
  const { encoder } = orDamaged(place, () =>
    validate(encoderNameSchema, json, MODEL_FILE),
  ).userDefinedMetadata;
  if (!encoder.custom && !isEncoderName(encoder.name))
    throw tooNew(place, `the encoder ${quote(encoder.name)}`);
  return orDamaged(place, () => validate(fileSchema, json, MODEL_FILE));
}

function toModel(place: string, file: ModelFile, bytes: Uint8Array): Model {
  const { modelTopology: json, userDefinedMetadata: metadata } = file;
  const { encoder } = metadata;
  const stored = file.weightsManifest.flatMap((group) => group.weights);
  if (
    stored.some(
      ({ dtype, quantization, group }) => quantization || (dtype !== 'float32' && group !== 'optimizer'),
    )
  )
    throw unsupported(place, 'its weights are quantized, expected float32');
  const { tensors, weights } = orDamaged(place, () => gatherWeights(json, stored, bytes));
  if (checksumOf(bytesOf(weights)) !== metadata.checksum) {
    throw damaged(
      place,
      'its weights do not match their checksum. If you changed them, save them with saveModel()',
    );
  }
  if (Math.max(...metadata.players) > encoder.seats) {
    throw damaged(place, `it lists more players than the ${encoder.seats} that its encoder seats`);
  }
  const declared = allLayers(json).find(({ config }) => config.batch_input_shape)?.config.batch_input_shape;
  const inputs = declared?.[1] ?? tensors.at(0)?.shape[0] ?? 0;
  // A custom encoder is the user's code, which only playing the model needs.
  const given = encoder.custom ? inputs : createEncoder(encoder).features.length;
  if (inputs !== given) throw damaged(place, `it takes ${inputs} inputs, but its encoder gives ${given}`);
  const outputs = outputCount(encoder.seats);
  const architecture = architectureOf({ inputs, outputs, json, tensors });
  const width = chainOf(architecture)?.sizes.at(-1) ?? outputs;
  if (width !== outputs) throw damaged(place, `it has ${width} outputs, expected ${outputs}`);
  return { ...architecture, metadata, weights };
}

/** Reads and checks a model, also while a run is replacing it. It runs no code of the user's. */
export async function readModel(source: ModelSource): Promise<Model> {
  const { place } = source;
  let missing: string | undefined;
  for (;;) {
    const file = parseModelFile(place, await source.json());
    const names = file.weightsManifest.flatMap((group) => group.paths);
    if (missing && names.includes(missing))
      throw new InputError(`cannot get the weights of the model in ${place}: the file ${missing} is missing`);
    const shards = await Promise.all(names.map((name, index) => source.weights(name, index)));
    if (shards.every((shard) => shard !== undefined)) return toModel(place, file, concatBytes(...shards));
    // A save may have come between the two reads, in which case model.json now names other weights.
    missing = names[shards.indexOf(undefined)];
  }
}
