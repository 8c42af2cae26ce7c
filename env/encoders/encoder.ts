import type { Rules } from '../rules.js';
import type { Table } from '../table.js';

export const ENCODER_NAMES = ['planes', 'derived', 'habits', 'combined'] as const;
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
}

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

const UNIT: Bounds = () => [0, 1];
/** The bounds of `clip`, of a number of chips / 16, of a price / 16 and of the cards left / 24. */
export const CLIPPED: Bounds = () => [-1, 1];
export const CHIPS: Bounds = ({ players, chips }) => [0, (players * chips) / 16];
export const PRICE: Bounds = ({ players, chips, maxCard }) => [
  -(maxCard + players * chips) / 16,
  maxCard / 16,
];
export const CARDS_LEFT: Bounds = ({ played }) => [0, played / 24];

/** Features named `prefix.name`. Those in `secrets` are marked, and those not in `bounds` lie from 0 to 1. */
export function featureGroup(
  prefix: string,
  names: readonly string[],
  bounds: Partial<Record<string, Bounds>> = {},
  secrets: readonly string[] = [],
): Feature[] {
  return names.map((name) => ({
    name: `${prefix}.${name}`,
    secret: secrets.includes(name),
    bounds: bounds[name] ?? UNIT,
  }));
}

/** The features of the seats from `first` to `seats` − 1, counted from the viewer in the order of play. */
export function bySeat(first: number, seats: number, group: (turn: number) => Feature[]): Feature[] {
  return Array.from({ length: seats - first }, (_, index) => group(first + index)).flat();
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
