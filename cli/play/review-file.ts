import { createReadStream, statSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { type Analysis, analyze } from '../../agents/advice/analysis.js';
import { loadAgent as loadBuiltIn } from '../../agents/load.js';
import { RECORD_FORMAT } from '../../arena/records/format.js';
import { findRecord } from '../../arena/records/reader.js';
import { type Agent, policyOf } from '../../env/agent.js';
import { Game } from '../../env/game.js';
import { type Position, positionOf } from '../../env/position.js';
import type { Rules } from '../../env/rules.js';
import { NO_CARD } from '../../env/table.js';
import { InputError, isInputError } from '../../input/errors.js';
import { readText } from '../../io/documents.js';
import { loadCoach } from '../../play/local-session.js';
import { readGame, seatOf } from '../../play/notation.js';
import { choicesOf, costliest, hintOf, type ReviewedMove, reviewMove } from '../../play/review.js';
import { scoreLines } from '../../play/scores.js';
import { type GameLog, moveAt, numberNames, YOUR_NAME } from '../../play/session.js';
import { describeHint, describeOffer } from '../../play/wording.js';
import { plain, printJson } from '../print.js';
import { printReview, printScores } from './screen.js';

export interface ReviewOptions {
  readonly player?: string;
  readonly game: number;
  readonly coach?: string;
  readonly json?: boolean;
}

/** A record file opens with a MessagePack map that names its format. */
async function isRecordFile(path: string): Promise<boolean> {
  if (path === '-' || !statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  const start = await buffer(createReadStream(path, { end: 63 })).catch(() => Buffer.alloc(0));
  return start[0] >= 0x80 && start.includes(RECORD_FORMAT);
}

async function readLog(path: string, number: number): Promise<GameLog> {
  if (!(await isRecordFile(path))) {
    const text = await readText(path);
    if (number !== 1) throw new InputError(`there is no game ${number}: a typed file holds one`);
    return readGame(text);
  }
  const record = await findRecord(path, number);
  const game = Game.restore({ ...record.game, moves: '' });
  const moves: ReturnType<typeof moveAt>[] = [];
  game.playMoves(record.game.moves, (action) => moves.push(moveAt(game.table, action)));
  return { table: game.table, names: numberNames(record.agents), moves };
}

/** The agent of this package that a player is named after, as in "easy 2". A name never loads a file or runs a command. */
async function agentNamed(player: string, rules: Rules): Promise<Agent | null> {
  const name = player.replace(/ \d$/, '');
  try {
    const agent = await loadBuiltIn(name);
    policyOf(agent).checkRules?.(rules);
    return agent;
  } catch (error) {
    if (isInputError(error)) return null;
    throw error;
  }
}

function seatsToReview({ names }: GameLog, player: string | undefined): number[] {
  if (player === undefined) return names.includes(YOUR_NAME) ? [names.indexOf(YOUR_NAME)] : [...names.keys()];
  const isSeat = !names.includes(player) && /^\d$/.test(player) && Number(player) < names.length;
  return [isSeat ? Number(player) : seatOf(player, names)];
}

/** Prints a game's scores and reviews, and a hint if it stops at a face-up card. */
async function printAll(log: GameLog, coach: Agent, options: ReviewOptions): Promise<void> {
  const { table, names } = log;
  const seats = seatsToReview(log, options.player);
  const agents = await Promise.all(names.map((name) => agentNamed(name, table.rules)));
  const analysisOf = (position: Position): Analysis => {
    const opponents = [...agents.slice(position.player + 1), ...agents.slice(0, position.player)];
    return analyze(position, { agent: coach, opponents });
  };
  const reviewOf = (seat: number): ReviewedMove[] =>
    choicesOf(log, seat).map((choice) => reviewMove(choice, analysisOf(choice.position)));
  const hint = table.card === NO_CARD ? undefined : hintOf(analysisOf(positionOf(table)), table.player);

  if (options.json) {
    const reviews = seats.map((seat) => {
      const moves = reviewOf(seat);
      return { seat, name: names[seat], moves, costliest: costliest(moves) };
    });
    return printJson({ over: table.over, scores: scoreLines(log), hint, reviews });
  }
  printScores(log);
  if (hint)
    console.log(`\n${plain(names[table.player])} to play the ${describeOffer(table)}. ${describeHint(hint)}`);
  for (const seat of seats) printReview(log, seat, reviewOf(seat));
}

export async function reviewFile(path: string, options: ReviewOptions): Promise<void> {
  const log = await readLog(path, options.game);
  const coach = await loadCoach(options.coach, log.table.rules);
  await printAll(log, coach, options).finally(() => coach.close?.());
}
