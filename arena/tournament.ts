import * as z from 'zod';
import { expandBenchmark } from '../agents/external/names.js';
import { CommandError } from '../agents/external/outside.js';
import { AgentError } from '../env/agent.js';
import type { Position } from '../env/position.js';
import { InputError, messageOf, quote } from '../input/errors.js';
import { validate } from '../input/validate.js';
import { withoutPrefix } from '../models/sources.js';
import {
  Arena,
  type ArenaOptions,
  arenaSchema,
  type Conditions,
  type Opposition,
  oppositionSchema,
} from './arena.js';
import { type AgentChoice, agentChoiceSchema, checkExists, nameOf, outsideKindOf } from './entrants.js';
import { gamesInDeal, type Match, meanShares, type Standing, standingOver, type Tally } from './match.js';
import { type RecordOptions, recordOptionsSchema, RecordWriter } from './records/writer.js';
import { type Interval, pairedDifference } from './statistics.js';

/** Who plays in a `tournament`, and how. */
export interface TournamentOptions extends ArenaOptions, RecordOptions {
  /** The entrants, each with a name of its own: 2 to 32, or 1 to 200 with `against`. */
  agents: readonly AgentChoice[];
  /** Rates each entrant against these opponents, as `evaluate` does, and not against the other entrants. */
  against?: readonly Opposition[];
}

/** An entrant that failed, and so has no part in the standings. */
export interface Disqualification {
  agent: string;
  cause: string;
  /** Where it failed, or null if it did not load. */
  position: Position | null;
}

/** How an entrant did over the matches that rate it. */
export interface Rating extends Standing {
  agent: string;
  /** Of a model's weights or a file's source. Other agents have none. */
  checksum: string | null;
  /** By the clock, so it is the one figure that a seed does not repeat. */
  msPerMove: number;
}

/** What a `tournament` found. It has no standings if too few entrants were left. */
export interface Tournament extends Conditions {
  /** The names of the opponents, or null if the entrants played each other. */
  against: string[] | null;
  /** Each entrant against those opponents, or else at tables drawn from all the entrants. Best first. */
  ratings: Rating[];
  /** For each pair, how far the better rating lies above the other, on the same deals against the same opponents. */
  differences: { agent: string; other: string; difference: number; interval: Interval }[];
  /** Each entrant against each opponent, or else alone against copies of each other entrant: what `evaluate` gives. */
  matrix: ({ agent: string; opponent: string } & Standing)[];
  disqualified: Disqualification[];
}

type Standings = Pick<Tournament, 'ratings' | 'differences' | 'matrix'>;

const MAX_AGENTS = 200;
/** Entrants that play each other have the square of their number of matches. */
const MAX_ROUND_ROBIN = 32;
/** Every agent's share of every deal is kept for the differences, so this limit is lower than that of `evaluate`. */
const MAX_DEALS = 1_000_000;

const tournamentSchema = arenaSchema.extend({
  agents: z.array(agentChoiceSchema).min(1).max(MAX_AGENTS).readonly(),
  against: oppositionSchema.optional(),
  deals: z.int().min(1).max(MAX_DEALS).default(1000),
  ...recordOptionsSchema.shape,
}) satisfies z.ZodType<unknown, TournamentOptions>;

type Settings = z.output<typeof tournamentSchema>;

function checkDistinct(choices: readonly AgentChoice[]): void {
  const twice = choices.map(nameOf).find((name, index, names) => names.indexOf(name) < index);
  if (twice !== undefined)
    throw new InputError(`agent ${quote(twice)} is entered twice, expected different names`);
}

/** The entrants, once the caller's mistakes have been ruled out. */
async function entrantsOf({ agents: given, against }: Settings): Promise<AgentChoice[]> {
  checkDistinct(given);
  const agents = expandBenchmark(given);
  // An entrant may also be an opponent, but may not just have the name of one.
  const all = [...agents, ...(against ?? []).flat()];
  checkDistinct([...new Set(all.map((one) => (typeof one === 'string' ? withoutPrefix(one) : one)))]);
  if (!against && (agents.length < 2 || agents.length > MAX_ROUND_ROBIN)) {
    throw new InputError(
      `agents has ${agents.length}, expected at least 2 and at most ${MAX_ROUND_ROBIN} to play each other: name opponents (--against) to rate 1 to ${MAX_AGENTS}`,
    );
  }
  for (const choice of agents) await checkExists(choice);
  return agents;
}

/** A match, and what it counts toward. */
interface Fixture {
  readonly match: Match;
  readonly isRated: boolean;
  /** Its column of the matrix. */
  readonly opponent?: string;
}

function roundRobin(arena: Arena, places: readonly number[]): Fixture[] {
  const { names } = arena.entrants;
  // In the order of their names, so that the order of entry does not change the draw.
  const field = places.toSorted((a, b) => (names[a] < names[b] ? -1 : 1));
  const pairs = places.flatMap((agent) =>
    places
      .filter((other) => other !== agent)
      .map((other) => ({ match: arena.match(agent, [other]), isRated: false, opponent: names[other] })),
  );
  return [
    ...places.map((agent) => ({ match: arena.match(agent, field, { drawn: true }), isRated: true })),
    ...pairs,
  ];
}

interface Outcome extends Fixture {
  readonly standing: Standing;
  /** Kept only if it is rated. */
  readonly tally?: Tally;
}

