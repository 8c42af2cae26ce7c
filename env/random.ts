import * as z from 'zod';
import { foldSeed, parseSeed } from '../input/count.js';

function readSeed(seed: unknown): unknown {
  if (typeof seed === 'number' && Number.isSafeInteger(seed) && seed >= 0) return seed;
  if (typeof seed === 'bigint' || Number.isInteger(seed)) return foldSeed(BigInt(seed as number)) ?? seed;
  // JSON libraries write a 64-bit integer as text when a double would round it.
  return typeof seed === 'string' && !Number.isSafeInteger(Number(seed)) ? (parseSeed(seed) ?? seed) : seed;
}

const SEED_RANGE = 'expected a whole number of up to 64 bits';

/** Any 64-bit integer. It comes out below 2^53, where `Random` and `seed + i` are exact. */
export const seedSchema: z.ZodType<number, number> = z.preprocess(
  (seed: number) => readSeed(seed),
  z
    .int(SEED_RANGE)
    .min(0, `${SEED_RANGE}, other than -1`)
    .meta({ minimum: -(2 ** 63), maximum: 2 ** 64 }),
);

export type RandomState = readonly [number, number, number, number];

/** The independent streams that one seed gives. Add to the end: a stream's place is its identity. */
const STREAMS = ['default', 'deal', 'agent', 'space', 'weights', 'actions', 'minibatch', 'league'] as const;
export type Stream = (typeof STREAMS)[number];

/** MurmurHash3's finaliser: neighbouring inputs give unrelated outputs. */
function scramble(word: number): number {
  word = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  word = Math.imul(word ^ (word >>> 13), 0xc2b2ae35);
  return word ^ (word >>> 16);
}

/** A seeded generator (sfc32) that gives the same numbers on every platform. */
export class Random {
  private a = 0;
  private b = 0;
  private c = 0;
  private count = 0;

  /** Each `stream` and `index` of a seed is independent of the others. */
  constructor(seed: number, stream: Stream = 'default', index = 0) {
    this.reseed(seed, stream, index);
  }

  reseed(seed: number, stream: Stream = 'default', index = 0): void {
    this.a = scramble(seed | 0);
    this.b = scramble(index ^ 0x9e3779b9);
    this.c = scramble(Math.floor(seed / 2 ** 32) ^ ((STREAMS.indexOf(stream) + 1) << 24));
    this.count = 1;
    for (let round = 0; round < 15; round++) this.next();
  }

  /** Uniform from 0 up to, but not including, 1. */
  next(): number {
    const { a, b, c, count } = this;
    const result = (a + b + count) | 0;
    this.a = b ^ (b >>> 9);
    this.b = (c + (c << 3)) | 0;
    this.c = (((c << 21) | (c >>> 11)) + result) | 0;
    this.count = (count + 1) | 0;
    return (result >>> 0) / 2 ** 32;
  }

  /** A whole number from 0 to `bound` − 1. */
  below(bound: number): number {
    return (this.next() * bound) | 0;
  }

  between(low: number, high: number): number {
    return low + this.next() * (high - low);
  }

  /** True with the given probability. A certain outcome draws nothing. */
  chance(probability: number): boolean {
    return probability >= 1 || (probability > 0 && this.next() < probability);
  }

  pick<Item>(items: ArrayLike<Item>): Item {
    return items[this.below(items.length)];
  }

  /** Shuffles the first `length` items in place. */
  shuffle(items: { length: number; [index: number]: number }, length = items.length): void {
    for (let last = length - 1; last > 0; last--) {
      const other = this.below(last + 1);
      const item = items[last];
      items[last] = items[other];
      items[other] = item;
    }
  }

  /** A generator of its own, which follows from this one's state and draws nothing from it. */
  fork(): Random {
    return new Random(this.a >>> 0, 'default', this.b);
  }

  save(): RandomState {
    return [this.a, this.b, this.c, this.count];
  }

  restore(state: RandomState): void {
    [this.a, this.b, this.c, this.count] = state;
  }

  copyFrom(other: Random): void {
    ({ a: this.a, b: this.b, c: this.c, count: this.count } = other);
  }
}

export const randomStateSchema = z.tuple([z.int32(), z.int32(), z.int32(), z.int32()]).readonly();

/** A seed for a caller who gave none. */
export function freshSeed(): number {
  return crypto.getRandomValues(new Uint32Array(1))[0];
}
