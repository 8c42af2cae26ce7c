import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import * as z from 'zod';
import { encoderSpecSchema } from '../env/encoders/index.js';
import {
  describeRules,
  isSameRules,
  playersSchema,
  resolveRules,
  type Rules,
  rulesChoiceSchema,
} from '../env/rules.js';
import { InputError } from '../input/errors.js';
import type { Topology } from './topology.js';

export const MODEL_FORMAT = 1;
export const MODEL_FILE = 'model.json';
export const WEIGHTS_FILE = /^weights-[0-9a-f]{16}\.bin$/;

/** A model's `userDefinedMetadata`. */
export const metadataSchema = z.object({
  formatVersion: z.literal(MODEL_FORMAT),
  encoder: encoderSpecSchema,
  reward: z.string(),
  /** Whether its estimates of win shares were trained. */
  winShares: z.boolean(),
  /** It plays each of `rules` at each of these table sizes. */
  players: z.array(playersSchema).min(1),
  rules: z.array(rulesChoiceSchema).min(1),
  /** It also plays any chips, removals and deck within its cards, with a warning outside those it was trained on. */
  houseRules: z.boolean().optional(),
  config: z.record(z.string(), z.unknown()),
  seed: z.int(),
  steps: z.int(),
  checksum: z.string(),
});
type Metadata = z.output<typeof metadataSchema>;

/**
 * A network without its weights. For a ReLU stack, `sizes` has its inputs, each hidden layer's units and its outputs.
 * Any other is kept as tfjs describes it. `chainOf` decides where it runs.
 */
export type Architecture =
  | { readonly sizes: readonly number[]; readonly topology?: undefined }
  | { readonly topology: Topology; readonly sizes?: undefined };

/** A trained network as plain data. */
export type Model = Architecture & { readonly metadata: Metadata; readonly weights: Float32Array };

export function bytesOf(weights: Float32Array): Uint8Array {
  return new Uint8Array(weights.buffer, weights.byteOffset, weights.byteLength);
}

/** A copy, since `bytes` need not be aligned. */
export function floatsOf(bytes: Uint8Array): Float32Array {
  return new Float32Array(new Uint8Array(bytes).buffer);
}

export function checksumOf(bytes: Uint8Array): string {
  return `sha256:${bytesToHex(sha256(bytes))}`;
}

/** What house rules may change, since a network's inputs mean the same for any amount of them. */
const AMOUNTS = { chips: 'chips', removed: 'removed cards' } as const;

function warningFor(name: string, rules: Rules, trained: readonly Rules[]): string | undefined {
  const outside = (['chips', 'removed'] as const).flatMap((key) => {
    const amounts = trained.map((table) => table[key]);
    const [low, high] = [Math.min(...amounts), Math.max(...amounts)];
    if (rules[key] >= low && rules[key] <= high) return [];
    return [`${low === high ? low : `${low} to ${high}`} ${AMOUNTS[key]}, not ${rules[key]}`];
  });
  if (!trained.some(({ cards }) => cards.join() === rules.cards.join()))
    outside.push('other decks than this one');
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
    const low = Math.min(...atSize.map(({ minCard }) => minCard));
    const high = Math.max(...atSize.map(({ maxCard }) => maxCard));
    const knowsCards = rules.minCard >= low && rules.maxCard <= high;
    if (metadata.houseRules) {
      if (knowsCards) return warningFor(name, rules, atSize);
      throw new InputError(
        `model "${name}" plays any deck within the cards ${low} to ${high}, not ${rules.minCard} to ${rules.maxCard}`,
      );
    }
    const way = knowsCards ? ': to try it anyway, add "+anyrules" to its name' : '';
    throw new InputError(
      `model "${name}" plays the rules ${atSize.map(describeRules).join(' or ')}, not ${describeRules(rules)}${way}`,
    );
  };
}

// The network's outputs. Seats are counted from the mover, in the order of play:
//   0                      the logit of taking
//   1 … seats              each seat's expected reward at the tables it trained on: PPO's critic
//   seats + 1 … 2 × seats  the logits of each seat's win share if every seat played like this network

export const TAKE_LOGIT = 0;
export const FIRST_VALUE = 1;

export function firstShareLogit(seats: number): number {
  return FIRST_VALUE + seats;
}

export function outputCount(seats: number): number {
  return FIRST_VALUE + 2 * seats;
}

export function sigmoid(logit: number): number {
  return 1 / (1 + Math.exp(-logit));
}

/** Writes the softmax of `count` logits, from `from` on, to `out`, from `to` on. */
export function softmax(
  logits: Float32Array,
  from: number,
  count: number,
  out: Float32Array | Float64Array,
  to: number,
): void {
  let highest = logits[from];
  for (let index = 1; index < count; index++) highest = Math.max(highest, logits[from + index]);
  let total = 0;
  for (let index = 0; index < count; index++)
    total += out[to + index] = Math.exp(logits[from + index] - highest);
  for (let index = 0; index < count; index++) out[to + index] /= total;
}