function standingsOf({ entrants, scheduler }: Arena, outcomes: readonly Outcome[]): Standings {
  const { names, checksums } = entrants;
  const ranked = [...new Set(outcomes.map(({ match }) => match.agent))].map((place) => {
    const own = outcomes.filter(({ match, isRated }) => isRated && match.agent === place);
    const tallies = own.flatMap(({ tally }) => tally ?? []);
    const rating: Rating = {
      agent: names[place],
      checksum: checksums[place] ?? null,
      ...standingOver(
        own.map(({ match }) => match),
        tallies,
      ),
      msPerMove: scheduler.progress.msPerMove(place),
    };
    return { rating, shares: meanShares(tallies) };
  });
  ranked.sort((a, b) => b.rating.winShare - a.rating.winShare);
  const differences = ranked.flatMap((better, rank) =>
    ranked.slice(rank + 1).map((worse) => {
      const { mean, interval } = pairedDifference(better.shares, worse.shares);
      return { agent: better.rating.agent, other: worse.rating.agent, difference: mean, interval };
    }),
  );
  const matrix = outcomes.flatMap(({ match, opponent, standing }) =>
    opponent === undefined ? [] : { agent: names[match.agent], opponent, ...standing },
  );
  return { ratings: ranked.map(({ rating }) => rating), differences, matrix };
}

/** The entrants of a tournament, and those that have failed. */
class Contest {
  private readonly failed = new Map<string, Disqualification>();

  constructor(
    private readonly settings: Settings,
    private readonly agents: readonly AgentChoice[],
  ) {}

  /** Plays the whole tournament, or gives nothing if it must start again without an entrant. */
  async attempt(): Promise<Tournament | undefined> {
    const { settings, failed } = this;
    const agents = this.agents.filter((choice) => !failed.has(nameOf(choice)));
    const arena = new Arena(settings, agents, settings.against);
    let writer: RecordWriter | undefined;
    let isSpoiled = false;
    try {
      const matches = agents.length * (settings.against?.length ?? agents.length);
      settings.onProgress?.(0, matches * settings.deals * gamesInDeal(arena.terms));
      const field = settings.against && (await arena.enterOpponents(settings.against));
      if (settings.record) writer = await RecordWriter.open(settings.record, settings.overwrite);
      const places = await this.enter(arena, agents);
      const fixtures = field
        ? places.flatMap((agent) =>
            field.map(({ name, places: seats }) => ({
              match: arena.match(agent, seats),
              isRated: true,
              opponent: name,
            })),
          )
        : roundRobin(arena, places.length > 1 ? places : []);
      const onFailure = ({ agent, problem, position }: AgentError): boolean => {
        // The others are then stopped in mid-move, which is no fault of theirs.
        if (isSpoiled) return false;
        const place = arena.entrants.names.indexOf(agent);
        // Without one of the opponents, the ratings would not be those that were asked for.
        if (!places.includes(place) || field?.some((table) => table.places.includes(place))) return false;
        if (!failed.has(agent)) failed.set(agent, { agent, cause: problem, position });
        // In a round robin, it may have sat at any table.
        isSpoiled = !field;
        return !isSpoiled;
      };
      const outcomes = await this.play(arena, fixtures, onFailure, writer);
      return {
        ...arena.conditions,
        against: field?.map(({ name }) => name) ?? null,
        ...standingsOf(arena, outcomes),
        disqualified: this.agents.flatMap((choice) => failed.get(nameOf(choice)) ?? []),
      };
    } catch (error) {
      await writer?.abandon(!isSpoiled);
      if (isSpoiled && error instanceof AgentError) return undefined;
      throw error;
    } finally {
      await arena.close();
    }
  }

  /** The places of the agents that load and can play the rules. */
  private async enter({ entrants }: Arena, agents: readonly AgentChoice[]): Promise<number[]> {
    const places = [];
    for (const choice of agents) {
      try {
        places.push(...(await entrants.enter([choice])));
      } catch (error) {
        // Nothing is asked of a URL yet, so that too has been typed wrongly.
        if (error instanceof CommandError || (typeof choice === 'string' && outsideKindOf(choice) === 'url'))
          throw error;
        const agent = nameOf(choice);
        this.failed.set(agent, { agent, cause: messageOf(error), position: null });
      }
    }
    return places;
  }

  /** The outcomes of the entrants that did not fail. If there are none, no record is written. */
  private async play(
    { scheduler }: Arena,
    fixtures: readonly Fixture[],
    onFailure: (error: AgentError) => boolean,
    writer?: RecordWriter,
  ): Promise<Outcome[]> {
    const matches = fixtures.map(({ match }) => match);
    const onRecords = writer?.write.bind(writer);
    const stage = { firstDeal: 0, deals: this.settings.deals, timed: true, onFailure, onRecords };
    const outcomes = await scheduler.play(matches, stage, (tally, number): Outcome => {
      const fixture = fixtures[number];
      const standing = standingOver([fixture.match], [tally]);
      return { ...fixture, standing, tally: fixture.isRated ? tally : undefined };
    });
    const dropped = new Set([...matches.keys()].filter((number) => !scheduler.isLive(matches[number])));
    await (dropped.size < matches.length ? writer?.finish(dropped) : writer?.abandon(false));
    return outcomes.filter((_, number) => !dropped.has(number));
  }
}

/**
 * Rates agents on the same deals, against given opponents or else against each other. In the latter case each deal
 * draws a table of opponents from all the entrants, and every entrant plays that deal at that table from every seat.
 * Since strength in this game is not transitive, each also plays alone against copies of every other.
 * An entrant that cannot be loaded, or that fails, is disqualified, and the standings are as if it had not entered.
 */
export async function tournament(options: TournamentOptions): Promise<Tournament> {
  const settings = validate(tournamentSchema, options, 'options');
  const warned = new Set<string>();
  const onWarning = (warning: string): void => {
    if (!warned.has(warning)) settings.onWarning?.(warning);
    warned.add(warning);
  };
  const contest = new Contest({ ...settings, onWarning }, await entrantsOf(settings));
  for (;;) {
    const result = await contest.attempt();
    if (result) return result;
  }
}
