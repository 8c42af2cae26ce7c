import { z } from 'zod';
import { resolveRules } from '../env/rules.js';
import { validate } from '../input/validate.js';
import { type AgentChoice, agentChoiceSchema, Entrants } from './entrants.js';
import type { Match } from './match.js';
import { type ArenaOptions, arenaSchema } from './options.js';
import { RecordWriter } from './records/writer.js';
import { Scheduler } from './scheduler.js';
import { type Standing, standingOf } from './standing.js';

/** The opponents of an evaluation that names none. */
export const DEFAULT_OPPONENTS: readonly string[] = [
  'random',
  'threshold:0',
  'threshold:5',
  'threshold:10',
  'advice',
];

/** Whom `evaluate` measures, against whom, and how. */
export interface EvaluateOptions extends ArenaOptions {
  /** An agent given as an object plays on the caller's thread. */
  agent: AgentChoice;
  /** One match is played against copies of each. Default: the baseline bots. */
  against?: readonly AgentChoice[];
  /** Seats copies of the agent against one opponent. Default false. */
  outnumber?: boolean;
  /** Whether the agent's positions carry `history`. Its opponents' always do. Default true. */
  history?: boolean;
  /** A file to stream the games to, which `readRecords` reads. */
  record?: string;
  /** Whether `record` may replace a file. Default false. */
  overwrite?: boolean;
}

/** How the agent did against one opponent. */
export interface MatchResult extends Standing {
  opponent: string;
}

/** One result for each opponent, in order. */
export interface Evaluation {
  results: MatchResult[];
}

const evaluateSchema = arenaSchema.extend({
  agent: agentChoiceSchema,
  against: z.array(agentChoiceSchema).min(1).readonly().default(DEFAULT_OPPONENTS),
  outnumber: z.boolean().default(false),
  history: z.boolean().default(true),
  record: z.string().min(1).optional(),
  overwrite: z.boolean().default(false),
}) satisfies z.ZodType<unknown, EvaluateOptions>;

/**
 * `evaluate`, with the agent's win share in each deal. Deal i is the same in any two calls with the same seed and
 * rules, so `pairedDifference` can compare their `dealShares`.
 */
export async function evaluateByDeal(
  options: EvaluateOptions,
): Promise<{ result: MatchResult; dealShares: Float64Array }[]> {
  const settings = validate(evaluateSchema, options, 'options');
  const { seed, outnumber, history, record } = settings;
  const rules = resolveRules(settings.players, settings.rules);
  const entrants = new Entrants(rules, { timeout: settings.timeout, seed });
  let writer: RecordWriter | undefined;
  let scheduler: Scheduler | undefined;
  try {
    const [agent, ...against] = await entrants.enter([settings.agent, ...settings.against]);
    const matches = against.map((place): Match => ({
      rules,
      seed,
      agent,
      opponents: [place],
      outnumber,
      history,
    }));
    if (record) writer = await RecordWriter.open(record, settings.overwrite);
    scheduler = new Scheduler(entrants, { ...settings, matches, writer });
    const results = [];
    for (const match of matches) {
      const tally = await scheduler.play(match);
      const result = { opponent: entrants.names[match.opponents[0]], ...standingOf(match, tally) };
      results.push({ result, dealShares: tally.shares });
    }
    await writer?.finish();
    return results;
  } catch (error) {
    await writer?.abandon();
    throw error;
  } finally {
    await Promise.all([scheduler?.close(), entrants.close()]);
  }
}

/**
 * Seats an agent against copies of each opponent, and plays every deal from every seat. An agent that throws,
 * times out or moves illegally ends it with an `AgentError`.
 */
export async function evaluate(options: EvaluateOptions): Promise<Evaluation> {
  return { results: (await evaluateByDeal(options)).map(({ result }) => result) };
}
