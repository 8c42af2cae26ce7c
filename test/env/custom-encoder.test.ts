import { expect, test } from 'vitest';
import { fingerprintOf } from '../../env/encoders/custom.js';
import { createEncoder, encoderSpecFor } from '../../env/encoders/index.js';
import {
  checkEnv,
  type CustomEncoder,
  encode,
  MultiAgentEnv,
  NoThanksEnv,
  VectorEnv,
} from '../../env/index.js';
import { resolveRules } from '../../env/rules.js';

const position = { card: 26, tokens: 3, player: 1, hands: [[22], [17, 30], []], chips: [10, 12, 8] };
const counts: CustomEncoder = {
  name: 'counts',
  features: { cards: [0, 24], nextChips: [-1, 33] },
  encode: ({ hands, chips }, seat) => [hands[seat].length, chips[(seat + 1) % chips.length] ?? -1],
};

test("its features follow its base's, in every environment", () => {
  const observation = { ...counts, base: 'derived' } as const;
  expect([...encode(position, { observation })]).toEqual([
    ...encode(position, { observation: 'derived' }),
    2,
    8,
  ]);
  const { names, low, high } = new NoThanksEnv({ observation }).observationSpace;
  expect([names.at(-1), low.at(-1), high.at(-1)]).toEqual(['counts.nextChips', -1, 33]);
  checkEnv(new MultiAgentEnv({ observation }), { games: 2 });
  checkEnv(new VectorEnv({ observation, numEnvs: 2 }), { games: 2 });
});

test('under hidden chips it is not shown the other purses', () => {
  expect([...encode(position, { observation: counts, hiddenChips: true })]).toEqual([2, -1]);
});

test('it may be an instance of a class', () => {
  class Constant {
    name = 'constant';
    features = { value: [0, 1] };
    #value = 0.5;
    encode() {
      return [this.#value];
    }
  }
  expect([...encode(position, { observation: new Constant() })]).toEqual([0.5]);
});

test.each([
  [{ name: 'habits' }, 'options.observation.name is "habits", expected no built-in name'],
  [{ features: ['cards'] }, 'expected bounds by name'],
  [{ features: { cards: [1, 0] } }, 'features.cards is a list of 2, expected [low, high]'],
  [{ encode: undefined }, 'options.observation.encode is missing, expected a function'],
  [{ encode: () => [1] }, 'encoder "counts" returned a list of 1, expected a list of 2'],
  [{ encode: () => [Number.NaN, 0] }, 'gave NaN for "cards", expected 0 to 24'],
  [{ encode: () => [0, 34] }, 'gave 34 for "nextChips", expected -1 to 33\nposition: {"card":26'],
  [{ encode: () => JSON.parse('') }, 'encoder "counts" threw: Unexpected end'],
])('a faulty one is named: %j', (fault, message) => {
  expect(() => encode(position, { observation: { ...counts, ...fault } as never })).toThrow(message);
});

test('a model finds the encoder that gives its numbers, and no namesake', () => {
  const spec = encoderSpecFor(counts, [resolveRules(3)]);
  encoderSpecFor({ ...counts, encode: () => [0, 0] }, [resolveRules(3)]);
  expect([...encode(position, { observation: spec })]).toEqual([2, 8]);
  expect(() => createEncoder({ ...spec, custom: { fingerprint: 'other' } })).toThrow('gives other numbers');
});

// Saved models hold fingerprints. If this fails, none of them finds its encoder.
test('a fingerprint is what it always was', () => {
  expect(fingerprintOf(counts, 3)).toBe('22032ae8632c436b');
});

test('a fingerprint shows an edit to what is made of the earlier games', () => {
  const fingerprints = [1, 2, 2].map((weight) =>
    fingerprintOf({ ...counts, encode: ({ earlier = [] }) => [weight * earlier.length, 0] }, 3),
  );
  expect(new Set(fingerprints).size).toBe(2);
});

test("a model's encoder gives its inputs at a smaller table, and refuses one without room", () => {
  const observation = encoderSpecFor('combined', [resolveRules(5)]);
  const { names } = new NoThanksEnv({ observation }).observationSpace;
  const own = new NoThanksEnv({ observation: 'combined' }).observationSpace.names;
  const narrow = encode(position, { observation: 'combined' });
  expect([...encode(position, { observation })]).toEqual(names.map((name) => narrow[own.indexOf(name)] ?? 0));
  expect(() => new NoThanksEnv({ observation, players: 6 })).toThrow('has room for 5 players, not 6');
  expect(() => new NoThanksEnv({ observation, rules: { maxCard: 40 } })).toThrow(
    'cards 3 to 35, not 3 to 40',
  );
});

test("it need work only at its model's own table", () => {
  const small: CustomEncoder = { name: 'small', features: { card: [0, 12] }, encode: ({ card }) => [card] };
  const spec = encoderSpecFor(small, [resolveRules(4, { minCard: 1, maxCard: 12, removed: 2 })]);
  expect(createEncoder(JSON.parse(JSON.stringify(spec))).features).toHaveLength(1);
});
