// What `evaluate`, `compare` and `tournament` share: their options, and setting up the games.
import { availableParallelism } from 'node:os';
import * as z from 'zod';
import { timeoutSchema } from '../agents/external/outside.js';
import { asBuiltInName, expandBenchmark } from '../agents/external/names.js';
import { seriesSchema } from '../env/position.js';
import { freshSeed, seedSchema } from '../env/random.js';
import {
  MAX_PLAYERS,
  playersSchema,
  resolveRules,
  rulesChoiceSchema,
  type RulesName,
  type RulesOptions,
  rulesOptionsOf,
} from '../env/rules.js';
import { InputError, quote } from '../input/errors.js';
import { callback } from '../input/validate.js';
import { VERSION } from '../io/package-files.js';
import { type AgentChoice, agentChoiceSchema, Entrants, isOutside, nameOf } from './entrants.js';
import type { Match } from './match.js';
import { Scheduler } from './scheduler.js';

const MAX_DEALS = 10_000_000;
const MAX_WORKERS = 256;

/** The options of `evaluate`, `compare` and `tournament`. */
export interface ArenaOptions {
  /** Players at the table. Default 3, or as many as a list of opponents fills. */
  players?: number;
  /** Default `standard`. */
  rules?: RulesName | RulesOptions;
  /** Deals in each match. Each is played once from every seat. Default 1,000. */
  deals?: number;
  /** Games in a row by the same players, up to 10, who are shown the earlier ones. A deal is then as many decks. Default 1. */
  series?: number;
  /** The lowest total score wins a series, and a win share is of the series. Default false. */
  totals?: boolean;
  /** Fixes the decks and the agents' coin tosses. Default 1, or a fresh one if a file, a program or a URL plays. */
  seed?: number;
  /** At 0 built-in agents play their likeliest move, and at 1 they follow their probabilities. Default 0. */
  temperature?: number;
  /** Shows no player the others' chips, nor the history that they could be counted from. Default false. */
  hiddenChips?: boolean;
  /** The most threads or bots' processes that play at once. It never changes a result. Default: one for each core. */
  workers?: number;
  /** Seconds that a file or a program has for a move, and a URL for a request. Default 10. */
  timeout?: number;
  /** Called at once, and then many times a second. `slowest` names an agent that holds the games up, if one does. */
  onProgress?: (gamesPlayed: number, games: number, slowest?: string) => void;
  /** Called before the games, for each model that was not trained on these rules. */
  onWarning?: (warning: string) => void;
}

/** What a result was measured under. */
export interface Conditions {
  /** Of this package. */
  version: string;
  seed: number;
  deals: number;
  players: number;
  /** The fields that differ from the standard game. */
  rules: RulesOptions;
  series: number;
  totals: boolean;
  hiddenChips: boolean;
  temperature: number;
}

export const arenaSchema = z.strictObject({
  players: playersSchema.optional(),
  rules: rulesChoiceSchema.default('standard'),
  deals: z.int().min(1).max(MAX_DEALS).default(1000),
  series: seriesSchema.optional(),
  totals: z.boolean().default(false),
  seed: seedSchema.optional(),
  temperature: z.number().min(0).default(0),
  hiddenChips: z.boolean().default(false),
  workers: z
    .int()
    .min(1)
    .max(MAX_WORKERS)
    .default(() => Math.min(availableParallelism(), MAX_WORKERS)),
  timeout: timeoutSchema,
  onProgress: callback<ArenaOptions['onProgress']>(),
  onWarning: callback<ArenaOptions['onWarning']>(),
}) satisfies z.ZodType<unknown, ArenaOptions>;

/** An opponent, whose copies fill the table, or a list with an opponent for each seat, in the order of play. */
export type Opposition = AgentChoice | readonly AgentChoice[];

/** The opponents when none are named. */
export function defaultOpponents(): string[] {
  return ['random', 'threshold:0', 'threshold:5', 'threshold:10', 'advice'].map(asBuiltInName);
}

export const oppositionSchema = z
  .array(
    z.union([
      agentChoiceSchema,
      z
        .array(agentChoiceSchema)
        .min(2)
        .max(MAX_PLAYERS - 1)
        .readonly(),
    ]),
  )
  .min(1)
  .readonly()
  .transform(expandBenchmark<Opposition>);

export const againstSchema = oppositionSchema.prefault(defaultOpponents);

function isLineup(opposition: Opposition): opposition is readonly AgentChoice[] {
  return Array.isArray(opposition);
}

/** The table size: the one asked for, which every list of opponents must fill. */
function playersFor(players: number | undefined, against: readonly Opposition[]): number {
  const lineups = against.filter(isLineup);
  players ??= lineups.length > 0 ? lineups[0].length + 1 : 3;
  const misfit = lineups.find(({ length }) => length !== players - 1);
  if (!misfit) return players;
  const names = misfit.map((choice) => quote(nameOf(choice))).join(', ');
  throw new InputError(
    `the table of ${names} has ${misfit.length} opponents, expected ${players - 1} for ${players} players`,
  );
}

/** A bot could know the default seed's decks by heart, and could find a seed of 32 bits by trying them all. */
function defaultSeed(choices: readonly AgentChoice[]): number {
  return choices.some(isOutside) ? freshSeed() * 2 ** 20 + (freshSeed() >>> 12) : 1;
}

/** Loaded agents, and the threads that play their matches. Close it to end them all. */
export class Arena {
  readonly entrants: Entrants;
  readonly scheduler: Scheduler;
  readonly terms: Omit<Match, 'agent' | 'opponents'>;
  readonly conditions: Conditions;

  constructor(
    settings: z.output<typeof arenaSchema>,
    agents: readonly AgentChoice[],
    against: readonly Opposition[] = [],
  ) {
    const {
      seed = defaultSeed([...agents, ...against.flat()]),
      temperature,
      hiddenChips,
      timeout,
      series = 1,
      totals,
    } = settings;
    if (totals && settings.series === undefined)
      throw new InputError('totals adds up the games of a series, so it needs their number (--series)');
    const rules = resolveRules(playersFor(settings.players, against), settings.rules);
    this.terms = { rules, seed, temperature, hiddenChips, series, totals };
    this.conditions = {
      version: VERSION,
      seed,
      deals: settings.deals,
      players: rules.players,
      rules: rulesOptionsOf(rules),
      series,
      totals,
      hiddenChips,
      temperature,
    };
    this.entrants = new Entrants(rules, { timeout, seed, temperature }, settings.onWarning);
    this.scheduler = new Scheduler(this.entrants, settings);
  }

  /** Loads the opponents, and gives each table of them a name. */
  async enterOpponents(against: readonly Opposition[]): Promise<{ name: string; places: number[] }[]> {
    const tables = [];
    for (const opposition of against) {
      const places = await this.entrants.enter(isLineup(opposition) ? opposition : [opposition]);
      tables.push({ name: places.map((place) => this.entrants.names[place]).join(', '), places });
    }
    return tables;
  }

  match(agent: number, opponents: readonly number[], changes?: Partial<Match>): Match {
    return { ...this.terms, agent, opponents, ...changes };
  }

  async close(): Promise<void> {
    await Promise.all([this.scheduler.close(), this.entrants.close()]);
  }
}
