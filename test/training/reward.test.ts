import { describe, expect, it } from 'vitest';
import { OUTCOMES } from '../../env/gym/reward-tracker.js';
import { resolveConfig } from '../../training/config.js';
import { pointsOf, shaped } from '../../training/ppo/reward.js';
import { scheduleAt } from '../../training/ppo/schedule.js';

describe('the schedule', () => {
  const ppo = { learningRate: 0.5, finalLearningRate: 0.25, entropy: 0.75, finalEntropy: 0.25 };
  const config = resolveConfig({ steps: 1000, shaping: 0.625, finalShaping: 0.125, ppo });

  it.each([
    [0, 0.5, 0.75, 0.625],
    [250, 0.4375, 0.625, 0.375],
    [500, 0.375, 0.5, 0.125],
    [1000, 0.25, 0.25, 0.125],
    [1200, 0.25, 0.25, 0.125],
  ])('after %i of 1,000 steps', (steps, learningRate, entropy, shaping) => {
    expect(scheduleAt({ config, steps })).toEqual({ learningRate, entropy, shaping });
  });

  it.each([
    [200, 0.125, 0.125, 0.25],
    [400, (0.125 + 0.4) / 2, (0.125 + 0.55) / 2, 0.1875],
    [600, 0.35, 0.45, 0.125],
    [1000, 0.25, 0.25, 0.125],
  ])('leaves gently from where an extension found it: at %i steps', (steps, ...expected) => {
    const extension = { steps: 200, learningRate: 0.125, entropy: 0.125, shaping: 0.25 };
    expect(Object.values(scheduleAt({ config, steps, extension }))).toEqual(
      expected.map((value) => expect.closeTo(value, 9)),
    );
  });
});

describe('the reward of a game', () => {
  const table = { players: 3, score: (seat) => [-3, 16, -4][seat] };
  const margins = [9 / 64, -19.5 / 64, 10.5 / 64];

  it.each([
    ['win', 0, [0, 0, 1]],
    ['win', 0.25, margins.map((margin, seat) => 0.75 * +(seat === 2) + 0.25 * (1 / 3 + margin))],
    ['margin', 0.25, margins],
    ['score', 0.25, [3 / 64, -16 / 64, 4 / 64]],
  ] as const)('is %s with a shaping of %d', (reward, shaping, expected) => {
    const rewards = [0, 0, 1].map((share, seat) =>
      shaped(reward, shaping, OUTCOMES[pointsOf(reward)](table, seat), share, 3),
    );
    expect(rewards).toEqual(expected.map((value) => expect.closeTo(value, 6)));
  });
});
