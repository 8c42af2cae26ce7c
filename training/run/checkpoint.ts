import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { type AgentSpec, builtInSpec, isBuiltIn, programSpec } from '../../agents/spec.js';
import { encoderSpecSchema } from '../../env/encoders/index.js';
import { episodeStateSchema } from '../../env/episode.js';
import { randomStateSchema } from '../../env/random.js';
import { InputError, messageOf } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { replaceFile } from '../../io/atomic-file.js';
import { unreadable } from '../../io/documents.js';
import { pack, unpack } from '../../io/msgpack.js';
import { bytesOf, checksumOf, floatsOf, metadataSchema } from '../../models/model.js';
import { topologySchema } from '../../models/topology.js';
import { resolveConfig, type TrainConfig } from '../config.js';
import type { TrainerState } from '../state.js';

export const CHECKPOINT_FILE = 'checkpoint.msgpack';
const FORMAT = 'nothanks-checkpoint';
const FORMAT_VERSION = 2;

/** How far the logs had got, so that a resumed run can cut off what came after the save. */
export interface LogMarks {
  readonly seconds: number;
  readonly metricsBytes: number;
  readonly eventsBytes: number;
}

export interface Checkpoint {
  readonly state: TrainerState;
  readonly logs: LogMarks;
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

/** An `AgentSpec` is stored as the name that it was resolved from, with its model if it has one. */
const memberSchema = z.codec(
  z.object({
    name: z.string(),
    model: z
      .union([
        z.object({ metadata: metadataSchema, sizes: z.array(z.int()).readonly(), weights: tensorSchema }),
        z.object({ metadata: metadataSchema, topology: topologySchema, weights: tensorSchema }),
      ])
      .nullable(),
  }),
  z.custom<AgentSpec>(),
  {
    decode: ({ name, model }): AgentSpec =>
      model || isBuiltIn(name)
        ? builtInSpec(name, model ?? undefined)
        : (programSpec(name) ?? { kind: 'module', name, path: name }),
    encode: (spec) => ({ name: spec.name, model: spec.kind === 'model' ? spec.model : null }),
  },
);

const configSchema = z.codec(z.unknown(), z.custom<TrainConfig>(), {
  decode: (stored) => resolveConfig(stored, 'checkpoint.state.config'),
  // Through JSON, so that a setting left undefined is absent rather than nil.
  encode: (config): unknown => JSON.parse(JSON.stringify(config)),
});

/** A field that version 1 lacks, or that is nil. `absent` is what it then stands for. */
function added<Schema extends z.ZodType, Absent>(
  schema: Schema,
  absent: Absent,
): z.ZodType<z.output<Schema> | Absent> {
  return z.codec(schema.nullish(), z.custom<z.output<Schema> | Absent>(), {
    decode: (value) => value ?? absent,
    encode: (value) => value as z.output<Schema>,
  });
}

const stateSchema: z.ZodType<TrainerState> = z.object({
  config: configSchema,
  encoder: encoderSpecSchema,
  steps: z.int(),
  iteration: z.int(),
  weights: tensorSchema,
  optimizer: z.object({
    firstMoment: tensorSchema,
    secondMoment: tensorSchema,
    decays: z.tuple([z.number(), z.number()]).readonly(),
  }),
  members: z.array(memberSchema).readonly(),
  judges: z.array(memberSchema).readonly(),
  snapshots: z.array(tensorSchema).readonly(),
  rollouts: z
    .array(z.object({ random: randomStateSchema, episodes: z.array(episodeStateSchema).readonly() }))
    .readonly(),
  deviceGames: added(z.instanceof(Uint8Array), undefined),
  teacher: added(memberSchema, undefined),
  responses: added(z.array(tensorSchema), []),
  population: added(
    z.array(z.object({ genes: z.array(z.number()), games: z.number(), wins: z.number() })),
    [],
  ),
  response: added(
    z.lazy(() => stateSchema),
    undefined,
  ),
});

const bodySchema = z.object({
  logs: z.object({ seconds: z.number(), metricsBytes: z.int(), eventsBytes: z.int() }),
  state: stateSchema,
});

const headSchema = z.looseObject({ format: z.literal(FORMAT), formatVersion: z.int().min(1) });

/** The last value of the file is its checksum, over all the bytes before that value's text. */
const CHECKSUM_LENGTH = checksumOf(new Uint8Array()).length;

export async function writeCheckpoint(folder: string, checkpoint: Checkpoint): Promise<void> {
  const body = z.encode(bodySchema, checkpoint);
  const bytes = pack({
    format: FORMAT,
    formatVersion: FORMAT_VERSION,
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
    if (version <= FORMAT_VERSION) {
      if (file.checksum !== checksumOf(bytes.subarray(0, -CHECKSUM_LENGTH)))
        throw new Error('it does not match its checksum');
      return validate(bodySchema, file, 'checkpoint');
    }
  } catch (error) {
    throw new InputError(`${path} is damaged: ${messageOf(error).slice(0, 200)}`);
  }
  throw new InputError(
    `${path} has format version ${version}, but this nothanks-rl reads only up to ${FORMAT_VERSION}: upgrade it`,
  );
}
