import { z } from 'zod';
import type { RewardFunction } from '../../env/gym/reward-tracker.js';
import { margin, OUTCOMES } from '../../env/rewards.js';
import type { Table } from '../../env/table.js';
import { importFunction, isModuleFile } from '../../io/user-module.js';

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

/** What a finished game pays a seat. `shaping` is the share of a `win` reward that goes by the margin. */
export function outcomeReward(reward: OutcomeName, shaping: number, table: Table, seat: number): number {
  if (reward !== 'win') return OUTCOMES[reward](table, seat) / POINTS_PER_WIN;
  const byMargin = 1 / table.players + margin(table, seat) / POINTS_PER_WIN;
  return (1 - shaping) * table.winShare(seat) + shaping * byMargin;
}

/** What a setting stands for: a name, or the default export of the user's module. */
export async function resolveReward(setting: string): Promise<OutcomeName | RewardFunction> {
  return isOutcomeName(setting) ? setting : importFunction('reward', setting, 'that returns a number');
}
