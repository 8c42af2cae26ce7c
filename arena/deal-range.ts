import { AgentError, type AsyncAgent, type Policy, readAnswer } from '../env/agent.js';
import { isInputError, messageOf, quote } from '../input/errors.js';
import { type Match, MatchGame, seatsHeld } from './match.js';
import { type GameRecord, recordOf } from './records/format.js';

/** Consecutive deals of a match, each to be played from every seat: the unit of work. */
export interface DealRange {
  readonly match: Match;
  readonly firstDeal: number;
  readonly deals: number;
  /** The entrants' names, when the games are to be recorded. */
  readonly names?: readonly string[];
}

/** What the agent got from a range. */
export interface RangeResult {
  /** By deal: its win share for each seat that it held. */
  readonly shares: Float64Array;
  /** The sum of its scores. They are whole numbers, so the order of adding cannot change it. */
  scoreSum: number;
  readonly records: GameRecord[];
}

function emptyResult({ deals }: DealRange): RangeResult {
  return { shares: new Float64Array(deals), scoreSum: 0, records: [] };
}

/** A deal's games come in the order of their lone seats. */
function addGame(outcome: RangeResult, { match, firstDeal, names }: DealRange, played: MatchGame): void {
  const { table } = played.game;
  const index = played.deal - firstDeal;
  for (let seat = 0; seat < table.players; seat++) {
    if (!played.isAgentSeat(seat)) continue;
    outcome.shares[index] += table.winShare(seat);
    outcome.scoreSum += table.score(seat);
  }
  if (played.loneSeat === table.players - 1) outcome.shares[index] /= table.players * seatsHeld(match);
  if (!names) return;
  const agents = played.entrants.map((entrant) => names[entrant]);
  outcome.records.push(recordOf(played.game, played.deal, agents));
}

/** Plays one game after another. Every entrant in the match has a policy. */
export function playDeals(range: DealRange, policies: readonly (Policy | undefined)[]): RangeResult {
  const { match, firstDeal, deals } = range;
  const outcome = emptyResult(range);
  const played = new MatchGame(match);
  for (let deal = firstDeal; deal < firstDeal + deals; deal++) {
    for (let seat = 0; seat < match.rules.players; seat++) {
      played.start(deal, seat).advance(policies);
      addGame(outcome, range, played);
    }
  }
  return outcome;
}

async function askAndMove(agent: AsyncAgent, games: readonly MatchGame[]): Promise<void> {
  if (games.length === 0) return;
  const positions = games.map(({ game }) => game.position());
  let answers: unknown;
  try {
    answers = await agent.actBatch(positions);
  } catch (cause) {
    if (cause instanceof AgentError || isInputError(cause)) throw cause;
    throw new AgentError(
      agent.name,
      `threw on a batch of ${games.length}: ${messageOf(cause)}`,
      positions[0],
      { cause },
    );
  }
  if (!Array.isArray(answers) || answers.length !== games.length) {
    const problem = `answered ${quote(answers)}, expected a list of ${games.length} actions`;
    throw new AgentError(agent.name, problem, positions[0]);
  }
  games.forEach(({ game }, index) => game.move(readAnswer(agent.name, answers[index], positions[index])));
}

/** Plays all the games side by side, so that an asynchronous entrant gets its positions in batches. */
export async function playDealsInBatches(
  range: DealRange,
  policies: readonly (Policy | undefined)[],
  batched: ReadonlyMap<number, AsyncAgent>,
): Promise<RangeResult> {
  const { match, firstDeal, deals } = range;
  const { players } = match.rules;
  const games = Array.from({ length: deals * players }, (_, index) =>
    new MatchGame(match).start(firstDeal + Math.floor(index / players), index % players),
  );
  for (let live = games; live.length > 0;) {
    for (const played of live) played.advance(policies);
    const waiting = (live = live.filter(({ game }) => !game.over));
    const movers = waiting.map(({ game, entrants }) => entrants[game.player]);
    for (const [entrant, agent] of batched) {
      await askAndMove(
        agent,
        waiting.filter((_, index) => movers[index] === entrant),
      );
    }
  }
  const outcome = emptyResult(range);
  for (const played of games) addGame(outcome, range, played);
  return outcome;
}
