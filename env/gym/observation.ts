import { z } from 'zod';
import { validate } from '../../input/validate.js';
import type { Encoder, Feature } from '../encoders/encoder.js';
import { createEncoder, ENCODER_NAMES, type EncoderName, encoderSpecFor } from '../encoders/index.js';
import type { Position } from '../position.js';
import { readPosition } from '../read-position.js';
import type { Rules } from '../rules.js';
import type { Table } from '../table.js';
import { Box, positionFor, PositionSpace } from './spaces.js';

export const OBSERVATION_NAMES = ['position', ...ENCODER_NAMES] as const;

/** What an environment shows: the structured position, or one of the encoders' arrays. */
export type ObservationName = (typeof OBSERVATION_NAMES)[number];
/** An observation of the kind `Name`. */
export type Observation<Name extends ObservationName> = Name extends 'position' ? Position : Float32Array;
export type ObservationSpace<Name extends ObservationName> = Name extends 'position' ? PositionSpace : Box;

export interface Observer<Name extends ObservationName> {
  readonly space: ObservationSpace<Name>;
  /** A fresh copy of what `seat` sees. */
  observe(table: Table, seat: number): Observation<Name>;
}

/** With hidden chips, the secret features stay in their places and are 0. */
export function encoderFor(name: EncoderName, rules: Rules, hiddenChips: boolean): Encoder {
  const encoder = createEncoder(encoderSpecFor(name, [rules]));
  if (!hiddenChips) return encoder;
  const secrets = encoder.features.flatMap(({ secret }, index) => (secret ? [index] : []));
  return {
    features: encoder.features,
    write(table, viewer, out, offset) {
      encoder.write(table, viewer, out, offset);
      for (const index of secrets) out[offset + index] = 0;
    },
  };
}

/** The space of an encoder's outputs under `rules`, or of `rows` of them. */
export function boxOf(features: readonly Feature[], rules: Rules, rows?: number): Box {
  const low = Float32Array.from(features, ({ bounds }) => bounds(rules)[0]);
  const high = Float32Array.from(features, ({ bounds }) => bounds(rules)[1]);
  return new Box(
    features.map(({ name }) => name),
    low,
    high,
    rows,
  );
}

function positionObserver(rules: Rules, hiddenChips: boolean): Observer<'position'> {
  return {
    space: new PositionSpace(rules, hiddenChips),
    observe: (table, seat) => positionFor(table, seat, hiddenChips),
  };
}

function arrayObserver(encoder: Encoder, rules: Rules): Observer<EncoderName> {
  return {
    space: boxOf(encoder.features, rules),
    observe(table, seat) {
      const observation = new Float32Array(encoder.features.length);
      encoder.write(table, seat, observation, 0);
      return observation;
    },
  };
}

/** `Name` is the type of `name`, which the options' schema has widened. */
export function createObserver<Name extends ObservationName>(
  name: ObservationName,
  rules: Rules,
  hiddenChips: boolean,
): Observer<Name> {
  const observer: Observer<ObservationName> =
    name === 'position'
      ? positionObserver(rules, hiddenChips)
      : arrayObserver(encoderFor(name, rules, hiddenChips), rules);
  return observer as Observer<Name>;
}

const encodeOptionsSchema = z.strictObject({
  observation: z.enum(ENCODER_NAMES).default('planes'),
  hiddenChips: z.boolean().default(false),
});

/** The options of the environment whose observation `encode` should give. */
export interface EncodeOptions {
  /** Default `planes`. */
  observation?: EncoderName;
  /** Default false. */
  hiddenChips?: boolean;
}

/** What an environment would show the player to move. With it, a policy trained in one can be an `Agent`. */
export function encode(position: Position, options: EncodeOptions = {}): Float32Array {
  const { observation, hiddenChips } = validate(encodeOptionsSchema, options, 'options');
  const { table } = readPosition(position);
  const encoder = encoderFor(observation, table.rules, hiddenChips);
  const out = new Float32Array(encoder.features.length);
  encoder.write(table, table.player, out, 0);
  return out;
}
