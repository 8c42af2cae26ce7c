import { NetworkPolicy } from '../../../agents/network.js';
import { meanInterval } from '../../../arena/statistics.js';
import type { Rules } from '../../../env/rules.js';
import { Table } from '../../../env/table.js';
import type { Model } from '../../../models/model.js';

export interface MapCell {
  readonly card: number;
  readonly tokens: number;
  /** The probability of taking. */
  readonly take: number;
}

const MAX_TOKENS = 24;

/** What the models do on average with the first card of a game, for each card and each number of passes. */
export function policyMap(models: readonly Model[], rules: Rules): MapCell[] {
  const policies = models.map((model) => new NetworkPolicy('run', model));
  const cells: MapCell[] = [];
  for (const card of rules.cards) {
    const table = new Table(rules);
    for (table.flip(card); table.tokens <= MAX_TOKENS && !table.forced; table.pass()) {
      const take = meanInterval(policies.map((policy) => policy.takeChance(table))).mean;
      cells.push({ card, tokens: table.tokens, take });
    }
  }
  return cells;
}
