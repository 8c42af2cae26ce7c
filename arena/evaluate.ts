import * as z from 'zod';
import { InputError } from '../input/errors.js';
import { validate } from '../input/validate.js';
import {
  againstSchema,
  Arena,
  type ArenaOptions,
  arenaSchema,
  type Conditions,
  type Opposition,
} from './arena.js';
import { type AgentChoice, agentChoiceSchema } from './entrants.js';
import { Explainer, type Explanation } from './explain.js';
import { type Share, shareOver, type Standing, standingOver } from './match.js';
import { type RecordOptions, recordOptionsSchema, RecordWriter } from './records/writer.js';
import type { Stage } from './scheduler.js';

/** Whom `evaluate` measures, against whom, and how. */
export interface EvaluateOptions extends ArenaOptions, RecordOptions {
  /** An agent given as an object plays on the caller's thread. */
  agent: AgentChoice;
  /** One match is played against each. `benchmark-1` stands for all of its members. Default: the baseline bots. */
  against?: readonly Opposition[];
  /** Seats copies of the agent against one opponent. Default false. */
  outnumber?: boolean;
  /** Whether the agent's positions carry `history`. Its opponents' always do. Default true. */
  history?: boolean;
  /** Also finds the agent's costliest kinds of decision, which takes some seconds. Default false. */
  explain?: boolean;
}

/** How the agent did against one opponent. */
export interface MatchResult extends Standing {
  opponent: string;
}

/** What `evaluate` found. */
export interface Evaluation extends Conditions {
  /** The agent's name. */
  agent: string;
  /** Of a model's weights or a file's source. Other agents have none. */
  checksum: string | null;
  history: boolean;
  outnumber: boolean;
  /** Over the opponents, each of which counts the same. */
  mean: Share;
  /** One for each opponent, in order. */
  results: MatchResult[];
  /** Present under `explain`. */
  explanation?: Explanation;
}

const evaluateSchema = arenaSchema.extend({
  agent: agentChoiceSchema,
  against: againstSchema,
  outnumber: z.boolean().default(false),
  history: z.boolean().default(true),
  ...recordOptionsSchema.shape,
  explain: z.boolean().default(false),
}) satisfies z.ZodType<unknown, EvaluateOptions>;

interface ResultByDeal {
  result: MatchResult;
  dealShares: Float64Array;
}

async function playMatches(options: EvaluateOptions): Promise<[Evaluation, ResultByDeal[]]> {
  const settings = validate(evaluateSchema, options, 'options');
  const { against, deals, outnumber, history, record } = settings;
  if (outnumber && against.some(Array.isArray))
    throw new InputError('outnumber leaves room for one opponent, so it cannot seat a table of several');
  const arena = new Arena(settings, [settings.agent], against);
  let writer: RecordWriter | undefined;
  try {
    const [agent] = await arena.entrants.enter([settings.agent]);
    const field = await arena.enterOpponents(against);
    const matches = field.map(({ places }) => arena.match(agent, places, { outnumber, noHistory: !history }));
    const explainer = settings.explain ? await Explainer.start(matches, arena.entrants.agents) : undefined;
    if (record) writer = await RecordWriter.open(record, settings.overwrite);
    const keep: Stage['onRecords'] = async (match, records) => {
      explainer?.review(matches[match], records);
      await writer?.write(match, records);
    };
    const onRecords = writer || explainer ? keep : undefined;
    const tallies = await arena.scheduler.play(matches, { firstDeal: 0, deals, onRecords }, (tally) => tally);
    const results = tallies.map((tally, index) => ({
      result: { opponent: field[index].name, ...standingOver([matches[index]], [tally]) },
      dealShares: tally.shares,
    }));
    await writer?.finish();
    writer = undefined;
    const explanation = await explainer?.explain();
    const evaluation = {
      agent: arena.entrants.names[agent],
      checksum: arena.entrants.checksums[agent] ?? null,
      ...arena.conditions,
      history,
      outnumber,
      mean: shareOver(matches, tallies),
      results: results.map(({ result }) => result),
      ...(explanation && { explanation }),
    };
    return [evaluation, results];
  } catch (error) {
    await writer?.abandon();
    throw error;
  } finally {
    await arena.close();
  }
}

/**
 * `evaluate`, with the agent's win share in each deal. Deal i is the same in any two calls with the same seed and
 * rules, so `pairedDifference` can compare their `dealShares`.
 */
export async function evaluateByDeal(options: EvaluateOptions): Promise<ResultByDeal[]> {
  return (await playMatches(options))[1];
}

/**
 * Seats an agent against copies of each opponent, and plays every deal from every seat. An agent that throws,
 * times out or moves illegally ends it with an `AgentError`.
 */
export async function evaluate(options: EvaluateOptions): Promise<Evaluation> {
  return (await playMatches(options))[0];
}
