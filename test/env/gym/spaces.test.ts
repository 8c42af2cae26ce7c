import { expect, test } from 'vitest';
import { MultiAgentEnv, NoThanksEnv, VectorEnv } from '../../../env/index.js';
import { Random } from '../../../env/random.js';
import { readPosition } from '../../../env/read-position.js';

test('the action space holds 0 and 1, samples both, and obeys a mask', () => {
  const space = new NoThanksEnv().actionSpace;
  expect([0, 1, 2, -1, 0.5, '1'].filter((value) => space.contains(value))).toEqual([0, 1]);
  const samples = (mask?: number[]) => (space.seed(0), Array.from({ length: 30 }, () => space.sample(mask)));
  expect(samples()).toEqual(samples());
  expect(new Set(samples())).toEqual(new Set([0, 1]));
  expect(new Set(samples([0, 1]))).toEqual(new Set([1]));
  expect(() => space.sample([0, 0])).toThrow('the mask allows nothing');
});

test("a box's schema names the number that is out of bounds", () => {
  const { observationSpace: space } = new VectorEnv({ numEnvs: 2 });
  expect(space.shape).toEqual([2, 143]);
  const value = space.sample();
  expect([value, value.subarray(1), [...value]].map((one) => space.contains(one))).toEqual([
    true,
    false,
    false,
  ]);
  value[145] = NaN;
  expect(space.schema.safeParse(value).error?.message).toContain(
    '0 to 1 at index 145 (table.card3), not NaN',
  );
});

test('the position space samples possible positions, and holds none of another table', () => {
  const { observationSpace: space } = new NoThanksEnv({ observation: 'position', rules: 'tactical' });
  space.seed(1);
  for (let count = 0; count < 20; count++) expect(readPosition(space.sample()).warnings).toEqual([]);
  const position = { card: 9, tokens: 1, player: 1, hands: [[], [5], []], chips: [9, 10, 10] };
  expect(space.contains(position)).toBe(true);
  for (const change of [
    { card: 10 },
    { card: 5 },
    { card: 0 },
    { tokens: 2 },
    { player: 3 },
    { chips: [9, null, 10] },
  ])
    expect(space.contains({ ...position, ...change })).toBe(false);
});

test.each([
  { players: 3, rules: 'standard' },
  { players: 7, rules: 'tactical' },
  { players: 3, rules: { minCard: 1, maxCard: 60, removed: 0, chips: 1 } },
  { players: 4, rules: { minCard: 1, maxCard: 2, removed: 0, chips: 100 } },
  { players: 5, rules: { minCard: 60, maxCard: 60, removed: 0 } },
] as const)('the bounds hold whether all pass, all take or play is mixed: %j', (table) => {
  const random = new Random(1);
  for (const observation of ['planes', 'habits'] as const) {
    const env = new MultiAgentEnv({ ...table, observation });
    const { schema, low, high } = env.observationSpace;
    expect(low.every((bound, at) => bound < high[at])).toBe(true);
    for (const takeChance of [0, 0.03, 0.3, 1]) {
      for (let { actionMask } = env.reset({ seed: 1 }); actionMask[1];) {
        ({ actionMask } = env.step(+(!actionMask[0] || random.chance(takeChance))));
        expect(schema.safeParse(env.observe(random.below(table.players)).observation).error).toBeUndefined();
      }
    }
  }
});
