import { describe, expect, it, vi } from 'vitest';
import { loadAgent } from '../../../agents/index.js';
import { checkEnv, Game, MultiAgentEnv, NoThanksEnv, VectorEnv } from '../../../env/index.js';
import { Random } from '../../../env/random.js';
import { agentFrom, policyFrom } from '../../agents/policies.js';

const styles = await loadAgent('styles');

/** Steps at random, and deals again at each end. It gives all that was returned. */
function stepOn(
  env: NoThanksEnv<'position'> | MultiAgentEnv<'position'>,
  steps: number,
  random = new Random(1),
) {
  return Array.from({ length: steps }, () => {
    const isForced =
      env instanceof MultiAgentEnv &&
      [0, 1, 2].some((seat) => String(env.observe(seat).actionMask) === '0,1');
    const result = env.step(+(random.chance(0.3) || isForced));
    return result.terminated ? env.reset() : result;
  });
}

describe('series', () => {
  it('keep their opponents and gather their games, and then start afresh', () => {
    let seated = 0;
    const many = agentFrom('many', {
      takeChance: () => 0,
      seated: () => (seated++, policyFrom({ takeChance: () => 0.5 })),
    });
    const env = new NoThanksEnv({ series: 3, opponents: [many], observation: 'position' });
    const seen = Array.from({ length: 7 }, (_, game) => {
      const { observation } = env.reset(game === 0 ? { seed: 1 } : {});
      while (!env.step('pass').terminated);
      return [observation.earlier?.length ?? 0, seated];
    });
    expect(seen.join(' ')).toBe('0,2 1,2 2,2 0,4 1,4 2,4 0,6');
  });

  it('start afresh at a seed, or when a game is given up, and hide the earlier games with the chips', () => {
    const env = new MultiAgentEnv({ series: 5, observation: 'position' });
    env.reset({ seed: 1 });
    expect(stepOn(env, 100).at(-1)!.observation.earlier).toHaveLength(1);
    expect(env.clone().reset().observation).not.toHaveProperty('earlier');
    expect(env.reset({ seed: 1 }).observation).not.toHaveProperty('earlier');
    const hidden = new MultiAgentEnv({ series: 5, observation: 'position', hiddenChips: true });
    hidden.reset({ seed: 1 });
    expect(stepOn(hidden, 100).at(-1)!.observation).not.toHaveProperty('earlier');
  });

  it.each(['', 'pp', 'pptpptp'])('move the first player round from a position after "%s"', (moves) => {
    const env = new MultiAgentEnv({ series: 2, observation: 'position' });
    for (let seed = 0; seed < 6; seed++) {
      const deal = Game.deal({ seed, firstPlayer: 1 }).save();
      env.reset({ seed, position: Game.restore({ ...deal, moves }).position() });
      while (!env.step('take').terminated);
      expect(env.reset().player).toBe(2);
    }
  });

  const { history: _, ...bare } = Game.restore({
    ...Game.deal({ seed: 3 }).save(),
    moves: 'pptpptp',
  }).position();
  const makers = [
    () => new NoThanksEnv({ series: 4, opponents: [styles], observation: 'position' }),
    () => new MultiAgentEnv({ series: 4, observation: 'position' }),
  ];

  it.each(makers.flatMap((make) => [undefined, bare].map((position) => ({ make, position }))))(
    'are saved and cloned at any point: %#',
    ({ make, position }) => {
      const env = make();
      env.reset({ seed: 2, position });
      for (let stretch = 0; stretch < 8; stretch++) {
        const [restored, clone] = [make(), env.clone()];
        restored.restore(JSON.parse(JSON.stringify(env.save())));
        const future = stepOn(env, 45);
        expect(stepOn(restored, 45)).toEqual(future);
        expect(stepOn(clone, 45)).toEqual(future);
      }
    },
  );

  it('pass the checker', () => {
    for (const make of makers) checkEnv(make(), { games: 6 });
    checkEnv(new VectorEnv({ numEnvs: 2, series: 3, opponents: [styles] }), { games: 3 });
  });
});

it.each([
  [{ reward: 'score' }, 'reward of "score", expected "win"'],
  [{ reward: () => 1 }, 'reward of "the function'],
  [{ opponents: [styles] }, 'opponents of ["styles"], expected []'],
  [{ temperature: 1 }, 'temperature of 1, expected 0'],
  [{ series: 2 }, 'series of 2, expected 1'],
] as const)('a state that was saved under other options is refused: %#', (options, message) => {
  for (const [Env, size] of [
    [NoThanksEnv, {}],
    [VectorEnv, { numEnvs: 2 }],
  ] as [typeof VectorEnv, { numEnvs: number }][]) {
    const env = new Env({ ...size, ...options });
    env.reset({ seed: 1 });
    expect(() => new Env(size).restore(env.save())).toThrow(message);
    new Env({ ...size, ...options }).restore(env.save());
  }
});

it('an environment that is given seeds draws no entropy', () => {
  const entropy = vi.spyOn(crypto, 'getRandomValues');
  for (const env of [new NoThanksEnv(), new MultiAgentEnv(), new VectorEnv({ numEnvs: 2 })]) {
    env.reset({ seed: 1 });
    env.actionSpace.seed(1);
    env.actionSpace.sample();
    env.clone().reset();
  }
  expect(entropy).not.toHaveBeenCalled();
  entropy.mockRestore();
});
