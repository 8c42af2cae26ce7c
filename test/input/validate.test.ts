import { describe, expect, it } from 'vitest';
import * as z from 'zod';
import { seedNumber } from '../../cli/flags.js';
import { Game } from '../../env/game.js';
import { positionOf } from '../../env/position.js';
import { seedSchema } from '../../env/random.js';
import { readPosition } from '../../env/read-position.js';
import { parseCount } from '../../input/count.js';
import { validate, validateExact } from '../../input/validate.js';
import { pack, unpack } from '../../io/msgpack.js';
import { parseText } from '../../io/yaml.js';

const schema = z.strictObject({
  count: z.int().default(7),
  rate: z.number().optional(),
  limit: z.int().nullable().default(5),
  sizes: z.array(z.int()).optional(),
  group: z.strictObject({ a: z.int().default(1), b: z.int().default(2) }).prefault({}),
});
const read = (text: string) => validate(schema, parseText(text, 'file'), 'it');

describe('validate', () => {
  it.each([
    ['{ count: null, rate: null, sizes: null, group: null }', { count: 7, group: { a: 1, b: 2 } }],
    ['{ limit: null, group: { a: null, b: 3 } }', { limit: null, group: { a: 1, b: 3 } }],
    ['{ sizes: 4 }', { sizes: [4] }],
    ['{ sizes: 1_024, count: 1.5M, rate: 0.000_1 }', { sizes: [1024], count: 1_500_000, rate: 0.0001 }],
    ['{ group.a: 1k, group: { b: 4 } }', { group: { a: 1000, b: 4 } }],
    ['{ rate: 2.000 }', { rate: 2 }],
  ])('reads %s', (text, value) => {
    expect(read(text)).toEqual({ count: 7, limit: 5, group: { a: 1, b: 2 }, ...value });
  });

  it.each([
    [
      'count: 100.000',
      'it.count is "100.000", expected a number. It could mean 100 or 100000: write one of those',
    ],
    ['count: 100,000', 'Write a large number as 1000, 1_000 or 1k'],
    ['rate: "0.5"', 'Write a number without quotes'],
    ['rate: 0,5', 'a fraction as 0.5'],
    ['cont: null', 'unknown key "cont". Did you mean "count"?'],
    ['group.c: 1', 'it.group has an unknown key "c"'],
    ['{ group.a: 1, group: { a: 2 } }', 'unknown key "group.a"'],
    ['sizes: [1, null]', 'it.sizes[1] is null, expected a number'],
    ['sizes: many', 'it.sizes is "many", expected a list'],
    ['{ rate: null, count: true }', 'it.count is true'],
  ])('refuses %s', (text, message) => {
    expect(() => read(text)).toThrow(message);
  });

  it("leaves the caller's value as it was, and has an exact form", () => {
    const value = { sizes: 4, group: { a: null }, 'group.b': 1 };
    const copy = structuredClone(value);
    validate(schema, value, 'it');
    expect(value).toEqual(copy);
    expect(() => validateExact(schema, { count: null }, 'it')).toThrow('it.count is null');
  });

  it("escapes a user's key in a field's name", () => {
    expect(() => validate(z.record(z.string(), z.int()), { '\u001b[2J': '' }, 'it')).toThrow(
      'it["\\u001b[2J"] is',
    );
  });
});

it('a count that differs between countries is no count', () => {
  expect(['100.000', '1,000', '1.000k', '100.0'].map(parseCount)).toEqual([undefined, undefined, 1000, 100]);
});

describe('a seed', () => {
  const seedOf = (value: unknown) => validate(seedSchema, value, 'seed');

  it('below 2^53 is itself', () => {
    expect([0, 5n, 2 ** 53 - 1, '1_000'].map(seedOf)).toEqual([0, 5, 2 ** 53 - 1, 1000]);
  });

  it.each([2n ** 53n, 2n ** 63n + 1n, 2n ** 64n - 2n, -(2n ** 63n), -(2n ** 60n) + 1n])(
    'of %s is the same in a file, a flag, MessagePack and quotes, and next to its neighbour',
    (seed) => {
      const forms = [parseText(`${seed}`, 'file'), seedNumber(`${seed}`), unpack(pack(seed)), `${seed}`];
      expect(forms.map(seedOf)).toEqual(Array(4).fill(seedOf(seed)));
      expect(seedOf(seed + 1n)).toBe(seedOf(seed) + 1);
    },
  );

  it('deals by all of its 64 bits', () => {
    const seeds = [0n, ...Array.from({ length: 64 }, (_, bit) => 1n << BigInt(bit))];
    const deals = seeds.map((seed) => JSON.stringify(Game.deal({ seed: seedOf(seed) }).save()));
    expect(new Set(deals).size).toBe(65);
  });

  it.each([-1, 1.5, 2n ** 65n, 1e30, 'lucky'])('of %s is refused', (seed) => {
    expect(() => seedOf(seed)).toThrow('expected a whole number of up to 64 bits');
  });
});

describe('a position', () => {
  const position = { card: 26, tokens: 3, player: 0, hands: [[22], [17], []], chips: [10, 12, 8] };
  const seen = (change: object) => positionOf(readPosition({ ...position, ...change }).table);

  it('reads as Go and Python write it', () => {
    expect(seen({ hands: [[22], 17, null], history: null, rules: null })).toEqual(position);
    expect(seen({ rules: { excluded: null, chips: null, removed: 10 } }).rules).toEqual({ removed: 10 });
  });

  it('takes rules by name', () => {
    const rules = { chips: 10, excluded: [10, 20, 30], removed: 6 };
    expect(seen({ rules: 'tactical', chips: [9, 11, 7] }).rules).toEqual(rules);
    expect(() => seen({ rules: 'tactcal' })).toThrow('position.rules is "tactcal", expected "standard" or');
  });
});
