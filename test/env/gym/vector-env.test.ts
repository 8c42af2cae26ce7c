import { describe, expect, test } from 'vitest';
import { MultiAgentEnv, NoThanksEnv, VectorEnv } from '../../../env/index.js';
import { cautious, taker } from './players.js';

const GAMES = 3;
const SMALL = { maxCard: 12, removed: 4, chips: 3 };

function row(items: ArrayLike<number>, index: number) {
  const width = items.length / GAMES;
  return Array.from(items).slice(index * width, (index + 1) * width);
}

describe.each([false, true])('with reuseBuffers %s', (reuseBuffers) => {
  test.each([
    { opponents: [cautious], observation: 'habits', reward: 'scoreChange' },
    { opponents: [taker, cautious], observation: 'planes', reward: 'win' },
    { players: 5, observation: 'derived', reward: 'margin', hiddenChips: true },
  ] as const)('game i equals the single environment with seed + i: $observation', (options) => {
    const batch = new VectorEnv({ ...options, rules: SMALL, numEnvs: GAMES, reuseBuffers });
    const singles = Array.from({ length: GAMES }, () => new NoThanksEnv({ ...options, rules: SMALL }));
    expect([...batch.reset({ seed: 10 }).observations]).toEqual(
      singles.flatMap((env, index) => [...env.reset({ seed: 10 + index }).observation]),
    );
    batch.actionSpace.seed(1);
    let ended = 0;
    for (let turn = 0; turn < 40; turn++) {
      const actions = batch.actionSpace.sample();
      const result = batch.step(actions);
      singles.forEach((env, index) => {
        const { observation, reward, terminated, info } = env.step(actions[index]);
        const final = (values: ArrayLike<number> = new Uint8Array(batch.players)) =>
          Array.from(values, (value) => (terminated ? Math.fround(value) : 0));
        expect([result.rewards[index], result.terminated[index]]).toEqual([Math.fround(reward), +terminated]);
        expect(row(result.finalObservations, index)).toEqual(final(observation));
        expect(row(result.finalScores, index)).toEqual(final(info.scores));
        expect(row(result.finalWinShares, index)).toEqual(final(info.winShares));
        expect(row(result.observations, index)).toEqual([
          ...(terminated ? env.reset().observation : observation),
        ]);
        ended += +terminated;
      });
    }
    expect(ended).toBeGreaterThan(2 * GAMES);
  });

  test('the arrays are shared between calls only on request', () => {
    const env = new VectorEnv({ numEnvs: 1, reuseBuffers });
    const results = [env.reset(), ...Array.from({ length: 9 }, () => env.step([0]))];
    expect(new Set(results.map(({ observations }) => observations.buffer)).size).toBe(reuseBuffers ? 1 : 10);
  });
});

test.each(['win', 'scoreChange'] as const)(
  'self-play is MultiAgentEnv without forced takes: %s',
  (reward) => {
    const batch = new VectorEnv({ rules: SMALL, reward, numEnvs: GAMES, selfPlay: true });
    const single = new MultiAgentEnv({ rules: SMALL, reward });
    batch.reset({ seed: 4 });
    let turn = single.reset({ seed: 6 });
    let forced = 0;
    for (let count = 0; count < 150; count++) {
      const action = +(count % 11 === 0);
      const result = batch.step([0, 1, action]);
      const steps = [single.step(action)];
      while (steps[0].actionMask.join() === '0,1') steps.unshift(single.step('take'));
      forced += steps.length - 1;
      const paid = [0, 1, 2].map((seat) =>
        Math.fround(steps.reduce((sum, step) => sum + step.rewards[seat], 0)),
      );
      expect([row(result.seatRewards, 2), result.rewards[2]]).toEqual([paid, paid[turn.player]]);
      turn = steps[0].terminated ? single.reset() : steps[0];
      expect([result.seats[2], row(result.observations, 2)]).toEqual([turn.player, [...turn.observation]]);
    }
    expect(forced).toBeGreaterThan(0);
  },
);

