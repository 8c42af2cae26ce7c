import { z } from 'zod';
import { InputError } from '../../input/errors.js';
import { cardSchema, playersSchema, type Rules } from '../rules.js';
import { derivedEncoder } from './derived.js';
import type { Encoder, EncoderShape } from './encoder.js';
import { habitsEncoder } from './habits.js';
import { combinedEncoder, planesEncoder } from './planes.js';

export const ENCODER_NAMES = ['planes', 'derived', 'habits', 'combined'] as const;
export type EncoderName = (typeof ENCODER_NAMES)[number];

/** Each encoder's versions, from 1. Saved models rely on them, so a change is a new version at the end. */
const VERSIONS: Record<EncoderName, readonly ((shape: EncoderShape) => Encoder)[]> = {
  planes: [planesEncoder],
  derived: [derivedEncoder],
  habits: [habitsEncoder],
  combined: [combinedEncoder],
};

export const encoderSpecSchema = z.object({
  name: z.enum(ENCODER_NAMES),
  version: z.int().min(1),
  seats: playersSchema,
  minCard: cardSchema,
  maxCard: cardSchema,
});
export type EncoderSpec = z.output<typeof encoderSpecSchema>;

/** The newest version of an encoder, with room for all of `tables`. */
export function encoderSpecFor(name: EncoderName, tables: readonly Rules[]): EncoderSpec {
  return {
    name,
    version: VERSIONS[name].length,
    seats: Math.max(...tables.map((rules) => rules.players)),
    minCard: Math.min(...tables.map((rules) => rules.minCard)),
    maxCard: Math.max(...tables.map((rules) => rules.maxCard)),
  };
}

export function createEncoder(spec: EncoderSpec): Encoder {
  const versions = VERSIONS[spec.name];
  if (spec.version > versions.length) {
    throw new InputError(
      `encoder "${spec.name}" has version ${spec.version}, but this nothanks-rl knows only up to ${versions.length}: upgrade it`,
    );
  }
  return versions[spec.version - 1](spec);
}
