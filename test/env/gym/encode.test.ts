import { expect, it } from 'vitest';
import { encode, NoThanksEnv } from '../../../env/index.js';

it.each([
  ['planes', false],
  ['derived', true],
  ['habits', false],
] as const)('gives what the environment shows as %s, with hidden chips %s', (observation, hiddenChips) => {
  const table = { players: 4, rules: 'tactical' } as const;
  const numbers = new NoThanksEnv({ ...table, observation, hiddenChips });
  const positions = new NoThanksEnv({ ...table, observation: 'position' });
  let [expected, position] = [
    numbers.reset({ seed: 3 }).observation,
    positions.reset({ seed: 3 }).observation,
  ];
  for (let step = 0; step < 8; step++) {
    expect(encode(position, { observation, hiddenChips })).toEqual(expected);
    [expected, position] = [numbers.step(step % 2).observation, positions.step(step % 2).observation];
  }
});
