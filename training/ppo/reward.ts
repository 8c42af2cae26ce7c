import * as z from 'zod';
import { OUTCOMES, type RewardFunction } from '../../env/gym/reward-tracker.js';
import { importFunction, isModuleFile } from '../../io/user-module.js';

/** Points of score that weigh as much as a win, so that one set of settings suits every reward. */
export const POINTS_PER_WIN = 64;

/** The root mean square that the returns of a user's reward are scaled to. It is about that of the built-in ones. */
export const RETURN_SIZE = 0.5;

export type OutcomeName = keyof typeof OUTCOMES;

export function isOutcomeName(reward: string): reward is OutcomeName {
  return Object.hasOwn(OUTCOMES, reward);
}

export const rewardSettingSchema = z
  .string()
  .refine(
    (reward) => isOutcomeName(reward) || isModuleFile(reward),
    'expected "win", "margin", "score" or a .js file',
  );

/** The environment's reward, in points, from which a run's is made. */
export function pointsOf(reward: OutcomeName): OutcomeName {
  return reward === 'win' ? 'margin' : reward;
}

/** What a finished game pays a seat. `shaping` is the share of a `win` reward that goes by the points. */
export function shaped(
  reward: OutcomeName,
  shaping: number,
  points: number,
  winShare: number,
  players: number,
): number {
  const scaled = points / POINTS_PER_WIN;
  return reward === 'win' ? winShare + shaping * (1 / players + scaled - winShare) : scaled;
}

/** What a reward's name or path stands for: that name, or the default export of the user's module. */
export async function loadReward(reward: string): Promise<OutcomeName | RewardFunction> {
  return isOutcomeName(reward) ? reward : importFunction('reward', reward, 'that returns a number');
}
