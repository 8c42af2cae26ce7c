import { describeRules, isSameRules, resolveRules, type Rules } from '../env/rules.js';
import { InputError } from '../input/errors.js';
import type { Metadata } from './model.js';

/** What house rules may change, since a network's inputs mean the same for any amount of them. */
const AMOUNTS = { chips: 'chips', removed: 'removed cards' } as const;

function hasSameCards(a: Rules, b: Rules): boolean {
  return isSameRules(a, { ...b, chips: a.chips, removed: a.removed });
}

function warningFor(name: string, rules: Rules, trained: readonly Rules[]): string | undefined {
  const outside = (['chips', 'removed'] as const).flatMap((key) => {
    const amounts = trained.map((table) => table[key]);
    const [low, high] = [Math.min(...amounts), Math.max(...amounts)];
    if (rules[key] >= low && rules[key] <= high) return [];
    return [`${low === high ? low : `${low} to ${high}`} ${AMOUNTS[key]}, not ${rules[key]}`];
  });
  if (outside.length === 0) return undefined;
  return `model "${name}" may play badly: it was trained with ${outside.join(', and with ')}`;
}

/**
 * Returns a check that throws for a table that the model called `name` does not play. Under house rules outside
 * the spread of its training, the check returns a warning.
 */
export function rulesCheck(name: string, metadata: Metadata): (rules: Rules) => string | undefined {
  const known = metadata.players.flatMap((players) =>
    metadata.rules.map((choice) => resolveRules(players, choice)),
  );
  return (rules) => {
    if (known.some((table) => isSameRules(table, rules))) return undefined;
    const atSize = known.filter((table) => table.players === rules.players);
    if (atSize.length === 0)
      throw new InputError(
        `model "${name}" plays with ${metadata.players.join(' or ')} players, not ${rules.players}`,
      );
    const knowsCards = atSize.some((table) => hasSameCards(table, rules));
    if (knowsCards && metadata.houseRules) return warningFor(name, rules, atSize);
    const way = knowsCards ? ': to try it anyway, add "+anyrules" to its name' : '';
    throw new InputError(
      `model "${name}" plays the rules ${atSize.map(describeRules).join(' or ')}, not ${describeRules(rules)}${way}`,
    );
  };
}
