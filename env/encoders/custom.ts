import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import * as z from 'zod';
import { InputError, messageOf, quote } from '../../input/errors.js';
import { Game, positionFor } from '../game.js';
import type { Position } from '../position.js';
import type { RulesOptions } from '../rules.js';
import type { History, Table } from '../table.js';
import { ENCODER_NAMES, type Encoder, type EncoderName } from './encoder.js';

/** An encoder of your own. Environments take it as their `observation`, and a config names its file. */
export interface CustomEncoder {
  /** What models and errors call it. */
  readonly name: string;
  /** A built-in encoder whose features come first. */
  readonly base?: EncoderName;
  /** Each feature's lowest and highest value, by name. */
  readonly features: Readonly<Record<string, readonly number[]>>;
  /** The features, in order, as `seat` sees them. They must depend on the arguments alone. */
  encode(position: Position, seat: number): ArrayLike<number>;
}

export const customEncoderSchema = z.looseObject({
  name: z
    .string()
    .regex(/^\w[\w-]{0,63}$/, 'expected up to 64 letters, digits, - and _')
    .refine((name) => !ENCODER_NAMES.some((taken) => taken === name), 'expected no built-in name'),
  base: z.enum(ENCODER_NAMES).optional(),
  features: z
    .record(
      z.string(),
      z
        .tuple([z.number(), z.number()], 'expected [low, high]')
        .refine(([low, high]) => low <= high, 'expected [low, high]'),
      'expected bounds by name, such as { lead: [-1, 1] }',
    )
    .refine((features) => Object.keys(features).length > 0, 'expected at least one feature'),
  encode: z.custom((value) => typeof value === 'function', 'expected a function'),
});

/** `custom` after the features of `base`. Under hidden chips it is shown only what the viewer may know. */
export function customEncoder(
  custom: CustomEncoder,
  base: Encoder | undefined,
  hiddenChips: boolean,
): Encoder {
  const own = Object.entries(custom.features);
  const start = base?.features.length ?? 0;
  const fault = (problem: string, position: Position, cause?: unknown): InputError =>
    new InputError(`encoder "${custom.name}" ${problem}\nposition: ${JSON.stringify(position)}`, { cause });
  return {
    features: [
      ...(base?.features ?? []),
      ...own.map(([name, [low, high]]) => ({
        name: `${custom.name}.${name}`,
        meaning: name,
        secret: false,
        bounds: () => [low, high] as const,
      })),
    ],
    write(table, viewer, out, offset) {
      base?.write(table, viewer, out, offset);
      const position = positionFor(table, viewer, hiddenChips);
      let values: ArrayLike<number> | undefined;
      try {
        values = custom.encode(position, viewer);
      } catch (cause) {
        throw fault(`threw: ${messageOf(cause)}`, position, cause);
      }
      if (values?.length !== own.length)
        throw fault(`returned ${quote(values)}, expected a list of ${own.length}`, position);
      for (let index = 0; index < own.length; index++) {
        const [name, [low, high]] = own[index];
        // Rounded as the observation and its bounds will be, so that a rounding error is no fault.
        const value = Math.fround(values[index]);
        if (!(value >= Math.fround(low) && value <= Math.fround(high)))
          throw fault(
            `gave ${quote(values[index])} for ${quote(name)}, expected ${low} to ${high}`,
            position,
          );
        out[offset + start + index] = value;
      }
    },
  };
}

/**
 * A digest of what `custom` gives along three fixed games under `rules`: alone, and as a series where that differs. An
 * edit that changes its numbers changes the digest, and one that only tidies the code does not. Saved models hold it,
 * so these games must never change.
 */
export function fingerprintOf(custom: CustomEncoder, players: number, rules?: RulesOptions): string {
  const encoder = customEncoder(custom, undefined, false);
  const out = new Float32Array(encoder.features.length);
  const hash = sha256.create().update(utf8ToBytes(Object.keys(custom.features).join()));
  const bytesAt = (table: Table): Uint8Array => {
    encoder.write(table, table.player, out, 0);
    return new Uint8Array(out.buffer.slice());
  };
  let earlier: readonly History[] = [];
  for (const highestPrice of [0, 8, 16]) {
    const game = Game.deal({ players, rules, seed: highestPrice });
    for (const { table } = game; !table.over; game.move(table.forced || table.price() <= highestPrice)) {
      const [alone, inSeries] = [bytesAt(table), bytesAt(Object.assign(table.clone(), { earlier }))];
      hash.update(alone);
      if (String(inSeries) !== String(alone)) hash.update(inSeries);
    }
    earlier = [...earlier, game.table.history()];
  }
  return bytesToHex(hash.digest()).slice(0, 16);
}
