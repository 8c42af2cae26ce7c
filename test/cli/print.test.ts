import { expect, it } from 'vitest';
import { formatTime } from '../../cli/print.js';

it.each([
  [7, '7s'],
  [899, '15m0s'],
  [7190, '2h0m'],
  ['INF', '?'],
])('the time left after %s seconds reads %s', (seconds, text) => {
  expect(formatTime(seconds as number, { autopaddingChar: '' })).toBe(text);
});
