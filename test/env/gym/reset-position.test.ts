import { describe, expect, test } from 'vitest';
import { encode, Game, MultiAgentEnv, NoThanksEnv, VectorEnv } from '../../../env/index.js';
import { cautious, finish, taker } from './players.js';

const game = Game.deal({ seed: 3, firstPlayer: 0 });
for (const move of 'ppptpptpppp') game.play(move === 't' ? 'take' : 'pass');
const known = game.position();
const { history: _, ...bare } = known;
const throughJson = <State>(state: State): State => JSON.parse(JSON.stringify(state));

describe.each([
  ['with a history', known],
  ['without one', bare],
])('from a position %s', (_name, position) => {
  test('every environment shows it', () => {
    expect(new NoThanksEnv({ observation: 'position' }).reset({ position }).observation).toEqual(position);
    expect(new MultiAgentEnv({ observation: 'position' }).reset({ position }).observation).toEqual(position);
    const options = { observation: 'combined' } as const;
    const { observations } = new VectorEnv({ numEnvs: 1, ...options }).reset({ position });
    expect(observations).toEqual(encode(position, options));
  });

  test('a saved state has the same future', () => {
    const options = { opponents: [cautious], observation: 'habits' } as const;
    const [env, later] = [new NoThanksEnv(options), new NoThanksEnv(options)];
    env.reset({ position });
    for (const action of [0, 1, 0]) env.step(action);
    later.restore(throughJson(env.save()));
    expect([finish(later), later.reset()]).toEqual([finish(env), env.reset()]);

    const [turns, twin] = [new MultiAgentEnv(), new MultiAgentEnv()];
    turns.reset({ position });
    for (const action of [0, 1, 0]) turns.step(action);
    twin.restore(throughJson(turns.clone().save()));
    const future = (one: MultiAgentEnv) => Array.from({ length: 21 }, () => one.step(1));
    expect(future(twin)).toEqual(future(turns));
  });
});

test('the next card is any of the unseen ones alike', () => {
  const env = new MultiAgentEnv({ observation: 'position' });
  const counts = new Map<number, number>();
  for (let seed = 0; seed < 3000; seed++) {
    env.reset({ seed, position: bare });
    const { card } = env.step('take').observation;
    counts.set(card, (counts.get(card) ?? 0) + 1);
  }
  expect([bare.card, ...bare.hands.flat()].filter((card) => counts.has(card))).toEqual([]);
  expect(counts.size).toBe(30);
  // 100 each, with a standard deviation of 10.
  expect(Math.max(...counts.values()) - Math.min(...counts.values())).toBeLessThan(70);
});

test('opponents move first if the position is theirs', () => {
  const env = new NoThanksEnv({ opponents: [taker], observation: 'position' });
  expect(env.reset({ position: { ...bare, player: 1 } }).observation.hands[1]).toContain(bare.card);
});

test('a batch takes a position for each game, and deals only those of a mask', () => {
  const env = new VectorEnv({ numEnvs: 3, selfPlay: true });
  env.reset({ seed: 1 });
  const before = env.save().episodes;
  env.reset({ position: [bare, bare, null], mask: [false, true, true] });
  const after = env.save().episodes;
  expect(after.map(({ position }) => position)).toEqual([undefined, bare, undefined]);
  expect(after[0]).toEqual(before[0]);
  expect(after[2]).not.toEqual(before[2]);
  expect(() => new VectorEnv({ numEnvs: 2 }).reset({ mask: [true, false] })).toThrow('no game has started');
});

test('a position of another table, or of no game, is refused and changes nothing', () => {
  for (const env of [new NoThanksEnv(), new MultiAgentEnv(), new VectorEnv({ numEnvs: 2 })]) {
    env.reset({ seed: 1 });
    const before = env.save();
    expect(() => env.reset({ seed: 2, position: Game.deal({ players: 4 }).position() })).toThrow(
      'options.position has 4 players and the rules standard, expected 3 players',
    );
    expect(() => env.reset({ seed: 2, position: { ...bare, tokens: 30 } })).toThrow('chips add up to');
    expect(env.save()).toEqual(before);
  }
});
