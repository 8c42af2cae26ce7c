import { z } from 'zod';
import { InputError, quote } from '../input/errors.js';
import { validate } from '../input/validate.js';
import { Arena, type ArenaOptions, arenaSchema } from './arena.js';
import { type AgentChoice, agentChoiceSchema } from './entrants.js';
import { type Standing, standingOf } from './match.js';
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

function checkDistinct(names: readonly string[]): void {
  const twice = names.find((name, index) => names.indexOf(name) < index);
  if (twice !== undefined)
    throw new InputError(`agent ${quote(twice)} is entered twice, expected different names`);
}

async function playAll(arena: Arena, places: readonly number[], deals: number): Promise<Tournament> {
  const { names } = arena.entrants;
  // In the order of their names, so that the order of entry does not change the draw.
  const field = places.toSorted((a, b) => (names[a] < names[b] ? -1 : 1));
  const matches = [
    ...places.map((agent) => arena.match(agent, field, { drawn: true })),
    ...places.flatMap((agent) =>
      places.filter((other) => other !== agent).map((other) => arena.match(agent, [other])),
    ),
  ];
  const rated = [];
  const matrix = [];
  for await (const [match, tally] of arena.scheduler.play(matches, { firstDeal: 0, deals })) {
    const [agent, standing] = [names[match.agent], standingOf(match, tally)];
    if (match.drawn) rated.push({ rating: { agent, ...standing }, shares: tally.shares });
    else matrix.push({ agent, opponent: names[match.opponents[0]], ...standing });
  }
  const ranked = rated.toSorted((a, b) => b.rating.winShare - a.rating.winShare);
  const differences = ranked.flatMap((better, rank) =>
    ranked.slice(rank + 1).map((worse) => {
      const { mean, interval } = pairedDifference(better.shares, worse.shares);
      return { agent: better.rating.agent, other: worse.rating.agent, difference: mean, interval };
    }),
  );
  return { ratings: ranked.map(({ rating }) => rating), differences, matrix };
}

/**
 * Rates agents against each other. Each deal draws a table of opponents from all the agents, and every agent then
 * plays that deal at that table from every seat. Since strength in this game is not transitive, every agent also
 * plays alone against copies of every other.
 */
export async function tournament(options: TournamentOptions): Promise<Tournament> {
  const settings = validate(tournamentSchema, options, 'options');
  const arena = new Arena(settings);
  try {
    const places = await arena.entrants.enter(settings.agents);
    checkDistinct(places.map((place) => arena.entrants.names[place]));
    return await playAll(arena, places, settings.deals);
  } finally {
    await arena.close();
  }
}
