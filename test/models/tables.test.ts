import { describe, expect, it } from 'vitest';
import { resolveRules } from '../../env/rules.js';
import { rulesCheck } from '../../models/model.js';

const trained = { players: [3], rules: ['standard', { chips: 8, removed: 12 }] };
const check = (houseRules: boolean, rules: object, players = 3) =>
  rulesCheck('me', { ...trained, houseRules } as never)(resolveRules(players, rules));

describe('a model under house rules', () => {
  it('plays within the spread of its training without a word', () => {
    expect(check(true, { chips: 9, removed: 10 })).toBeUndefined();
  });

  it('warns outside it', () => {
    expect(check(true, { chips: 12, removed: 8 })).toBe(
      'model "me" may play badly: it was trained with 8 to 11 chips, not 12, and with 9 to 12 removed cards, not 8',
    );
  });

  it.each([{ excluded: [13] }, { maxCard: 30 }, { minCard: 10 }])(
    'plays %j, within its cards, with a warning',
    (rules) => {
      expect(check(true, rules)).toBe(
        'model "me" may play badly: it was trained with other decks than this one',
      );
    },
  );

  it('still refuses other cards and other table sizes', () => {
    expect(() => check(true, { maxCard: 40 })).toThrow(
      'plays any deck within the cards 3 to 35, not 3 to 40',
    );
    expect(() => check(true, {}, 4)).toThrow('plays with 3 players, not 4');
  });

  it('names a way to try anyway, if it was not made for them', () => {
    expect(() => check(false, { chips: 9 })).toThrow('add "+anyrules" to its name');
  });
});
