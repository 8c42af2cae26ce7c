import { expect, test } from 'vitest';
import { type CheckedEnv, checkEnv, MultiAgentEnv, NoThanksEnv, VectorEnv } from '../../../env/index.js';
import { taker } from './players.js';

const rules = { maxCard: 12, removed: 4, chips: 3 };

test.each([
  ['NoThanksEnv', () => new NoThanksEnv()],
  ['positions', () => new NoThanksEnv({ rules, observation: 'position', opponents: [taker] })],
  ['hidden chips', () => new NoThanksEnv({ rules, observation: 'position', hiddenChips: true })],
  ['MultiAgentEnv', () => new MultiAgentEnv({ rules, players: 7, observation: 'habits' })],
  ['VectorEnv', () => new VectorEnv({ rules, numEnvs: 2, reuseBuffers: true })],
  ['self-play', () => new VectorEnv({ rules, numEnvs: 2, selfPlay: true })],
])('%s passes', (_, make) => {
  expect(() => checkEnv(make())).not.toThrow();
});

type Fault = (env: NoThanksEnv) => Partial<CheckedEnv>;
const stepWith =
  (change: object): Fault =>
  (env) => ({ step: (action: number) => ({ ...env.step(action), ...change }) });

const FAULTS: Record<string, Fault> = {
  'gave two different games': (env) => ({ reset: (options) => env.reset(options?.seed ? options : {}) }),
  'does not go on from the last seed': (env) => {
    let count = 0;
    return { reset: (options) => env.reset(options ?? { seed: count++ }) };
  },
  'seeds 0 and 1 gave the same games': (env) => ({ reset: (options) => env.reset(options && { seed: 5 }) }),
  'the same game every time': (env) => {
    let last = {};
    return { reset: (options) => env.reset((last = options ?? last)) };
  },
  'step() gave an observation outside its space': stepWith({ observation: new Float32Array(3) }),
  'step().reward is NaN': stepWith({ reward: NaN }),
  'expected a reward': stepWith({ reward: undefined }),
  'step().truncated is 0': stepWith({ truncated: 0 }),
  'reset().info is missing': (env) => ({
    reset: (options) => ({ observation: env.reset(options).observation }),
  }),
  'step(-1) was accepted': (env) => ({ step: (action) => env.step(+(action === 1)) }),
  'accepted before reset()': (env) => (env.reset(), {}),
  'accepted after the end': (env) => ({
    step(action: number) {
      const result = env.step(action);
      if (result.terminated) env.reset();
      return result;
    },
  }),
  'did not end in 200 steps': (env) => ({
    step(action: number) {
      const result = env.step(action);
      if (result.terminated) env.reset();
      return { ...result, terminated: false };
    },
  }),
  'changed an observation returned earlier': (env) => {
    const observation = env.observationSpace.sample();
    return {
      step(action: number) {
        const result = env.step(action);
        observation.set(result.observation);
        return { ...result, observation };
      },
    };
  },
  'render() gave no text': () => ({ render: () => undefined }),
};

test.each(Object.entries(FAULTS))('a broken environment is caught: %s', (message, fault) => {
  const env = new NoThanksEnv({ rules });
  const { actionSpace, observationSpace } = env;
  const wrapper = { actionSpace, observationSpace, reset: env.reset.bind(env), step: env.step.bind(env) };
  expect(() => checkEnv({ ...wrapper, ...fault(env) }, { maxSteps: 200 })).toThrow(message);
});

test('a batch that loses a reward is caught', () => {
  const env = new VectorEnv({ rules, numEnvs: 2 });
  const step = env.step.bind(env);
  env.step = (actions) => ({ ...step(actions), rewards: new Float32Array(1) });
  expect(() => checkEnv(env)).toThrow('expected a finite number for each of the 2 games');
});
