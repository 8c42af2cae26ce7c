import type { Encoder } from '../encoders/encoder.js';
import { createEncoder, ENCODER_NAMES, type EncoderName, encoderSpecFor } from '../encoders/index.js';
import type { Position } from '../position.js';
import type { Rules } from '../rules.js';
import type { Table } from '../table.js';
import { boxOf } from './bounds.js';
import { positionFor, PositionSpace } from './position-space.js';
import type { Box } from './spaces.js';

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
