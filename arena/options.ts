import { availableParallelism } from 'node:os';
import { z } from 'zod';
import { timeoutSchema } from '../agents/external/outside.js';
import { seedSchema } from '../env/random.js';
import { playersSchema, rulesChoiceSchema, type RulesName, type RulesOptions } from '../env/rules.js';

const MAX_DEALS = 10_000_000;
const MAX_WORKERS = 256;

/** What `evaluate` and `tournament` have in common. */
export interface ArenaOptions {
  /** Players at the table. Default 3. */
  players?: number;
  /** Default `standard`. */
  rules?: RulesName | RulesOptions;
  /** Deals in each match. Each is played once from every seat. Default 1,000. */
  deals?: number;
  /** Fixes the decks and the built-in agents' coin tosses. Default 1. */
  seed?: number;
  /** The most threads that play, the caller's among them. It never changes a result. Default: one for each core. */
  workers?: number;
  /** Seconds that a bot named by its file has for a move, and one named by its URL for a request. Default 10. */
  timeout?: number;
  /** Called many times a second. */
  onProgress?: (gamesPlayed: number, games: number) => void;
}

export const arenaSchema = z.strictObject({
  players: playersSchema.default(3),
  rules: rulesChoiceSchema.default('standard'),
  deals: z.int().min(1).max(MAX_DEALS).default(1000),
  seed: seedSchema.default(1),
  workers: z
    .int()
    .min(1)
    .max(MAX_WORKERS)
    .default(() => Math.min(availableParallelism(), MAX_WORKERS)),
  timeout: timeoutSchema,
  onProgress: z
    .custom<NonNullable<ArenaOptions['onProgress']>>(
      (value) => typeof value === 'function',
      'expected a function',
    )
    .optional(),
}) satisfies z.ZodType<unknown, ArenaOptions>;
