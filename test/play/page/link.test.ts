import { describe, expect, it } from 'vitest';
import type { Roster } from '../../../play/page/backends.js';
import { objectionTo } from '../../../play/page/draft.js';
import { type Deal, linkOf, readLink } from '../../../play/page/link.js';

describe('a link to a deal', () => {
  it('has the documented form', () => {
    const deal: Deal = { seed: 0, opponents: ['easy', 'hard'], rules: 'tactical' };
    expect(linkOf(deal)).toBe('#seed=0&vs=easy&vs=hard&rules=tactical');
    expect(readLink('#vs=easy&rules=tactical&vs=hard&seed=0')).toEqual({
      ...deal,
      problems: [],
    });
  });

  it('carries the length of a series', () => {
    const deal: Deal = { seed: 0, opponents: ['a', 'b'], rules: 'standard', series: 3 };
    expect(linkOf(deal)).toBe('#seed=0&vs=a&vs=b&series=3');
    expect(readLink(linkOf(deal))).toEqual({ ...deal, problems: [] });
  });

  it('carries any name, and a "+" that was typed', () => {
    const deal: Deal = { seed: 7, opponents: ['hard+search:50', 'a&vs=b #100%, é'], rules: 'standard' };
    expect(readLink(new URL(linkOf(deal), 'http://localhost').hash)).toEqual({ ...deal, problems: [] });
    expect(readLink('#seed=1&vs=hard+search:50&vs=a').opponents).toEqual(['hard+search:50', 'a']);
  });

  it.each([
    ['#vs=a&vs=b', '"seed" is missing', { seed: undefined }],
    ['#seed=&vs=a&vs=b', '"seed" is ""', { seed: undefined }],
    ['#seed=0x10&vs=a&vs=b', '"seed" is "0x10"', { seed: undefined }],
    ['#seed=99999999999999999999&vs=a&vs=b', 'up to 15 digits', { seed: undefined }],
    ['#seed=1&vs=a', '"vs" is "a", expected 2 to 6', { opponents: ['a'] }],
    [`#seed=1${'&vs=a'.repeat(7)}`, 'expected 2 to 6', { opponents: Array(6).fill('a') }],
    ['#seed=1&vs=a&vs=b&rules=tacticl', '"rules" is "tacticl"', {}],
    ['#seed=1&vs=a&vs=b&rule=tactical', 'field "rule". Did you mean "rules"?', {}],
    ['#seed=1&vs=a&vs=b&series=11', '"series" is "11", expected 1 to 10 games', {}],
    ['#seed=1&vs=a&vs=b&players=5', 'unknown field "players"', {}],
    ['#seed=1&vs=a&vs=b&seed=2', '"seed" is "1" and "2"', { seed: undefined }],
    ['#seed=1&vs=a&vs=b&rules=short&rules=tactical', '"rules" is "short" and "tactical"', {}],
  ])('%s is questioned, and its valid fields are kept', (link, cause, kept) => {
    const problems = [expect.stringContaining(cause)];
    expect(readLink(link)).toEqual({
      seed: 1,
      opponents: ['a', 'b'],
      rules: 'standard',
      ...kept,
      problems,
    });
  });
});

describe('a table that the server cannot play', () => {
  const roster: Roster = {
    default: 'me',
    agents: [
      { name: 'me', players: [3], rules: ['standard', { removed: 10 }] },
      { name: 'advice' },
      { name: 'any', players: [3], rules: ['standard'], houseRules: true },
    ],
  };

  it.each<[string[], Deal['rules'], string | undefined]>([
    [['me', 'advice'], 'short', undefined],
    [['me', 'advice'], 'tactical', '"me" does not play the tactical rules.'],
    [['any', 'advice'], 'tactical', undefined],
    [['advice', 'advice', 'me'], 'standard', '"me" plays with 3 players, not 4.'],
  ])('is known before the deal: %j, %s', (opponents, rules, objection) => {
    expect(objectionTo({ opponents, rules }, roster)).toBe(objection);
  });
});
