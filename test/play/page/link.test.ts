import { describe, expect, it } from 'vitest';
import { type Deal, linkOf, readLink } from '../../../play/page/link.js';
import { objectionTo, type Roster } from '../../../play/page/roster.js';

describe('a link to a deal', () => {
  it('has the documented form', () => {
    const deal: Deal = { seed: 0, opponents: ['easy', 'hard'], rules: 'tactical' };
    expect(linkOf(deal)).toBe('#seed=0&vs=easy&vs=hard&rules=tactical');
    expect(readLink('#vs=easy&rules=tactical&vs=hard&seed=0&utm_source=chat', '?lang=en')).toEqual({
      ...deal,
      problems: [],
    });
  });

  it('carries any name, and a "+" that was typed', () => {
    const deal: Deal = { seed: 7, opponents: ['hard+search:50', 'a&vs=b #100%, é'], rules: 'standard' };
    expect(readLink(new URL(linkOf(deal), 'http://localhost').hash)).toEqual({ ...deal, problems: [] });
    expect(readLink('#seed=1&vs=hard+search:50&vs=a').opponents).toEqual(['hard+search:50', 'a']);
  });

  it.each([
    ['#vs=a&vs=b', 'has no "seed"', { seed: undefined }],
    ['#seed=&vs=a&vs=b', '"seed" is ""', { seed: undefined }],
    ['#seed=0x10&vs=a&vs=b', '"seed" is "0x10"', { seed: undefined }],
    ['#seed=99999999999999999999&vs=a&vs=b', 'up to 15 digits', { seed: undefined }],
    ['#seed=1&vs=a', 'and has 1', { opponents: ['a'] }],
    [`#seed=1${'&vs=a'.repeat(7)}`, 'and has 7', { opponents: Array(6).fill('a') }],
    ['#seed=1&vs=a&vs=b&rules=tacticl', '"rules" is "tacticl"', { rules: 'tactical' }],
    ['#seed=1&vs=a&vs=b&rule=tactical', 'field "rule". Did you mean "rules"?', { rules: 'tactical' }],
    ['#seed=1&vs=a&vs=b&players=5', 'unknown field "players"', {}],
    ['#seed=1&vs=a&vs=b&seed=2', '"seed" more than once', {}],
    ['#seed=1&vs=a&vs=b&rules=short&rules=tactical', '"rules" more than once', { rules: 'short' }],
    ['?seed=1&vs=a&vs=b', '"?" where it needs "#"', {}],
    ['?rules=short#seed=1&vs=a&vs=b', '"?" where it needs "#"', { rules: 'short' }],
  ])('%s is questioned, and its valid fields are kept', (link, cause, kept) => {
    const { hash, search } = new URL(link, 'http://localhost');
    const problems = [expect.stringContaining(cause)];
    expect(readLink(hash, search)).toEqual({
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
    agents: [{ name: 'me', players: [3], rules: ['standard', { removed: 10 }] }, { name: 'advice' }],
  };

  it.each<[string[], Deal['rules'], string | undefined]>([
    [['me', 'advice'], 'short', undefined],
    [['me', 'advice'], 'tactical', '"me" does not play the tactical rules.'],
    [['advice', 'advice', 'me'], 'standard', '"me" plays with 3 players, not 4.'],
  ])('is known before the deal: %j, %s', (opponents, rules, objection) => {
    expect(objectionTo({ opponents, rules }, roster)).toBe(objection);
  });
});
