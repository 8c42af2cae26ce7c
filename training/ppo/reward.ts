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

/**
 * Turns `rewards`, which holds a finished game's win shares, into what the game pays each seat. `shaping` is the
 * share of a `win` reward that goes by the margin.
 */
export function writeOutcome(
  reward: OutcomeName,
  shaping: number,
  scores: Int16Array,
  rewards: Float32Array,
): void {
  const players = scores.length;
  const total = scores.reduce((sum, score) => sum + score, 0);
  scores.forEach((score, seat) => {
    const margin = (total - players * score) / (players - 1) / POINTS_PER_WIN;
    if (reward === 'win') rewards[seat] += shaping * (1 / players + margin - rewards[seat]);
    else rewards[seat] = reward === 'margin' ? margin : -score / POINTS_PER_WIN;
  });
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
