// oxlint-disable-next-line no-restricted-imports -- A teacher uses the built package, which does not import it.
import { loadPolicyAgent } from '../../../dist/agents/external/load.js';
import { readPosition } from '../../../dist/env/read-position.js';

const { policy } = await loadPolicyAgent('champion-3');

/** At a larger table a token or two matter less, so the same handicap takes more. For 3 to 7 players. */
const SCALE = [1, 1.35, 1.6, 1.6, 1.6];

/**
 * The champion, erring as people do: it keeps no track of its rivals' habits, and gives in `haste` tokens too soon
 * for a card of 20, and in proportion for others. The last cards are easy to count out, so it plays those well.
 * @param {number} haste
 * @returns {(position: unknown, random: import('../../../dist/env/random.js').Random) => 'take' | 'pass'}
 */
export function impatient(haste) {
  return (position, random) => {
    const { table } = readPosition(position);
    table.hasHistory = false;
    const takesNow = policy.takeChance(table, random) > 0.5;
    table.tokens += Math.round(
      haste * SCALE[table.players - 3] * (table.card / 20) * Math.min(1, table.cardsLeft / 4),
    );
    return takesNow || policy.takeChance(table, random) > 0.5 ? 'take' : 'pass';
  };
}
