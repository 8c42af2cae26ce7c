import { describe, expect, it } from 'vitest';
import { type Deal, linkOf, readLink } from '../../../play/page/link.js';
import { objectionTo, type Roster } from '../../../play/page/roster.js';

describe('a link to a deal', () => {
  it('has the documented form', () => {
    const deal: Deal = { seed: 0, opponents: ['easy', 'hard'], rules: 'tactical' };
    expect(linkOf(deal)).toBe('#seed=0&vs=easy&vs=hard&rules=tactical');
    expect(readLink('#vs=easy&rules=tactical&vs=hard&seed=0&utm_source=chat')).toEqual(deal);
  });

  it('carries any name', () => {
    const deal: Deal = { seed: 7, opponents: ['hard+search:50', 'a&vs=b #100%, é'], rules: 'standard' };
    expect(readLink(new URL(linkOf(deal), 'http://localhost').hash)).toEqual(deal);
  });

  it.each([
    ['#vs=a&vs=b', 'link.seed is missing'],
    ['#seed=&vs=a&vs=b', 'link.seed is ""'],
    ['#seed=0x10&vs=a&vs=b', 'link.seed is "0x10"'],
    ['#seed=99999999999999999999&vs=a&vs=b', 'expected at most'],
    ['#seed=1&vs=a', 'expected at least 2'],
    [`#seed=1${'&vs=a'.repeat(7)}`, 'expected at most 6'],
    ['#seed=1&vs=a&vs=b&rules=tact', 'link.rules is "tact"'],
  ])('%s is refused with its cause', (link, cause) => {
    expect(() => readLink(link)).toThrow(cause);
  });
});

describe('a table that the server cannot play', () => {
  const roster: Roster = {
    default: 'me',
    agents: [{ name: 'me', players: [3], rules: ['standard', { removed: 10 }] }, { name: 'advice' }],
  };

  it.each<[string[], Deal['rules'], string | undefined]>([
    [['me', 'advice'], 'short', undefined],
    [['me', 'advice'], 'tactical', '"me" does not play the tactical rules.'],
    [['advice', 'advice', 'me'], 'standard', '"me" plays with 3 players, not 4.'],
    [['advice', 'you'], 'standard', 'This server has no opponent called "you".'],
  ])('is known before the deal: %j, %s', (opponents, rules, objection) => {
    expect(objectionTo({ opponents, rules }, roster)).toBe(objection);
  });
});
