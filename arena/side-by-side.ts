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

/** A series that waits for a move. */
interface Waiting extends Turn {
  readonly played: MatchSeries;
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

/** Asks each entrant for its moves, and makes them. */
async function playRound(asked: ReadonlyMap<number, Waiting[]>, venue: Venue): Promise<void> {
  const { entrants, progress, workers } = venue;
  const playFor = async (queue: Iterable<[number, AsyncAgent]>): Promise<void> => {
    for (const [place, agent] of queue) {
      const all = asked.get(place) ?? [];
      try {
        for (let first = 0; first < all.length; first += MAX_BATCH) {
          const batch = all.slice(first, first + MAX_BATCH);
          const takes = await progress.time(place, batch.length, () => takesAt(agent, batch));
          batch.forEach(({ played }, index) => played.move(takes[index]));
        }
      } catch (error) {
        venue.excuse(error);
      }
    }
  };
  const movers = [...entrants.batched].filter(([place]) => asked.has(place));
  // These may share a server, or this thread, and would then run down each other's time.
  await playFor(movers.filter(([, agent]) => !isProcess(agent)));
  // All the lanes draw on one generator, which the first to fail ends.
  const processes = (function* () {
    yield* movers.filter(([, agent]) => isProcess(agent));
  })();
  await Promise.all(Array.from({ length: Math.min(workers, movers.length) }, () => playFor(processes)));
}

/** Plays until `taken` cards have been taken in every series. Who is asked what does not depend on who is quick. */
async function playUntil(taken: number, ranges: readonly OpenRange[], venue: Venue): Promise<void> {
  const isBehind = (played: MatchSeries): boolean => played.cardsTaken < taken;
  let behind = ranges.map(({ series }) => series.filter(isBehind));
  for (;;) {
    behind = behind.filter((group) => group.length > 0 && venue.isLive(group[0].match));
    if (behind.length === 0) return;
    const asked = new Map<number, Waiting[]>();
    for (const group of behind) {
      for (const played of group) {
        const place = played.entrants[played.game.player];
        const all = asked.get(place) ?? [];
        if (all.length === 0) asked.set(place, all);
        all.push({ played, table: played.seenBy(), seed: played.nextBotSeed(), slot: played.slot });
      }
    }
    await venue.progress.during(playRound(asked, venue));
    behind = behind.map((group) => advanceLive(group, venue).filter(isBehind));
  }
}

/** Takes some series of one match. */
function advanceLive(series: MatchSeries[], venue: Venue): MatchSeries[] {
  try {
    if (venue.isLive(series[0].match)) advance(series);
  } catch (error) {
    venue.excuse(error);
  }
  return series;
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
  open.flatMap(({ series }) => series).forEach((played, slot) => (played.slot = slot));
  for (const { series } of open) advanceLive(series, venue);
  for (let taken = 1; taken <= cards; taken++) {
    await playUntil(taken, open, venue);
    if (taken === cards) break;
    progress.underWay = (ranges.length * deals * gamesInDeal(match) * taken) / cards;
    progress.report();
  }
  progress.underWay = 0;
  return open.map((one) => (venue.isLive(one.range.match) ? one.result() : undefined));
}
