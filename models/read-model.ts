import { concatBytes } from '@noble/hashes/utils.js';
import { z } from 'zod';
import { createEncoder, isEncoderName } from '../env/encoders/index.js';
import { decodeText } from '../input/bytes.js';
import { InputError, messageOf, quote } from '../input/errors.js';
import { validate } from '../input/validate.js';
import { outputCount } from './heads.js';
import { FLOAT } from './kernels.js';
import { checksumOf, floatsOf, metadataSchema, type Model, MODEL_FILE, MODEL_FORMAT } from './model.js';
import { layersOf, weightCount } from './network.js';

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

const layerSchema = z.object({
  class_name: z.string(),
  config: z.object({ units: z.int().min(1).default(1), activation: z.string().optional() }),
});

/** The parts of a tfjs Layers model that inference needs. Reading them here spares loading tfjs. */
const fileSchema = z.object({
  modelTopology: z.object({ config: z.object({ layers: z.array(layerSchema).min(1) }) }),
  weightsManifest: z
    .array(
      z.object({
        paths: z.array(z.string().regex(/^\w[\w.-]*$/, 'expected the name of a file in the same folder')),
        weights: z.array(
          z.object({ shape: z.array(z.int()), dtype: z.string(), quantization: z.unknown().optional() }),
        ),
      }),
    )
    .min(1),
  userDefinedMetadata: metadataSchema,
});
type ModelFile = z.output<typeof fileSchema>;

/** The layers that pass their inputs on unchanged at inference. */
const IDLE_LAYERS = ['InputLayer', 'Dropout'];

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

function parseModelFile(place: string, bytes: Uint8Array): ModelFile {
  const orDamaged = <Value>(read: () => Value): Value => {
    try {
      return read();
    } catch (error) {
      throw damaged(
        place,
        error instanceof SyntaxError ? `${MODEL_FILE} is not valid JSON` : messageOf(error),
      );
    }
  };
  const json = orDamaged((): unknown => JSON.parse(decodeText(bytes, MODEL_FILE)));
  const version = orDamaged(() => validate(tfjsSchema, json, MODEL_FILE)).userDefinedMetadata?.formatVersion;
  if (version === undefined) {
    throw unsupported(
      place,
      'it is a tfjs model without the userDefinedMetadata that says what its inputs are. Give its layers to saveModel()',
    );
  }
  if (version > MODEL_FORMAT) throw tooNew(place, `format version ${version}`);
  const { encoder } = orDamaged(() => validate(encoderNameSchema, json, MODEL_FILE)).userDefinedMetadata;
  if (!encoder.custom && !isEncoderName(encoder.name))
    throw tooNew(place, `the encoder ${quote(encoder.name)}`);
  return orDamaged(() => validate(fileSchema, json, MODEL_FILE));
}

function hiddenSizes(place: string, file: ModelFile): number[] {
  const layers = file.modelTopology.config.layers.filter((layer) => !IDLE_LAYERS.includes(layer.class_name));
  layers.forEach(({ class_name: kind, config: { activation } }, index) => {
    if (kind === 'Dense' && activation === (index < layers.length - 1 ? 'relu' : 'linear')) return;
    const found = kind === 'Dense' ? `has the activation ${quote(activation)}` : `is a ${quote(kind)}`;
    throw unsupported(place, `layer ${index + 1} ${found}, expected dense ReLU layers under a linear one`);
  });
  return layers.slice(0, -1).map(({ config }) => config.units);
}

function toModel(place: string, file: ModelFile, bytes: Uint8Array): Model {
  const metadata = file.userDefinedMetadata;
  const { encoder } = metadata;
  const tensors = file.weightsManifest.flatMap((group) => group.weights);
  if (tensors.some(({ dtype, quantization }) => dtype !== 'float32' || quantization))
    throw unsupported(place, 'its weights are quantized, expected float32');
  // A custom encoder is the user's code, which only playing the model needs.
  const inputs = encoder.custom ? (tensors.at(0)?.shape[0] ?? 0) : createEncoder(encoder).features.length;
  const sizes = [inputs, ...hiddenSizes(place, file), outputCount(encoder.seats)];
  const expected = JSON.stringify(layersOf(sizes).flatMap(({ inputs, units }) => [[inputs, units], [units]]));
  const shapes = JSON.stringify(tensors.map(({ shape }) => shape));
  if (shapes !== expected)
    throw damaged(place, `its weights have the shapes ${shapes}, expected ${expected}`);
  if (Math.max(...metadata.players) > encoder.seats) {
    throw damaged(place, `it lists more players than the ${encoder.seats} that its encoder seats`);
  }
  const length = weightCount(sizes) * FLOAT;
  if (bytes.length !== length)
    throw damaged(place, `its weights have ${bytes.length} bytes, expected ${length}`);
  if (checksumOf(bytes) !== metadata.checksum)
    throw damaged(
      place,
      'its weights do not match their checksum. If you changed them, save them with saveModel()',
    );
  const weights = floatsOf(bytes);
  if (!weights.every(Number.isFinite)) throw damaged(place, 'some of its weights are not finite');
  return { metadata, sizes, weights };
}

/** Reads and checks a model, also while a run is replacing it. It runs no code of the user's. */
export async function readModel(source: ModelSource): Promise<Model> {
  const { place } = source;
  let missing: string | undefined;
  for (;;) {
    const file = parseModelFile(place, await source.json());
    const names = file.weightsManifest.flatMap((group) => group.paths);
    if (missing && names.includes(missing)) throw damaged(place, `its weights file ${missing} is missing`);
    const shards = await Promise.all(names.map((name, index) => source.weights(name, index)));
    if (shards.every((shard) => shard !== undefined)) return toModel(place, file, concatBytes(...shards));
    // A save may have come between the two reads, in which case model.json now names other weights.
    missing = names[shards.indexOf(undefined)];
  }
}
