import { type Agent, AgentError, type AsyncAgent, PolicyAgent, readAnswer } from '../env/agent.js';
import type { Position } from '../env/position.js';
import { answerWaiting } from '../env/series.js';
import { isInputError, messageOf, quote } from '../input/errors.js';
import type { Entrants } from './entrants.js';
import {
  addSums,
  emptyTally,
  type Match,
  MatchSeries,
  type Recording,
  seatsHeld,
  type Tally,
} from './match.js';
import type { GameRecord } from './records/format.js';

/** By entrant. Absent for those that are asynchronous. */
type Agents = readonly (Agent | undefined)[];

/** Consecutive deals of a match, each to be played from every seat: the unit of work. */
export interface DealRange {
  readonly match: Match;
  readonly firstDeal: number;
  readonly deals: number;
  readonly recording?: Recording;
}

export interface RangeResult extends Tally {
  readonly records: GameRecord[];
}

function emptyResult({ match, deals }: DealRange): RangeResult {
  return { ...emptyTally(match, deals), records: [] };
}

/** A deal's series come in the order of their lone seats. */
function addSeries(result: RangeResult, { match, firstDeal }: DealRange, played: MatchSeries): void {
  const { players } = match.rules;
  const index = played.dealNumber - firstDeal;
  result.shares[index] += played.winShare;
  if (played.loneSeat === players - 1) result.shares[index] /= players * seatsHeld(match);
  addSums(result, played);
  result.records.push(...played.records);
}

function openGames({ match, firstDeal, deals, recording }: DealRange, agents: Agents): MatchSeries[] {
  const { players } = match.rules;
  return Array.from({ length: deals * players }, (_, index) =>
    new MatchSeries(match, agents, recording).start(firstDeal + Math.floor(index / players), index % players),
  );
}

function resultOf(range: DealRange, games: readonly MatchSeries[]): RangeResult {
  const result = emptyResult(range);
  for (const played of games) addSeries(result, range, played);
  return result;
}

/** Plays games until each is over or waits for an asynchronous entrant. A network is asked about many at once. */
function advance(games: readonly MatchSeries[]): void {
  const playOn = (index: number): boolean => games[index].playOn(true);
  answerWaiting(games, [...games.keys()].filter(playOn), playOn);
}

/** Plays a range in which every entrant is among `agents`. */
export function playDeals(range: DealRange, agents: Agents): RangeResult {
  const { match, firstDeal, deals } = range;
  const seated = [match.agent, ...match.opponents].map((place) => agents[place]);
  if (seated.some((agent) => agent instanceof PolicyAgent && agent.policy.batched)) {
    const games = openGames(range, agents);
    advance(games);
    return resultOf(range, games);
  }
  // Bots are so quick that making a table for each game would take much of the time.
  const result = emptyResult(range);
  const played = new MatchSeries(match, agents, range.recording);
  for (let deal = firstDeal; deal < firstDeal + deals; deal++) {
    for (let seat = 0; seat < match.rules.players; seat++) {
      played.start(deal, seat).playOn();
      addSeries(result, range, played);
    }
  }
  return result;
}

/** Whether an asynchronous agent takes in each position. Whatever goes wrong is blamed on it. */
export async function askBatch(
  agent: AsyncAgent,
  positions: readonly Position[],
  seeds?: readonly number[],
): Promise<boolean[]> {
  let answers: unknown;
  try {
    answers = await agent.actBatch(positions, seeds);
  } catch (cause) {
    if (cause instanceof AgentError || isInputError(cause)) throw cause;
    const problem = `threw on a batch of ${positions.length}: ${messageOf(cause)}`;
    throw new AgentError(agent.name, problem, positions[0], { cause });
  }
  if (Array.isArray(answers) && answers.length === positions.length)
    return positions.map((position, index) => readAnswer(agent.name, answers[index], position));
  const problem = `answered ${quote(answers)}, expected a list of ${positions.length} actions`;
  throw new AgentError(agent.name, problem, positions[0]);
}

/** Plays the games of one match until `taken` cards have been taken in all of them. */
async function playUntil(taken: number, games: readonly MatchSeries[], { batched }: Entrants): Promise<void> {
  const { agent, opponents } = games[0].match;
  const isBehind = (played: MatchSeries): boolean => played.cardsTaken < taken;
  for (let behind = games.filter(isBehind); behind.length > 0; behind = behind.filter(isBehind)) {
    for (const place of new Set([agent, ...opponents])) {
      const asked = batched.get(place);
      const waiting = behind.filter((played) => isBehind(played) && played.moving === place);
      if (!asked || waiting.length === 0) continue;
      const takes = await askBatch(
        asked,
        waiting.map((played) => played.position()),
        waiting.map((played) => played.nextBotSeed()),
      );
      waiting.forEach(({ game }, index) => game.move(takes[index]));
      advance(waiting);
    }
  }
}

/**
 * Plays the same deals of several matches side by side, so that asynchronous entrants get their positions in batches.
 * All the games move on to their next card together: a bot plays each deck many times, and must not learn its later
 * cards from a game that is further on. `onCard` is told the part of the work that is done.
 */
export async function playDealsInBatches(
  ranges: readonly DealRange[],
  entrants: Entrants,
  onCard: (part: number) => void,
): Promise<RangeResult[]> {
  const cards = ranges[0].match.series * ranges[0].match.rules.played;
  const byMatch = ranges.map((range) => openGames(range, entrants.agents));
  for (const games of byMatch) advance(games);
  for (let taken = 1; taken <= cards; taken++) {
    for (const games of byMatch) await playUntil(taken, games, entrants);
    if (taken < cards) onCard(taken / cards);
  }
  return ranges.map((range, index) => resultOf(range, byMatch[index]));
}
