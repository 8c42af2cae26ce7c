import { type Agent, AgentError, type AsyncAgent, PolicyAgent, readAnswer } from '../env/agent.js';
import type { Position } from '../env/position.js';
import { answerWaiting } from '../env/series.js';
import { isInputError, messageOf, quote } from '../input/errors.js';
import {
  addSums,
  emptyTally,
  type Match,
  MatchSeries,
  type Recording,
  seatsHeld,
  type Tally,
} from './match.js';
import { type Clock, Stopwatch } from './progress.js';
import type { GameRecord } from './records/format.js';

/** By entrant. Absent for those that are asynchronous. */
type Agents = readonly (Agent | undefined)[];

/** Consecutive deals of a match, each to be played from every seat: the unit of work. */
export interface DealRange {
  readonly match: Match;
  readonly firstDeal: number;
  readonly deals: number;
  readonly recording?: Recording;
  /** Whether to time the agent. */
  readonly timed?: boolean;
}

export interface RangeResult extends Tally {
  readonly records: GameRecord[];
  /** Of the agent, if it was timed and is not asynchronous. */
  readonly clock?: Clock;
}

function emptyResult({ match, deals }: DealRange, stopwatch?: Stopwatch): RangeResult {
  return { ...emptyTally(match, deals), records: [], clock: stopwatch?.clock };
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

/** All the series of a range, dealt at once. */
export class OpenRange {
  readonly series: MatchSeries[];
  private readonly stopwatch?: Stopwatch;

  constructor(
    readonly range: DealRange,
    agents: Agents,
  ) {
    const { match, firstDeal, deals, recording, timed } = range;
    const { players } = match.rules;
    if (timed) this.stopwatch = new Stopwatch();
    this.series = Array.from({ length: deals * players }, (_, index) => {
      const played = new MatchSeries(match, agents, recording, this.stopwatch);
      return played.start(firstDeal + Math.floor(index / players), index % players);
    });
  }

  result(): RangeResult {
    const result = emptyResult(this.range, this.stopwatch);
    for (const played of this.series) addSeries(result, this.range, played);
    return result;
  }
}

/** Plays games until each is over or waits for an asynchronous entrant. A network is asked about many at once. */
export function advance(games: readonly MatchSeries[]): void {
  const playOn = (index: number): boolean => games[index].playOn(true);
  answerWaiting(games, [...games.keys()].filter(playOn), playOn);
}

/** Plays a range in which every entrant is among `agents`. */
export function playDeals(range: DealRange, agents: Agents): RangeResult {
  const { match, firstDeal, deals } = range;
  const seated = [match.agent, ...match.opponents].map((place) => agents[place]);
  if (seated.some((agent) => agent instanceof PolicyAgent && agent.policy.batched)) {
    const open = new OpenRange(range, agents);
    advance(open.series);
    return open.result();
  }
  // Bots are so quick that making a table for each game would take much of the time.
  const stopwatch = range.timed ? new Stopwatch() : undefined;
  const result = emptyResult(range, stopwatch);
  const played = new MatchSeries(match, agents, range.recording, stopwatch);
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
