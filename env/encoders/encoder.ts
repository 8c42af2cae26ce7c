import { MAX_PLAYERS, resolveRules, type Rules } from '../rules.js';
import { Table } from '../table.js';

export const ENCODER_NAMES = ['planes', 'derived', 'habits', 'profiles', 'combined'] as const;
/** A built-in encoder. */
export type EncoderName = (typeof ENCODER_NAMES)[number];

/** The lowest and the highest value of a feature in any legal game under `rules`. */
export type Bounds = (rules: Rules) => readonly [low: number, high: number];

/** One number of an observation. */
export interface Feature {
  readonly name: string;
  /** It tells something about another seat's chips. */
  readonly secret: boolean;
  readonly bounds: Bounds;
  /** Its value in words, for the manual. */
  readonly meaning: string;
}

/**
 * Names the next number that a writer puts out. A writer calls it just above each value, so that a feature stands
 * in one place. In play there is none to call, which costs far less than a function for each value would.
 */
export type Declare = (name: string, meaning: string, bounds?: Bounds, secret?: boolean) => void;

/** The tables that an encoder has room for. */
export interface EncoderShape {
  /** The largest table. At a smaller one, the spare seats' features are 0. */
  readonly seats: number;
  readonly minCard: number;
  readonly maxCard: number;
}

/** Turns a table into numbers. Under one name and version, the numbers never change. */
export interface Encoder {
  readonly features: readonly Feature[];
  /** Writes the view of `viewer` to `out`, from `offset` on. That stretch must hold zeros. */
  write(table: Table, viewer: number, out: Float32Array, offset: number): void;
}

export const UNIT: Bounds = () => [0, 1];
/** The bounds of `clip`, of a number of chips / 16, of a price / 16 and of the cards left / 24. */
export const CLIPPED: Bounds = () => [-1, 1];
export const CHIPS: Bounds = ({ players, chips }) => [0, (players * chips) / 16];
export const PRICE: Bounds = ({ players, chips, maxCard }) => [
  -(maxCard + players * chips) / 16,
  maxCard / 16,
];
export const CARDS_LEFT: Bounds = ({ played }) => [0, played / 24];

export const SECRET = true;

/** The features that `write` declares, each named `prefix.name`. One without bounds lies from 0 to 1. */
export function declaredBy(
  prefix: string,
  write: (table: Table, out: Float32Array, declare: Declare) => void,
): Feature[] {
  const features: Feature[] = [];
  write(
    new Table(resolveRules(MAX_PLAYERS)),
    new Float32Array(256),
    (name, meaning, bounds = UNIT, secret = false) =>
      features.push({ name: `${prefix}.${name}`, meaning, bounds, secret }),
  );
  return features;
}

/** The lower of two whole numbers. `Math.min` would branch, and in an encoder no branch can be predicted. */
export function lower(a: number, b: number): number {
  const difference = (a - b) | 0;
  return (b + (difference & (difference >> 31))) | 0;
}

/** Limits a whole number to the range from −`limit` to `limit`. */
export function within(value: number, limit: number): number {
  return (0 - lower((0 - lower(value, limit)) | 0, limit)) | 0;
}
