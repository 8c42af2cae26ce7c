import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { MAX_PLAYOUTS } from '../../agents/search/mcts.js';
import type { AgentSpec } from '../../agents/spec.js';
import { encoderSpecSchema } from '../../env/encoders/index.js';
import { vectorStateSchema } from '../../env/gym/vector-env.js';
import { randomStateSchema } from '../../env/random.js';
import { InputError, messageOf } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { replaceFile } from '../../io/atomic-file.js';
import { tooNew, unreadable } from '../../io/documents.js';
import { pack, unpack } from '../../io/msgpack.js';
import { bytesOf, checksumOf, floatsOf, metadataSchema } from '../../models/model.js';
import { topologySchema } from '../../models/topology.js';
import type { TrainConfig } from '../config.js';
import { CHECKPOINT_VERSION, migrateState } from '../migrate.js';
import { storedConfig } from '../settings.js';
import type { TrainerState } from '../state.js';

export const CHECKPOINT_FILE = 'checkpoint.msgpack';
const FORMAT = 'nothanks-checkpoint';

/** How far the logs had got, so that a resumed run can cut off what came after the save. */
export interface LogMarks {
  readonly seconds: number;
  readonly eventsBytes: number;
}

export interface Checkpoint {
  readonly state: TrainerState;
  readonly logs: LogMarks;
  /** The folder that it was written to, if the run has files to find from there. */
  readonly savedIn?: string;
}

const tensorSchema = z.codec(
  z.object({
    dtype: z.literal('float32'),
    shape: z.array(z.int()),
    data: z.custom<Uint8Array>((data) => data instanceof Uint8Array),
  }),
  z.custom<Float32Array>(),
  {
    decode: ({ data }) => floatsOf(data),
    encode: (floats) => ({
      dtype: 'float32' as const,
      shape: [floats.length],
      data: Buffer.from(bytesOf(floats)),
    }),
  },
);

const configSchema = z.codec(z.unknown(), z.custom<TrainConfig>(), {
  decode: (stored) => storedConfig(stored, 'checkpoint.state.config'),
  // Through JSON, so that a setting left undefined is absent rather than nil.
  encode: (config): unknown => JSON.parse(JSON.stringify(config)),
});

/** MessagePack writes `undefined` as nil. */
function optional<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | undefined> {
  return z.codec(schema.nullish(), z.custom<z.output<Schema> | undefined>(), {
    decode: (value) => value ?? undefined,
    encode: (value) => value as z.output<Schema>,
  });
}

const modelSchema = z.union([
  z.object({ metadata: metadataSchema, sizes: z.array(z.int()).readonly(), weights: tensorSchema }),
  z.object({ metadata: metadataSchema, topology: topologySchema, weights: tensorSchema }),
]);

const name = z.string();
const search = optional(z.object({ playouts: optional(z.int().min(1).max(MAX_PLAYOUTS)) }));

const memberSchema: z.ZodType<AgentSpec> = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('bot'), name, bot: z.string() }),
  z.object({ kind: z.literal('model'), name, model: modelSchema, search }),
  z.object({ kind: z.literal('module'), name, path: z.string() }),
  z.object({ kind: z.literal('program'), name, command: z.string(), folder: optional(z.string()) }),
]);

const stateSchema: z.ZodType<TrainerState> = z.object({
  config: configSchema,
  encoder: encoderSpecSchema,
  topology: optional(topologySchema),
  steps: z.int(),
  iteration: z.int(),
  weights: tensorSchema,
  optimizer: z.object({
    firstMoment: tensorSchema,
    secondMoment: tensorSchema,
    decays: z.tuple([z.number(), z.number()]).readonly(),
  }),
  returnSizes: optional(z.object({ squares: z.number(), count: z.number() })),
  members: z.array(memberSchema).readonly(),
  judges: z.array(memberSchema).readonly(),
  snapshots: z.array(tensorSchema).readonly(),
  shards: z.array(z.object({ random: randomStateSchema, env: vectorStateSchema })).readonly(),
  deviceGames: optional(z.custom<Uint8Array>((bytes) => ArrayBuffer.isView(bytes))),
  teacher: optional(memberSchema),
  responses: z.array(tensorSchema).readonly(),
  population: z
    .array(z.object({ genes: z.array(z.number()).readonly(), games: z.number(), wins: z.number() }))
    .readonly(),
  files: z.array(z.object({ name, path: z.string(), digests: z.record(z.string(), z.string()) })).readonly(),
  extension: optional(
    z.object({ steps: z.int(), learningRate: z.number(), entropy: z.number(), shaping: z.number() }),
  ),
  response: optional(z.lazy(() => stateSchema)),
});

const bodySchema = z.object({
  logs: z.object({ seconds: z.number(), eventsBytes: z.int() }),
  savedIn: optional(z.string()),
  state: stateSchema,
});

const headSchema = z.looseObject({ format: z.literal(FORMAT), formatVersion: z.int().min(1) });

/** The last value of the file is its checksum, over all the bytes before that value's text. */
const CHECKSUM_LENGTH = checksumOf(new Uint8Array()).length;

export async function writeCheckpoint(folder: string, checkpoint: Checkpoint): Promise<void> {
  const savedIn = checkpoint.state.files.length > 0 ? resolve(folder) : undefined;
  const body = z.encode(bodySchema, { ...checkpoint, savedIn });
  const bytes = pack({
    format: FORMAT,
    formatVersion: CHECKPOINT_VERSION,
    ...body,
    checksum: ' '.repeat(CHECKSUM_LENGTH),
  });
  bytes.write(checksumOf(bytes.subarray(0, -CHECKSUM_LENGTH)), bytes.length - CHECKSUM_LENGTH);
  await replaceFile(join(folder, CHECKPOINT_FILE), bytes);
}

export async function readCheckpoint(folder: string): Promise<Checkpoint> {
  const path = join(folder, CHECKPOINT_FILE);
  const bytes = await readFile(path).catch((error: unknown) => {
    throw unreadable(path, error);
  });
  let version: number;
  try {
    const file = validate(headSchema, unpack(bytes), 'checkpoint');
    version = file.formatVersion;
    if (version <= CHECKPOINT_VERSION) {
      if (file.checksum !== checksumOf(bytes.subarray(0, -CHECKSUM_LENGTH)))
        throw new Error('it does not match its checksum');
      return validate(bodySchema, { ...file, state: migrateState(file.state, version) }, 'checkpoint');
    }
  } catch (error) {
    throw new InputError(`${path} is damaged: ${messageOf(error).slice(0, 200)}`);
  }
  throw tooNew(path, version, CHECKPOINT_VERSION);
}
