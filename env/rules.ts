import * as z from 'zod';
import { didYouMean, InputError, quote } from '../input/errors.js';
import { validate, validateExact } from '../input/validate.js';

export const MIN_PLAYERS = 3;
export const MAX_PLAYERS = 7;
export const HIGHEST_CARD = 60;
export const MAX_CHIPS = 100;

export const playersSchema = z.int().min(MIN_PLAYERS).max(MAX_PLAYERS);
export const cardSchema = z.int().min(1).max(HIGHEST_CARD);

// Typed rather than made `readonly()`, which OpenAPI takes to mean that a client must not send it.
const cardsSchema: z.ZodType<readonly number[], readonly number[]> = z.array(cardSchema).max(HIGHEST_CARD);

/** Rules as users write them. `resolveRules` checks that the fields agree with each other. */
export const rulesSchema = z.strictObject({
  minCard: cardSchema.optional().describe('The lowest card. Default 3.'),
  maxCard: cardSchema.optional().describe('The highest card. Default 35.'),
  removed: z
    .int()
    .min(0)
    .max(HIGHEST_CARD)
    .optional()
    .describe('How many cards are removed unseen. Default 9.'),
  excluded: cardsSchema.optional().describe('Cards known to be out. Default none.'),
  chips: z
    .int()
    .min(1)
    .max(MAX_CHIPS)
    .optional()
    .describe('Starting chips. Default 11; 9 for six players, 7 for seven.'),
});

/** A variant of the game. Each field defaults to the standard game. */
export type RulesOptions = z.output<typeof rulesSchema>;
/** The same in a position, which must fit the types of a client that is generated from OpenAPI. */
export type PositionRules = Omit<RulesOptions, 'excluded'> & { excluded?: number[] };

export const RULES_NAMES = ['standard', 'tactical', 'short'] as const;
/** The variants that have a name. */
export type RulesName = (typeof RULES_NAMES)[number];

export const NAMED_RULES: Readonly<Record<RulesName, RulesOptions>> = {
  standard: {},
  tactical: { chips: 10, excluded: [10, 20, 30], removed: 6 },
  short: { removed: 10 },
};

/** Wherever an option takes rules: a variant's name, or its fields. */
export const rulesChoiceSchema = z.union([z.enum(RULES_NAMES), rulesSchema]);
export type RulesChoice = z.output<typeof rulesChoiceSchema>;

/** The complete, checked rules of one table. */
export interface Rules {
  readonly players: number;
  readonly minCard: number;
  readonly maxCard: number;
  readonly removed: number;
  readonly excluded: readonly number[];
  readonly chips: number;
  /** Every card that may turn up, in ascending order. */
  readonly cards: readonly number[];
  /** How many of them a game plays. */
  readonly played: number;
}

export function isRulesName(name: string): name is RulesName {
  return Object.hasOwn(NAMED_RULES, name);
}

function standardChips(players: number): number {
  if (players <= 5) return 11;
  return players === 6 ? 9 : 7;
}

function buildRules(players: number, options: RulesOptions): Rules {
  const { minCard = 3, maxCard = 35, removed = 9, chips = standardChips(players) } = options;
  const excluded = (options.excluded ?? []).toSorted((a, b) => a - b);
  if (minCard > maxCard)
    throw new InputError(`rules.minCard is ${minCard}, expected at most maxCard (${maxCard})`);
  excluded.forEach((card, index) => {
    if (card < minCard || card > maxCard) {
      throw new InputError(`rules.excluded holds ${card}, expected cards from ${minCard} to ${maxCard}`);
    }
    if (card === excluded[index - 1]) throw new InputError(`rules.excluded holds ${card} twice`);
  });
  const cards: number[] = [];
  for (let card = minCard; card <= maxCard; card++) if (!excluded.includes(card)) cards.push(card);
  if (removed >= cards.length) {
    throw new InputError(
      `rules.removed is ${removed}, expected fewer than the ${cards.length} cards in the deck`,
    );
  }
  return { players, minCard, maxCard, removed, excluded, chips, cards, played: cards.length - removed };
}

const STANDARD = Array.from({ length: MAX_PLAYERS - MIN_PLAYERS + 1 }, (_, index) =>
  buildRules(MIN_PLAYERS + index, {}),
);

/** Checks a table size and a variant, and fills in the defaults. */
export function resolveRules(players: number, choice: RulesChoice = 'standard'): Rules {
  validateExact(playersSchema, players, 'players');
  if (choice === 'standard') return STANDARD[players - MIN_PLAYERS];
  if (typeof choice !== 'string') return buildRules(players, validate(rulesSchema, choice, 'rules'));
  if (isRulesName(choice)) return buildRules(players, NAMED_RULES[choice]);
  const hint = didYouMean(choice, RULES_NAMES) || ` Expected one of: ${RULES_NAMES.join(', ')}.`;
  throw new InputError(`unknown rules ${quote(choice)}.${hint}`);
}

/** The fields in which `rules` differ from the standard game: the inverse of `resolveRules`. */
export function rulesOptionsOf(rules: Rules): PositionRules {
  const standard = STANDARD[rules.players - MIN_PLAYERS];
  const options: PositionRules = {};
  for (const key of ['minCard', 'maxCard', 'removed', 'chips'] as const) {
    if (rules[key] !== standard[key]) options[key] = rules[key];
  }
  if (rules.excluded.length > 0) options.excluded = [...rules.excluded];
  return options;
}

export function isSameRules(a: Rules, b: Rules): boolean {
  return (
    a.players === b.players &&
    a.minCard === b.minCard &&
    a.maxCard === b.maxCard &&
    a.removed === b.removed &&
    a.chips === b.chips &&
    a.excluded.length === b.excluded.length &&
    a.excluded.every((card, index) => card === b.excluded[index])
  );
}

/** A variant's name, or its fields as JSON. */
export function describeRules(rules: Rules): string {
  const name = RULES_NAMES.find((known) => isSameRules(rules, resolveRules(rules.players, known)));
  return name ?? JSON.stringify(rulesOptionsOf(rules));
}
