import { z } from 'zod';
import { validate } from '../../input/validate.js';
import { ENCODER_NAMES, type EncoderName } from '../encoders/index.js';
import type { Position } from '../position.js';
import { readPosition } from '../read-position.js';
import { encoderFor } from './observer.js';

const optionsSchema = z.strictObject({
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
  const { observation, hiddenChips } = validate(optionsSchema, options, 'options');
  const { table } = readPosition(position);
  const encoder = encoderFor(observation, table.rules, hiddenChips);
  const out = new Float32Array(encoder.features.length);
  encoder.write(table, table.player, out, 0);
  return out;
}
