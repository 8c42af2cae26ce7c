import { z } from 'zod';
import { resolveRules } from '../env/rules.js';
import { InputError, quote } from '../input/errors.js';
import { validate } from '../input/validate.js';
import { type AgentChoice, agentChoiceSchema, Entrants } from './entrants.js';
import type { Match } from './match.js';
import { type ArenaOptions, arenaSchema } from './options.js';
import { Scheduler } from './scheduler.js';
import { type Standing, standingOf } from './standing.js';
import { type Interval, pairedDifference } from './statistics.js';

/** Who plays in a `tournament`, and how. */
export interface TournamentOptions extends ArenaOptions {
  /** Two or more, each with a name of its own. */
  agents: readonly AgentChoice[];
}

/** What a `tournament` found. */
export interface Tournament {
  /** Each agent at mixed tables, whose other seats are drawn from all the agents. Best first. */
  ratings: ({ agent: string } & Standing)[];
  /** For each pair, how far the better rating lies above the other, on the same deals against the same opponents. */
  differences: { agent: string; other: string; difference: number; interval: Interval }[];
  /** Each agent alone against copies of each other agent: what `evaluate` gives. */
  matrix: ({ agent: string; opponent: string } & Standing)[];
}

const MAX_AGENTS = 32;
/** Every agent's share of every deal is kept for the differences, so this limit is lower than that of `evaluate`. */
const MAX_DEALS = 1_000_000;

const tournamentSchema = arenaSchema.extend({
  agents: z.array(agentChoiceSchema).min(2).max(MAX_AGENTS).readonly(),
  deals: z.int().min(1).max(MAX_DEALS).default(1000),
}) satisfies z.ZodType<unknown, TournamentOptions>;

function checkDistinct(agents: readonly AgentChoice[]): void {
  const names = agents.map((agent) => (typeof agent === 'string' ? agent : agent.name));
  const twice = names.find((name, index) => names.indexOf(name) < index);
  if (twice !== undefined)
    throw new InputError(`agent ${quote(twice)} is entered twice, expected different names`);
}

async function playAll(
  scheduler: Scheduler,
  names: readonly string[],
  mixed: readonly Match[],
  againstCopies: readonly Match[],
): Promise<Tournament> {
  const rated = [];
  for (const match of mixed) {
    const tally = await scheduler.play(match);
    rated.push({ rating: { agent: names[match.agent], ...standingOf(match, tally) }, shares: tally.shares });
  }
  const ranked = rated.toSorted((a, b) => b.rating.winShare - a.rating.winShare);
  const differences = ranked.flatMap((better, rank) =>
    ranked.slice(rank + 1).map((worse) => {
      const { mean, interval } = pairedDifference(better.shares, worse.shares);
      return { agent: better.rating.agent, other: worse.rating.agent, difference: mean, interval };
    }),
  );
  const matrix = [];
  for (const match of againstCopies) {
    const standing = standingOf(match, await scheduler.play(match));
    matrix.push({ agent: names[match.agent], opponent: names[match.opponents[0]], ...standing });
  }
  return { ratings: ranked.map(({ rating }) => rating), differences, matrix };
}

/**
 * Rates agents against each other. Each deal draws a table of opponents from all the agents, and every agent then
 * plays that deal at that table from every seat. Since strength in this game is not transitive, every agent also
 * plays alone against copies of every other.
 */
export async function tournament(options: TournamentOptions): Promise<Tournament> {
  const settings = validate(tournamentSchema, options, 'options');
  checkDistinct(settings.agents);
  const { seed, timeout } = settings;
  const rules = resolveRules(settings.players, settings.rules);
  const entrants = new Entrants(rules, { timeout, seed });
  let scheduler: Scheduler | undefined;
  try {
    const places = await entrants.enter(settings.agents);
    const match = (agent: number, opponents: number[]): Match => ({
      rules,
      seed,
      agent,
      opponents,
      outnumber: false,
      history: true,
    });
    // In the order of their names, so that the order of entry does not change the draw.
    const field = places.toSorted((a, b) => (entrants.names[a] < entrants.names[b] ? -1 : 1));
    const mixed = places.map((agent) => match(agent, field));
    const againstCopies = places.flatMap((agent) =>
      places.filter((other) => other !== agent).map((other) => match(agent, [other])),
    );
    scheduler = new Scheduler(entrants, { ...settings, matches: [...mixed, ...againstCopies] });
    return await playAll(scheduler, entrants.names, mixed, againstCopies);
  } finally {
    await Promise.all([scheduler?.close(), entrants.close()]);
  }
}
