import { z } from 'zod';
import { createEncoder, ENCODER_NAMES } from '../env/encoders/index.js';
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
  /** The bytes of a weights file that `model.json` names, or nothing if there is no such file. */
  weights(file: string): Promise<Uint8Array | undefined>;
}

const versionSchema = z.object({ userDefinedMetadata: z.object({ formatVersion: z.int().min(1) }) });

const encoderNameSchema = z.object({
  userDefinedMetadata: z.object({ encoder: z.object({ name: z.string() }) }),
});

const denseSchema = z.object({
  class_name: z.literal('Dense'),
  config: z.object({ units: z.int().min(1), activation: z.string() }),
});

/** The parts of a tfjs Layers model that inference needs. OpponentModel them here spares loading tfjs. */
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

function damaged(place: string, problem: string): InputError {
  return new InputError(`the model in ${place} is damaged: ${problem}`);
}

/** What shows that a later release wrote the model, if anything does. */
function noveltyOf(json: unknown): string | undefined {
  const { formatVersion } = validate(versionSchema, json, MODEL_FILE).userDefinedMetadata;
  if (formatVersion > MODEL_FORMAT) return `format version ${formatVersion}`;
  const { name } = validate(encoderNameSchema, json, MODEL_FILE).userDefinedMetadata.encoder;
  return ENCODER_NAMES.some((known) => known === name) ? undefined : `the encoder ${quote(name)}`;
}

function parseModelFile(place: string, bytes: Uint8Array): ModelFile {
  let novelty: string | undefined;
  try {
    const json: unknown = JSON.parse(decodeText(bytes, MODEL_FILE));
    novelty = noveltyOf(json);
    if (!novelty) return validate(fileSchema, json, MODEL_FILE);
  } catch (error) {
    throw damaged(place, error instanceof SyntaxError ? `${MODEL_FILE} is not valid JSON` : messageOf(error));
  }
  throw new InputError(
    `the model in ${place} has ${novelty}, which this nothanks-rl does not know: upgrade it`,
  );
}

function toModel(place: string, file: ModelFile, bytes: Uint8Array): Model {
  const metadata = file.userDefinedMetadata;
  const dense = file.modelTopology.config.layers.map((layer) => layer.config);
  if (dense.some(({ activation }, index) => activation !== (index < dense.length - 1 ? 'relu' : 'linear'))) {
    throw damaged(place, 'its layers are not ReLU layers under a linear one');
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
    throw damaged(place, `its weights have the shapes ${shapes}, expected ${expected}`);
  if (Math.max(...metadata.players) > metadata.encoder.seats) {
    throw damaged(place, `it lists more players than the ${metadata.encoder.seats} that its encoder seats`);
  }
  const length = weightCount(sizes) * FLOAT;
  if (bytes.length !== length)
    throw damaged(place, `its weights have ${bytes.length} bytes, expected ${length}`);
  if (checksumOf(bytes) !== metadata.checksum)
    throw damaged(place, 'its weights do not match their checksum');
  const weights = floatsOf(bytes);
  if (!weights.every(Number.isFinite)) throw damaged(place, 'some of its weights are not finite');
  return { metadata, sizes, weights };
}

/** Reads and checks a model, also while a run is replacing it. */
export async function readModel(source: ModelSource): Promise<Model> {
  const { place } = source;
  let missing: string | undefined;
  for (;;) {
    const file = parseModelFile(place, await source.json());
    const [name] = file.weightsManifest[0].paths;
    if (name === missing) throw damaged(place, `its weights file ${name} is missing`);
    const bytes = await source.weights(name);
    if (bytes) return toModel(place, file, bytes);
    // A save may have come between the two reads, in which case model.json now names other weights.
    missing = name;
  }
}
