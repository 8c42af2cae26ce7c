import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import * as z from 'zod';
import { OUTCOMES, type RewardFunction } from '../../env/gym/reward-tracker.js';
import { InputError } from '../../input/errors.js';
import { importFunction, isModuleFile, moduleDigest } from '../../io/user-module.js';

/** Points of score that weigh as much as a win, so that one set of settings suits every reward. */
export const POINTS_PER_WIN = 64;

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

/** Which file a run's `reward` meant when the run began. */
export interface RewardFile {
  readonly path: string;
  readonly digest: string;
}

function importReward(path: string): Promise<RewardFunction> {
  return importFunction('reward', path, 'that returns a number');
}

/** Checks a `reward` setting, and finds its file if it has one: the same as `earlier`, here or where it was. */
export async function findRewardFile(setting: string, earlier?: RewardFile): Promise<RewardFile | undefined> {
  if (isOutcomeName(setting)) return undefined;
  const path = earlier
    ? [setting, earlier.path].find((place) => existsSync(place) && moduleDigest(place) === earlier.digest)
    : setting;
  if (path === undefined) {
    throw new InputError(
      `the reward ${setting} is missing, or is not the file that the run began with: restore ${earlier?.path}, or give the run as start in a new one`,
    );
  }
  await importReward(path);
  return { path: resolve(path), digest: moduleDigest(path) };
}

/** What a run's setting stands for: a name, or the default export of the user's module. */
export async function loadReward(setting: string, file?: RewardFile): Promise<OutcomeName | RewardFunction> {
  return isOutcomeName(setting) ? setting : importReward(file?.path ?? setting);
}
