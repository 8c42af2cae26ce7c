import type { Policy } from '../env/agent.js';

/** A fair coin. */
export const randomPolicy: Policy = { takeChance: () => 0.5 };

/** Takes exactly when that raises its score by `limit` or less. */
export function thresholdPolicy(limit: number): Policy {
  return { takeChance: (table) => +(table.price() <= limit) };
}
