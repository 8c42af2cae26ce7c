import * as z from 'zod';
import { validate } from '../../input/validate.js';
import type { Encoder, Feature } from '../encoders/encoder.js';
import { ENCODER_NAMES, type EncoderChoice, encoderChoiceSchema, encoderFor } from '../encoders/index.js';
import { positionFor } from '../game.js';
import type { Position } from '../position.js';
import { readPosition } from '../read-position.js';
import type { Rules } from '../rules.js';
import type { Table } from '../table.js';
import { Box, PositionSpace } from './spaces.js';

export const OBSERVATION_NAMES = ['position', ...ENCODER_NAMES] as const;

/** What an environment shows: the structured position, or one of the encoders' arrays. */
export type ObservationName = (typeof OBSERVATION_NAMES)[number];
/** What an environment shows: one of those, an encoder of your own, or a model's. */
export type ObservationChoice = 'position' | EncoderChoice;
/** An observation of the kind `Name`. */
export type Observation<Name extends ObservationChoice> = Name extends 'position' ? Position : Float32Array;
export type ObservationSpace<Name extends ObservationChoice> = Name extends 'position' ? PositionSpace : Box;

export interface Observer<Name extends ObservationChoice> {
  readonly space: ObservationSpace<Name>;
  /** A fresh copy of what `seat` sees. */
  observe(table: Table, seat: number): Observation<Name>;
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

function arrayObserver(encoder: Encoder, rules: Rules): Observer<EncoderChoice> {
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
export function createObserver<Name extends ObservationChoice>(
  name: ObservationChoice,
  rules: Rules,
  hiddenChips: boolean,
): Observer<Name> {
  const observer: Observer<ObservationChoice> =
    name === 'position'
      ? positionObserver(rules, hiddenChips)
      : arrayObserver(encoderFor(name, rules, hiddenChips), rules);
  return observer as Observer<Name>;
}

export const encodeOptionsSchema = z.strictObject({
  observation: encoderChoiceSchema(ENCODER_NAMES).default('planes'),
  hiddenChips: z.boolean().default(false),
});

/** The options of the environment whose observation `encode` should give. */
export interface EncodeOptions {
  /** Default `planes`. */
  observation?: EncoderChoice;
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
