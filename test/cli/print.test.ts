import { expect, it } from 'vitest';
import { formatTime } from '../../cli/print.js';
import { plain, plainJson } from '../../input/plain.js';

it.each([
  [7, '7s'],
  [899, '15m0s'],
  [7190, '2h0m'],
  ['INF', '?'],
])('the time left after %s seconds reads %s', (seconds, text) => {
  expect(formatTime(seconds as number, { autopaddingChar: '' })).toBe(text);
});

it.each(['\x1b', '\x07', '\r', '\n', '\x7f', '\x9b', '\u202e', '\u2066', '\u200f', '\u2028'])(
  'a name cannot bring %j to the terminal, and keeps it as data in JSON',
  (code) => {
    const name = `a${code}b`;
    expect(plain(name)).toBe('a\ufffdb');
    expect(plainJson(JSON.stringify(name))).toMatch(/^[ -~]+$/);
    expect(JSON.parse(plainJson(JSON.stringify({ name })))).toEqual({ name });
  },
);

it.each(['Zoë', 'می‌خواهم', '👩‍💻', '山田'])('the name %s is shown as it is', (name) => {
  expect([plain(name), plainJson(`"${name}"`)]).toEqual([name, `"${name}"`]);
});
