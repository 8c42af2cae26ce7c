import { type Agent, AgentError, type AsyncAgent, readAnswer } from '../env/agent.js';
import { isInputError, messageOf, quote } from '../input/errors.js';
import type { Entrants } from './entrants.js';
import { type Match, MatchGame, seatsHeld, type Tally } from './match.js';
import { type GameRecord, recordOf } from './records/format.js';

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

export function emptyResult({ deals }: { deals: number }): RangeResult {
  return { shares: new Float64Array(deals), scoreSum: 0, records: [] };
}

/** A deal's games come in the order of their lone seats. */
function addGame(result: RangeResult, { match, firstDeal, names }: DealRange, played: MatchGame): void {
  const { table } = played.game;
  const index = played.deal - firstDeal;
  for (let seat = 0; seat < table.players; seat++) {
    if (!played.isAgentSeat(seat)) continue;
    result.shares[index] += table.winShare(seat);
    result.scoreSum += table.score(seat);
  }
  if (played.loneSeat === table.players - 1) result.shares[index] /= table.players * seatsHeld(match);
  if (!names) return;
  const agents = played.entrants.map((entrant) => names[entrant]);
  result.records.push(recordOf(played.game, played.deal, agents));
}

/** Plays one game after another. Every entrant in the match is among `agents`. */
export function playDeals(range: DealRange, agents: readonly (Agent | undefined)[]): RangeResult {
  const { match, firstDeal, deals } = range;
  const result = emptyResult(range);
  const played = new MatchGame(match, agents);
  for (let deal = firstDeal; deal < firstDeal + deals; deal++) {
    for (let seat = 0; seat < match.rules.players; seat++) {
      played.start(deal, seat).advance();
      addGame(result, range, played);
    }
  }
  return result;
}

async function askAndMove(agent: AsyncAgent, games: readonly MatchGame[]): Promise<void> {
  const positions = games.map((played) => played.position());
  const seeds = games.map((played) => played.nextBotSeed());
  let answers: unknown;
  try {
    answers = await agent.actBatch(positions, seeds);
  } catch (cause) {
    if (cause instanceof AgentError || isInputError(cause)) throw cause;
    const problem = `threw on a batch of ${games.length}: ${messageOf(cause)}`;
    throw new AgentError(agent.name, problem, positions[0], { cause });
  }
  if (!Array.isArray(answers) || answers.length !== games.length) {
    const problem = `answered ${quote(answers)}, expected a list of ${games.length} actions`;
    throw new AgentError(agent.name, problem, positions[0]);
  }
  games.forEach((played, index) => {
    played.game.move(readAnswer(agent.name, answers[index], positions[index]));
    played.advance();
  });
}

/** Plays the games of one match until `taken` cards have been taken in all of them. */
async function playUntil(
  taken: number,
  games: readonly MatchGame[],
  batched: ReadonlyMap<number, AsyncAgent>,
): Promise<void> {
  const { agent, opponents } = games[0].match;
  const isBehind = ({ game }: MatchGame): boolean => game.table.takenCount < taken;
  for (let behind = games.filter(isBehind); behind.length > 0; behind = behind.filter(isBehind)) {
    for (const place of new Set([agent, ...opponents])) {
      const mover = batched.get(place);
      const waiting = behind.filter(
        (played) => isBehind(played) && played.entrants[played.game.player] === place,
      );
      if (mover && waiting.length > 0) await askAndMove(mover, waiting);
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
  { agents, batched }: Entrants,
  onCard: (part: number) => void,
): Promise<RangeResult[]> {
  const { players, played: cards } = ranges[0].match.rules;
  const byMatch = ranges.map(({ match, firstDeal, deals }) =>
    Array.from({ length: deals * players }, (_, index) =>
      new MatchGame(match, agents).start(firstDeal + Math.floor(index / players), index % players),
    ),
  );
  for (const played of byMatch.flat()) played.advance();
  for (let taken = 1; taken <= cards; taken++) {
    for (const games of byMatch) await playUntil(taken, games, batched);
    if (taken < cards) onCard(taken / cards);
  }
  return ranges.map((range, index) => {
    const result = emptyResult(range);
    for (const played of byMatch[index]) addGame(result, range, played);
    return result;
  });
}
