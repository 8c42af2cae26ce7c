import type { Rules } from '../../env/rules.js';
import type { Table } from '../../env/table.js';
import { InputError } from '../../input/errors.js';

/** The most work that the solver takes on. It covers three cards at every table size of the named rules. */
const BUDGET = 40e6;
/** What it costs to remember a position, counted in moves. */
const MEMO_COST = 60;

function choose(total: number, chosen: number): number {
  let ways = 1;
  for (let step = 1; step <= chosen; step++) ways *= (total - chosen + step) / step;
  return ways;
}

/** The cost of `faceUp` cards, which is 1 or 0, and the `faceDown` ones after them. */
function costOf(rules: Rules, faceUp: number, faceDown: number): number {
  const { players } = rules;
  const chips = players * rules.chips;
  const offers = chips + 1;
  const purses = choose(chips + players - 1, players - 1);
  const unseen = rules.removed + faceDown;
  let takes = offers ** faceUp;
  let cost = takes;
  for (let flips = 0; flips < faceDown; flips++) {
    const hands = choose(unseen, flips) * players ** (flips + faceUp);
    const positions = Math.min(takes, hands * purses * Math.min(players, flips + faceUp || 1));
    takes = positions * (unseen - flips) * offers;
    cost += takes + positions * MEMO_COST;
  }
  return cost;
}

/** An upper bound on the moves that solving `table` tries, from the rules and the number of cards left alone. */
export function solvingCost(table: Table): number {
  return costOf(table.rules, 1, table.cardsLeft);
}

/** Refuses a table that would take the solver too long. */
export function checkSolvable(table: Table): void {
  if (solvingCost(table) <= BUDGET) return;
  let most = 1;
  while (costOf(table.rules, 1, most) <= BUDGET) most++;
  throw new InputError(
    `too early for exact play: ${table.cardsLeft + 1} cards are left, counting the face-up one, and at this table the solver's budget covers ${most}`,
  );
}

/** Refuses rules whose every game would take the solver too long. It may take longer for that than for one move. */
export function checkWholeGameSolvable(rules: Rules): void {
  if (costOf(rules, 0, rules.played) <= 2 * BUDGET) return;
  throw new InputError(
    `a game of ${rules.played} cards out of ${rules.cards.length}, for ${rules.players} players with ${rules.chips} chips, is beyond the solver's budget: give it rules as small as { "maxCard": 8, "removed": 1, "chips": 3 }, for 3 players`,
  );
}
