import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { z } from 'zod';
import { encoderSpecSchema } from '../env/encoders/index.js';
import { playersSchema, rulesChoiceSchema } from '../env/rules.js';

export const MODEL_FORMAT = 1;
export const MODEL_FILE = 'model.json';
export const WEIGHTS_FILE = /^weights-[0-9a-f]{16}\.bin$/;

/** A model's `userDefinedMetadata`. */
export const metadataSchema = z.object({
  formatVersion: z.literal(MODEL_FORMAT),
  encoder: encoderSpecSchema,
  reward: z.string(),
  /** Whether its estimates of win shares were trained. */
  winShares: z.boolean(),
  /** It plays each of `rules` at each of these table sizes. */
  players: z.array(playersSchema).min(1),
  rules: z.array(rulesChoiceSchema).min(1),
  /** It also plays any chips and removals on the standard cards, with a warning outside those it was trained on. */
  houseRules: z.boolean().optional(),
  config: z.record(z.string(), z.unknown()),
  seed: z.int(),
  steps: z.int(),
  checksum: z.string(),
});
export type Metadata = z.output<typeof metadataSchema>;

/** A trained network as plain data. */
export interface Model {
  readonly metadata: Metadata;
  /** The number of inputs, of each hidden layer's units, and of outputs. */
  readonly sizes: readonly number[];
  readonly weights: Float32Array;
}

export function bytesOf(weights: Float32Array): Uint8Array {
  return new Uint8Array(weights.buffer, weights.byteOffset, weights.byteLength);
}

/** A copy, since `bytes` need not be aligned. */
export function floatsOf(bytes: Uint8Array): Float32Array {
  return new Float32Array(new Uint8Array(bytes).buffer);
}

export function checksumOf(bytes: Uint8Array): string {
  return `sha256:${bytesToHex(sha256(bytes))}`;
}