test('a list of seeds gives each game its own', () => {
  const env = new VectorEnv({ numEnvs: GAMES });
  const [first, second] = [env.reset({ seed: 5 }), env.reset({ seed: [7, null, 5] })];
  expect(row(second.observations, 0)).toEqual(row(first.observations, 2));
  expect(row(second.observations, 2)).toEqual(row(first.observations, 0));
});

test('a clone has the same future', () => {
  const env = new VectorEnv({ numEnvs: 2, rules: SMALL, reward: 'scoreChange' });
  env.reset({ seed: 1 });
  env.step([0, 1]);
  const future = (one: VectorEnv) => Array.from({ length: 20 }, (_, turn) => one.step([turn % 2, 1]));
  expect(future(env.clone())).toEqual(future(env));
});

test('bad actions, seeds and states are refused before any game moves', () => {
  const env = new VectorEnv({ numEnvs: GAMES });
  env.reset({ seed: 1 });
  const before = env.save();
  expect(() => env.step([1, 1, 2])).toThrow('actions[2] is 2, expected 0 (pass) or 1 (take)');
  expect(() => env.step([1, 1])).toThrow('actions has 2 entries, expected one entry for each of the 3 games');
  expect(() => env.step(1 as never)).toThrow('actions is 1');
  expect(() => env.reset({ seed: [1] })).toThrow('options.seed has 1 entries');
  const [one, two] = before.episodes;
  expect(() => env.restore({ ...before, episodes: [two, one, { ...one, moves: 't'.repeat(25) }] })).toThrow(
    'over',
  );
  expect(env.save()).toEqual(before);
});

test.each([
  [{ numEnvs: 1e9 }, 'options.numEnvs is 1000000000, expected at most 65536'],
  [{ numEnvs: 1, selfPlay: true, opponents: [taker, taker, taker] }, 'expected at most 2 for 3 players'],
  [{ numEnvs: 1, observation: 'position' }, 'expected "planes" or "derived" or "habits"'],
])('the options %j are refused', (options, message) => {
  expect(() => new VectorEnv(options as never)).toThrow(message);
});

test('under next-step, a game shows its end, and the step after only deals', () => {
  const options = { rules: SMALL, opponents: [taker, cautious], reward: 'scoreChange' } as const;
  const batch = new VectorEnv({ ...options, numEnvs: 1, autoresetMode: 'next-step' });
  const single = new NoThanksEnv(options);
  batch.reset({ seed: 1 });
  single.reset({ seed: 1 });
  let ended = false;
  let games = 0;
  for (let turn = 0; turn < 100; turn++) {
    const copy = batch.clone();
    const action = +(turn % 3 === 0);
    const expected = ended ? { ...single.reset(), reward: 0, terminated: false } : single.step(action);
    const result = batch.step([action]);
    expect(copy.step([action])).toEqual(result);
    expect([result.observations, result.rewards[0], result.terminated[0]]).toEqual([
      expected.observation,
      expected.reward,
      +expected.terminated,
    ]);
    ended = expected.terminated;
    games += +ended;
  }
  expect(games).toBeGreaterThan(10);
  while (!batch.step([1]).terminated[0]);
  expect(() => new VectorEnv({ ...options, numEnvs: 1 }).restore(batch.save())).toThrow('under next-step');
});

test('in self-play, opponents take the last seats', () => {
  const env = new VectorEnv({
    numEnvs: 8,
    players: 4,
    selfPlay: true,
    opponents: [cautious],
    reward: 'score',
  });
  env.reset({ seed: 1 });
  const steps = Array.from({ length: 200 }, (_, turn) => env.step(new Uint8Array(8).fill(+(turn % 5 === 0))));
  expect(new Set(steps.flatMap(({ seats }) => [...seats]))).toEqual(new Set([0, 1, 2]));
  const { seatRewards, finalScores } = steps.find(({ terminated }) => terminated[0])!;
  expect([...seatRewards.subarray(0, 4)]).toEqual([...finalScores.subarray(0, 3).map((score) => -score), 0]);
});
