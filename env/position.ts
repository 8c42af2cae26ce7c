import * as z from 'zod';
import {
  HIGHEST_CARD,
  MAX_CHIPS,
  MAX_PLAYERS,
  MIN_PLAYERS,
  NAMED_RULES,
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
  history: z
    .array(z.strictObject({ card, tokens: amount, player: seat }))
    .max(HIGHEST_CARD)
    .optional()
    .describe('Each card taken so far, in order, with the tokens on it and the seat that took it.'),
  rules: rulesChoiceSchema
    .transform((choice) => (typeof choice === 'string' ? NAMED_RULES[choice] : choice))
    .optional()
    .describe("A variant's name, or how the game differs from the standard one."),
});

/** What a player can see. In the last position of a game, `card` is 0. */
export type Position = z.output<typeof positionSchema>;

export function positionOf(table: Table): Position {
  const hands = Array.from({ length: table.players }, (_, holder) => table.hand(holder));
  const chips = hands.map((_, holder) => table.chips[holder]);
  const position: Position = { card: table.card, tokens: table.tokens, player: table.player, hands, chips };
  if (table.hasHistory) {
    position.history = Array.from({ length: table.takenCount }, (_, turn) => {
      const taken = table.takenCards[turn];
      return { card: taken, tokens: table.takenTokens[turn], player: table.owner[taken] };
    });
  }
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
