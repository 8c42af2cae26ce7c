import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { parseText } from '../../io/yaml.js';

const parse = (text: string) => parseText(text, 'file');

describe('a document', () => {
  it.each([
    ['[64,128,256]', [64, 128, 256]],
    ['[1, 024]', [1, 24]],
    ['[03,04,12,05]', [3, 4, 12, 5]],
    ['[0,0.05,0,0]', [0, 0.05, 0, 0]],
    ['[1.500, 0.000, 100.0, 1e3]', [1.5, 0, 100, 1000]],
    ['18446744073709551615', 2n ** 64n - 1n],
    [
      '{ 1.10: a, "1.1": b, 1e-3: c, null: d, 007: e }',
      { '1.10': 'a', '1.1': 'b', '1e-3': 'c', null: 'd', '007': 'e' },
    ],
    [
      '[&a { x: 1, y: 1 }, { y: 2, <<: *a }]',
      [
        { x: 1, y: 1 },
        { x: 1, y: 2 },
      ],
    ],
    ['{ <<: [{ x: 1 }, { x: 2, y: 2 }], y: 3, "<<": 4 }', { x: 1, y: 3, '<<': 4 }],
    ['[a: 1]', [{ a: 1 }]],
    ['---\na: 1\n---\n', { a: 1 }],
    ['# nothing yet', null],
  ])('reads %j', (text, value) => {
    expect(parse(text)).toEqual(value);
  });

  it('keeps a key named __proto__ as a key', () => {
    expect(Object.entries(parse('__proto__: { a: 1 }') as object)).toEqual([['__proto__', { a: 1 }]]);
  });

  const bomb = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join('\n');

  it.each([
    [
      'a: 1\nb: [1,024]',
      'file has "1,024", which could be one number or two: write one with no comma, or two with a space after it (line 2: "b: [1,024]")',
    ],
    ['{ steps: 100,000 }', 'has "100,000", which could be'],
    ['[0,01, 0,02]', 'has "0,01", which could be'],
    ['{ 1: a, "1": b }', 'gives the key "1" twice'],
    ['a: 1\n---\nb: 2', 'file holds a second document, expected one (line 2'],
    ['a: *b', 'Unresolved alias'],
    ['&a [*a]', 'nested more than 64'],
    ['<<: 5', 'Merge sources must be maps'],
    ['{ [1]: 2 }', 'keys must be strings'],
    ['a: !!python/tuple [1]', 'Unresolved tag'],
    ['a: !!binary aGk=', 'Unresolved tag'],
    ['a: 1\nb: 1\n  c: 2', '(line 2: "b: 1")'],
    [`a0: &a0 1\n${bomb}`, 'Excessive alias count'],
    [`[${'1,'.repeat(210_000)}]`, 'holds more than 100000 values'],
    [`a: &a [${'1,'.repeat(999)}]\nb: [${'*a,'.repeat(101)}]`, 'holds more than 100000 values'],
    ['['.repeat(100) + ']'.repeat(100), 'is nested more than 64 levels deep'],
    ['['.repeat(5000), 'is not valid JSON or YAML'],
  ])('refuses bad text %#', (text, message) => {
    expect(() => parse(text)).toThrow(message);
  });

  it('gives back any value that was written as JSON or as YAML', () => {
    const exact = (_: string, item: unknown) => (typeof item === 'bigint' ? Number(item) : item);
    fc.assert(
      fc.property(fc.jsonValue({ maxDepth: 4 }), (value) => {
        const json = JSON.stringify(value);
        expect(JSON.stringify(parse(json), exact)).toBe(json);
        expect(JSON.stringify(parse(stringify(JSON.parse(json), { version: '1.1' })), exact)).toBe(json);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});
