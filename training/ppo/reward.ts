import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import type { RewardFunction } from '../../env/gym/reward-tracker.js';
import { margin, OUTCOMES } from '../../env/rewards.js';
import type { Table } from '../../env/table.js';
import { InputError, messageOf, quote } from '../../input/errors.js';

/** Points of score that weigh as much as a win, so that one set of settings suits every reward. */
export const POINTS_PER_WIN = 64;

export type OutcomeName = keyof typeof OUTCOMES;

export function isOutcomeName(reward: string): reward is OutcomeName {
  return Object.hasOwn(OUTCOMES, reward);
}

export const rewardSettingSchema = z
  .string()
  .refine(
    (reward) => isOutcomeName(reward) || /\.[cm]?js$/i.test(reward),
    'expected "win", "margin", "score" or a .js file',
  );

/** What a finished game pays a seat. `shaping` is the share of a `win` reward that goes by the margin. */
export function outcomeReward(reward: OutcomeName, shaping: number, table: Table, seat: number): number {
  if (reward !== 'win') return OUTCOMES[reward](table, seat) / POINTS_PER_WIN;
  const byMargin = 1 / table.players + margin(table, seat) / POINTS_PER_WIN;
  return (1 - shaping) * table.winShare(seat) + shaping * byMargin;
}

/** What a setting stands for: a name, or the default export of the user's module. */
export async function resolveReward(setting: string): Promise<OutcomeName | RewardFunction> {
  if (isOutcomeName(setting)) return setting;
  try {
    if (!existsSync(setting)) throw new Error('there is no such file');
    const { default: reward } = (await import(pathToFileURL(setting).href)) as { default?: unknown };
    if (typeof reward === 'function') return reward as RewardFunction;
    throw new Error(`its default export is ${quote(reward)}, expected a function`);
  } catch (cause) {
    throw new InputError(`cannot load the reward ${setting}: ${messageOf(cause)}`, { cause });
  }
}
