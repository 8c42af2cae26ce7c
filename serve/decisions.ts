import { actionOf } from '../env/action.js';
import { chooseTake, type Policy } from '../env/agent.js';
import type { Random } from '../env/random.js';
import type { ReadPosition } from '../env/read-position.js';
import type { Decision } from './schemas.js';

/** The reply to one position. */
export function decisionOf(
  policy: Policy,
  { table, warnings }: ReadPosition,
  temperature: number,
  random: Random,
): Decision {
  const take = table.forced ? 1 : policy.takeChance(table, random);
  const decision: Decision = {
    action: actionOf(table.forced || chooseTake(take, temperature, random)),
    probabilities: { take, pass: 1 - take },
  };
  if (policy.winShares) decision.winShares = policy.winShares(table);
  if (warnings.length > 0) decision.warnings = warnings;
  return decision;
}
