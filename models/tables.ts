import { describeRules, isSameRules, resolveRules, type Rules } from '../env/rules.js';
import { InputError } from '../input/errors.js';
import type { Metadata } from './model.js';

/** Returns a check that throws for a table that the model called `name` was not made for. */
export function rulesCheck(name: string, metadata: Metadata): (rules: Rules) => void {
  const known = metadata.players.flatMap((players) =>
    metadata.rules.map((choice) => resolveRules(players, choice)),
  );
  return (rules) => {
    if (known.some((table) => isSameRules(table, rules))) return;
    const atSize = known.filter((table) => table.players === rules.players);
    throw new InputError(
      atSize.length === 0
        ? `model "${name}" plays with ${metadata.players.join(' or ')} players, not ${rules.players}`
        : `model "${name}" plays the rules ${atSize.map(describeRules).join(' or ')}, not ${describeRules(rules)}`,
    );
  };
}
