import type { Table } from '../table.js';

/** One number of an observation. */
export interface Feature {
  readonly name: string;
  /** It tells something about another seat's chips. */
  readonly secret: boolean;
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

/** Features named `prefix.name`. Those in `secrets` are marked. */
export function featureGroup(
  prefix: string,
  names: readonly string[],
  secrets: readonly string[] = [],
): Feature[] {
  return names.map((name) => ({ name: `${prefix}.${name}`, secret: secrets.includes(name) }));
}

/** The features of the seats from `first` to `seats` − 1, counted from the viewer in the order of play. */
export function bySeat(first: number, seats: number, group: (turn: number) => Feature[]): Feature[] {
  return Array.from({ length: seats - first }, (_, index) => group(first + index)).flat();
}

/** Limits `value` to the range from −1 to 1. */
export function clip(value: number): number {
  if (value > 1) return 1;
  return value < -1 ? -1 : value;
}
