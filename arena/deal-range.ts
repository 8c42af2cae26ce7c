import { type Agent, AgentError, type AsyncAgent, PolicyAgent, readAnswer } from '../env/agent.js';
import type { Position } from '../env/position.js';
import { answerWaiting } from '../env/series.js';
import { isInputError, messageOf, quote } from '../input/errors.js';
import type { Entrants } from './entrants.js';
import { type Match, MatchGame, seatsHeld, type Tally } from './match.js';
import { type GameRecord, recordOf } from './records/format.js';

/** By entrant. Absent for those that are asynchronous. */
type Agents = readonly (Agent | undefined)[];

/** Consecutive deals of a match, each to be played from every seat: the unit of work. */
export interface DealRange {
  readonly match: Match;
  readonly firstDeal: number;
  readonly deals: number;
  /** The entrants' names, when the games are to be recorded. */
  readonly names?: readonly string[];
}

export interface RangeResult extends Tally {
  readonly records: GameRecord[];
}

function emptyResult({ deals }: { deals: number }): RangeResult {
  return { shares: new Float64Array(deals), scoreSum: 0, records: [] };
}

/** A deal's games come in the order of their lone seats. */
function addGame(result: RangeResult, { match, firstDeal, names }: DealRange, played: MatchGame): void {
  const { table } = played.game;
  const index = played.dealNumber - firstDeal;
  for (let seat = 0; seat < table.players; seat++) {
    if (!played.isAgentSeat(seat)) continue;
    result.shares[index] += table.winShare(seat);
    result.scoreSum += table.score(seat);
  }
  if (played.loneSeat === table.players - 1) result.shares[index] /= table.players * seatsHeld(match);
  if (!names) return;
  const agents = played.entrants.map((entrant) => names[entrant]);
  result.records.push(recordOf(played.game, played.dealNumber, agents));
}

function openGames({ match, firstDeal, deals }: DealRange, agents: Agents): MatchGame[] {
  const { players } = match.rules;
  return Array.from({ length: deals * players }, (_, index) =>
    new MatchGame(match, agents).start(firstDeal + Math.floor(index / players), index % players),
  );
}

function resultOf(range: DealRange, games: readonly MatchGame[]): RangeResult {
  const result = emptyResult(range);
  for (const played of games) addGame(result, range, played);
  return result;
}

/** Plays games until each is over or waits for an asynchronous entrant. A network is asked about many at once. */
function advance(games: readonly MatchGame[]): void {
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
  const played = new MatchGame(match, agents);
  for (let deal = firstDeal; deal < firstDeal + deals; deal++) {
    for (let seat = 0; seat < match.rules.players; seat++) {
      played.start(deal, seat).playOn();
      addGame(result, range, played);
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
async function playUntil(taken: number, games: readonly MatchGame[], { batched }: Entrants): Promise<void> {
  const { agent, opponents } = games[0].match;
  const isBehind = ({ game }: MatchGame): boolean => game.table.takenCount < taken;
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
  const cards = ranges[0].match.rules.played;
  const byMatch = ranges.map((range) => openGames(range, entrants.agents));
  for (const games of byMatch) advance(games);
  for (let taken = 1; taken <= cards; taken++) {
    for (const games of byMatch) await playUntil(taken, games, entrants);
    if (taken < cards) onCard(taken / cards);
  }
  return ranges.map((range, index) => resultOf(range, byMatch[index]));
}
