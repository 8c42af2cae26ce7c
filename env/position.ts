import * as z from 'zod';
import {
  HIGHEST_CARD,
  MAX_CHIPS,
  MAX_PLAYERS,
  MIN_PLAYERS,
  NAMED_RULES,
  type PositionRules,
  rulesChoiceSchema,
  rulesOptionsOf,
} from './rules.js';
import type { Table } from './table.js';

// The range of a card depends on the rules, so `readPosition` checks it and can name the real limits.
const card = z.int();
const amount = z
  .int()
  .min(0)
  .max(MAX_PLAYERS * MAX_CHIPS);
const seat = z
  .int()
  .min(0)
  .max(MAX_PLAYERS - 1);

const history = z.array(z.strictObject({ card, tokens: amount, player: seat })).max(HIGHEST_CARD);

/** The most earlier games that a position holds, and the most games of a series in an environment or the arena. */
export const MAX_EARLIER = 10;
/** More than nine games can come to under any rules. */
const MAX_TOTAL = 9000;

export const seriesSchema = z.int().min(1).max(MAX_EARLIER);

/** The shape of a position. `readPosition` also checks that it could occur in a game. */
export const positionSchema = z.strictObject({
  card: card.describe('The face-up card.'),
  tokens: amount.describe('The tokens on the card.'),
  player: seat.describe('The seat to move, from 0.'),
  hands: z
    .array(z.array(card).max(HIGHEST_CARD))
    .min(MIN_PLAYERS)
    .max(MAX_PLAYERS)
    .describe("Each seat's cards, in any order."),
  chips: z
    .array(amount.nullable())
    .min(MIN_PLAYERS)
    .max(MAX_PLAYERS)
    .describe("Each seat's chips; null for a hidden purse."),
  history: history
    .optional()
    .describe('Each card taken so far, in order, with the tokens on it and the seat that took it.'),
  earlier: z
    .array(history)
    .max(MAX_EARLIER, `expected at most ${MAX_EARLIER} games: send the latest`)
    .optional()
    .describe('The history of each finished game of the series, oldest first.'),
  totals: z
    .array(z.int().min(-MAX_TOTAL).max(MAX_TOTAL))
    .max(MAX_PLAYERS)
    .optional()
    .describe(
      "Each seat's score from the earlier games. The lowest sum of that and this game's score then wins.",
    ),
  rules: rulesChoiceSchema
    .transform((choice) => (typeof choice === 'string' ? NAMED_RULES[choice] : choice) as PositionRules)
    .optional()
    .describe("A variant's name, or how the game differs from the standard one."),
});

/** What a player can see. In the last position of a game, `card` is 0. */
export type Position = z.output<typeof positionSchema>;

export function positionOf(table: Table): Position {
  const hands = Array.from({ length: table.players }, (_, holder) => table.hand(holder));
  const chips = hands.map((_, holder) => table.chips[holder]);
  const position: Position = { card: table.card, tokens: table.tokens, player: table.player, hands, chips };
  if (table.hasHistory) position.history = table.history();
  if (table.earlier.length > 0)
    position.earlier = table.earlier.map((game) =>
      game.map(({ card, tokens, player }) => ({ card, tokens, player })),
    );
  if (table.totals) position.totals = [...table.totals];
  const rules = rulesOptionsOf(table.rules);
  if (Object.keys(rules).length > 0) position.rules = rules;
  return position;
}

/** Splits an ascending hand into its runs of consecutive cards. */
export function runsOf(hand: readonly number[]): number[][] {
  const runs: number[][] = [];
  hand.forEach((card, index) => {
    if (hand[index - 1] === card - 1) runs[runs.length - 1].push(card);
    else runs.push([card]);
  });
  return runs;
}

/** An ascending hand with its runs joined, as in `5-7 22`. */
export function describeHand(hand: readonly number[]): string {
  return runsOf(hand)
    .map((run) => (run.length === 1 ? run[0] : `${run[0]}-${run.at(-1)}`))
    .join(' ');
}
