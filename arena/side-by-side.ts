// Matches in which somebody answers in their own time: a file, a program, a server or an object with `actBatch`.
import type { ProcessAgent } from '../agents/external/process-agent.js';
import type { Turn } from '../agents/external/table-lines.js';
import { type AsyncAgent, shownPosition } from '../env/agent.js';
import { advance, askBatch, type DealRange, OpenRange, type RangeResult } from './deal-range.js';
import type { Entrants } from './entrants.js';
import { gamesInDeal, type Match, type MatchSeries } from './match.js';
import type { Progress } from './progress.js';

/** The most positions that an entrant is asked about at once. */
export const MAX_BATCH = 1000;

/** What the games need of whoever runs them. */
export interface Venue {
  readonly entrants: Entrants;
  readonly progress: Progress;
  /** The most processes that think at once. */
  readonly workers: number;
  /** Throws the error on, unless the others may play on without the agent that it blames. */
  excuse(error: unknown): void;
  isLive(match: Match): boolean;
}

/** By entrant: the series that wait for its move. */
type Asked = Map<number, MatchSeries[]>;

function addTo<Key>(groups: Map<Key, MatchSeries[]>, key: Key, played: MatchSeries): void {
  const group = groups.get(key);
  if (group) group.push(played);
  else groups.set(key, [played]);
}

function isProcess(agent: AsyncAgent): agent is ProcessAgent {
  return 'takesAt' in agent;
}

function takesAt(agent: AsyncAgent, turns: readonly Turn[]): Promise<boolean[]> {
  if (isProcess(agent)) return agent.takesAt(turns);
  const seeds = turns.map(({ seed }) => seed);
  return askBatch(
    agent,
    turns.map(({ table }) => shownPosition(table)),
    seeds,
  );
}

/** By entrant: whether it takes, in each series that waits for it. One that fails has no answers. */
async function askAll(asked: Asked, venue: Venue): Promise<Map<number, boolean[]>> {
  const { entrants, progress, workers } = venue;
  const answers = new Map<number, boolean[]>();
  const askEach = async (queue: Iterable<[number, AsyncAgent]>): Promise<void> => {
    for (const [place, agent] of queue) {
      const all = asked.get(place) ?? [];
      const takes: boolean[] = [];
      try {
        while (takes.length < all.length) {
          const batch = all.slice(takes.length, takes.length + MAX_BATCH);
          takes.push(...(await progress.time(place, batch.length, () => takesAt(agent, batch))));
        }
        answers.set(place, takes);
      } catch (error) {
        venue.excuse(error);
      }
    }
  };
  const movers = [...entrants.batched].filter(([place]) => asked.has(place));
  // These may share a server, or this thread, and would then run down each other's time.
  await askEach(movers.filter(([, agent]) => !isProcess(agent)));
  // All the lanes draw on one generator, which the first to fail ends.
  const processes = (function* () {
    yield* movers.filter(([, agent]) => isProcess(agent));
  })();
  await Promise.all(Array.from({ length: Math.min(workers, movers.length) }, () => askEach(processes)));
  return answers;
}

/** Gathers the next questions of the series in which fewer than `taken` cards have been taken. */
class Round {
  private readonly asked: Asked = new Map();
  /** Those that wait for a network, which is asked about a whole match at once. */
  private readonly stopped = new Map<Match, MatchSeries[]>();

  constructor(
    private readonly taken: number,
    private readonly venue: Venue,
  ) {}

  /** Makes the move, if there is one, and plays on. All is done in one visit, as so many series fit no cache. */
  add(played: MatchSeries, take?: boolean): void {
    if (!this.venue.isLive(played.match)) return;
    try {
      if (take !== undefined) played.move(take);
      if (played.playOn(true)) addTo(this.stopped, played.match, played);
      else this.ask(played);
    } catch (error) {
      this.venue.excuse(error);
    }
  }

  finish(): Asked {
    for (const [match, series] of this.stopped) {
      try {
        if (!this.venue.isLive(match)) continue;
        advance(series);
        for (const played of series) this.ask(played);
      } catch (error) {
        this.venue.excuse(error);
      }
    }
    return this.asked;
  }

  private ask(played: MatchSeries): void {
    if (played.cardsTaken >= this.taken) return;
    played.seed = played.nextBotSeed();
    addTo(this.asked, played.entrants[played.game.player], played);
  }
}

/** Plays until `taken` cards have been taken in every series. Who is asked what does not depend on who is quick. */
async function playUntil(taken: number, all: readonly MatchSeries[], venue: Venue): Promise<void> {
  let round = new Round(taken, venue);
  for (const played of all) round.add(played);
  for (let asked = round.finish(); asked.size > 0; asked = round.finish()) {
    const answers = await venue.progress.during(askAll(asked, venue));
    round = new Round(taken, venue);
    for (const [place, series] of asked)
      answers.get(place)?.forEach((take, at) => round.add(series[at], take));
  }
}

/**
 * Plays the same deals of several matches side by side, so that asynchronous entrants get their positions in batches.
 * All the series move on to their next card together: a bot plays each deck many times, and must not learn its later
 * cards from a game that is further on.
 */
export async function playSideBySide(
  ranges: readonly DealRange[],
  venue: Venue,
): Promise<(RangeResult | undefined)[]> {
  const { progress, entrants } = venue;
  const [{ match, deals }] = ranges;
  const cards = match.series * match.rules.played;
  const open = ranges.map((range) => new OpenRange(range, entrants.agents));
  const all = open.flatMap(({ series }) => series);
  all.forEach((played, slot) => (played.slot = slot));
  for (let taken = 1; taken <= cards; taken++) {
    await playUntil(taken, all, venue);
    if (taken === cards) break;
    progress.underWay = (ranges.length * deals * gamesInDeal(match) * taken) / cards;
    progress.report();
  }
  progress.underWay = 0;
  return open.map((one) => (venue.isLive(one.range.match) ? one.result() : undefined));
}
