import * as z from 'zod';
import { AgentError } from '../env/agent.js';
import type { Position } from '../env/position.js';
import { InputError, messageOf, quote } from '../input/errors.js';
import { validate } from '../input/validate.js';
import { Arena, type ArenaOptions, arenaSchema } from './arena.js';
import { type AgentChoice, agentChoiceSchema, nameOf, outsideKindOf } from './entrants.js';
import { type Standing, standingOver } from './match.js';
import { type RecordOptions, recordOptionsSchema, RecordWriter } from './records/writer.js';
import { type Interval, pairedDifference } from './statistics.js';

/** Who plays in a `tournament`, and how. */
export interface TournamentOptions extends ArenaOptions, RecordOptions {
  /** Two or more, each with a name of its own. */
  agents: readonly AgentChoice[];
}

/** A bot that failed, and so has no part in the standings. */
export interface Disqualification {
  agent: string;
  cause: string;
  /** Where it failed, or null if it did not load. */
  position: Position | null;
}

/** What a `tournament` found. */
export interface Tournament {
  seed: number;
  /** Each agent at mixed tables, whose other seats are drawn from all the agents. Best first. */
  ratings: ({ agent: string } & Standing)[];
  /** For each pair, how far the better rating lies above the other, on the same deals against the same opponents. */
  differences: { agent: string; other: string; difference: number; interval: Interval }[];
  /** Each agent alone against copies of each other agent: what `evaluate` gives. */
  matrix: ({ agent: string; opponent: string } & Standing)[];
  disqualified: Disqualification[];
}

type Standings = Omit<Tournament, 'disqualified'>;

const MAX_AGENTS = 32;
/** Every agent's share of every deal is kept for the differences, so this limit is lower than that of `evaluate`. */
const MAX_DEALS = 1_000_000;

const tournamentSchema = arenaSchema.extend({
  agents: z.array(agentChoiceSchema).min(2).max(MAX_AGENTS).readonly(),
  deals: z.int().min(1).max(MAX_DEALS).default(1000),
  ...recordOptionsSchema.shape,
}) satisfies z.ZodType<unknown, TournamentOptions>;

function checkDistinct(names: readonly string[]): void {
  const twice = names.find((name, index) => names.indexOf(name) < index);
  if (twice !== undefined)
    throw new InputError(`agent ${quote(twice)} is entered twice, expected different names`);
}

async function playAll(
  arena: Arena,
  places: readonly number[],
  deals: number,
  writer?: RecordWriter,
): Promise<Standings> {
  const { names } = arena.entrants;
  // In the order of their names, so that the order of entry does not change the draw.
  const field = places.toSorted((a, b) => (names[a] < names[b] ? -1 : 1));
  const matches = [
    ...places.map((agent) => arena.match(agent, field, { drawn: true })),
    ...places.flatMap((agent) =>
      places.filter((other) => other !== agent).map((other) => arena.match(agent, [other])),
    ),
  ];
  const onRecords = writer?.write.bind(writer);
  const played = await arena.scheduler.play(matches, { firstDeal: 0, deals, onRecords }, (match, tally) => ({
    rating: { agent: names[match.agent], ...standingOver([match], [tally]) },
    opponent: names[match.opponents[0]],
    shares: match.drawn ? tally.shares : [],
  }));
  const matrix = played
    .slice(places.length)
    .map(({ rating: { agent, ...standing }, opponent }) => ({ agent, opponent, ...standing }));
  const ranked = played.slice(0, places.length).toSorted((a, b) => b.rating.winShare - a.rating.winShare);
  const differences = ranked.flatMap((better, rank) =>
    ranked.slice(rank + 1).map((worse) => {
      const { mean, interval } = pairedDifference(better.shares, worse.shares);
      return { agent: better.rating.agent, other: worse.rating.agent, difference: mean, interval };
    }),
  );
  return { seed: arena.terms.seed, ratings: ranked.map(({ rating }) => rating), differences, matrix };
}

/** Plays a whole tournament, or as far as a bot's failure. */
async function attempt(
  settings: z.output<typeof tournamentSchema>,
  agents: readonly AgentChoice[],
): Promise<Standings | Disqualification> {
  const arena = new Arena(settings, agents);
  let writer: RecordWriter | undefined;
  try {
    if (agents.length === 0) return { seed: arena.terms.seed, ratings: [], differences: [], matrix: [] };
    for (const choice of agents) {
      try {
        await arena.entrants.enter([choice]);
      } catch (error) {
        // A name that is no agent's, a model that cannot play and a malformed URL are the caller's mistakes.
        const kind = typeof choice === 'string' && outsideKindOf(choice);
        if (kind !== 'module' && kind !== 'program') throw error;
        return { agent: nameOf(choice), cause: messageOf(error), position: null };
      }
    }
    if (settings.record) writer = await RecordWriter.open(settings.record, settings.overwrite);
    const standings = await playAll(arena, [...agents.keys()], settings.deals, writer);
    await writer?.finish();
    return standings;
  } catch (error) {
    const isBlamed = error instanceof AgentError && arena.entrants.names.includes(error.agent);
    await writer?.abandon(!isBlamed);
    if (isBlamed) return { agent: error.agent, cause: error.problem, position: error.position };
    throw error;
  } finally {
    await arena.close();
  }
}

/**
 * Rates agents against each other. Each deal draws a table of opponents from all the agents, and every agent then
 * plays that deal at that table from every seat. Since strength in this game is not transitive, every agent also
 * plays alone against copies of every other. A bot that fails is disqualified, and the others start again without
 * it, since it may have sat at any table.
 */
export async function tournament(options: TournamentOptions): Promise<Tournament> {
  const settings = validate(tournamentSchema, options, 'options');
  checkDistinct(settings.agents.map(nameOf));
  const warned = new Set<string>();
  const onWarning = (warning: string): void => {
    if (!warned.has(warning)) settings.onWarning?.(warning);
    warned.add(warning);
  };
  const disqualified: Disqualification[] = [];
  for (let { agents } = settings; ;) {
    const outcome = await attempt({ ...settings, onWarning }, agents);
    if ('ratings' in outcome) return { ...outcome, disqualified };
    disqualified.push(outcome);
    agents = agents.filter((choice) => nameOf(choice) !== outcome.agent);
  }
}
