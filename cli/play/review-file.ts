import { createReadStream, statSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { type Analysis, analyze, knownOpponent } from '../../agents/advice/analysis.js';
import { YOUR_NAME } from '../../agents/advice/reasons.js';
import { loadAgent as loadBuiltIn } from '../../agents/load.js';
import { gameOf, type GameRecord, RECORD_FORMAT } from '../../arena/records/format.js';
import { findRecord } from '../../arena/records/reader.js';
import type { Agent } from '../../env/agent.js';
import { type Position, positionOf } from '../../env/position.js';
import { NO_CARD } from '../../env/table.js';
import { counted } from '../../input/count.js';
import { InputError, isInputError } from '../../input/errors.js';
import { readText } from '../../io/documents.js';
import { loadCoach } from '../../play/local-session.js';
import { readGame, seatOf } from '../../play/notation.js';
import {
  choicesOf,
  companyOf,
  costliest,
  hintOf,
  type ReviewedMove,
  reviewMove,
  scoreLines,
} from '../../play/review.js';
import { type GameLog, isSeries, ledgerOf, type Move, moveAt, numberNames } from '../../play/session.js';
import { describeHint, describeOffer } from '../../play/wording.js';
import { printJson, say } from '../print.js';
import { printReview, printScores, printStakes } from './screen.js';

export interface ReviewOptions {
  readonly player?: string;
  readonly game?: number;
  readonly coach?: string;
  readonly json?: boolean;
}

/** A record file opens with a MessagePack map that names its format. */
async function isRecordFile(path: string): Promise<boolean> {
  if (path === '-' || !statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  const start = await buffer(createReadStream(path, { end: 63 })).catch(() => Buffer.alloc(0));
  return start[0] >= 0x80 && start.includes(RECORD_FORMAT);
}

function logOf(record: GameRecord, earlier: readonly GameLog[]): GameLog {
  const { agents, series } = record;
  const game = gameOf(record, '');
  const moves: Move[] = [];
  game.playMoves(record.game.moves, (action) => moves.push(moveAt(game.table, action)));
  return {
    table: game.table,
    names: numberNames(agents),
    agents,
    moves,
    earlier,
    series: series?.totals ? series.games : undefined,
  };
}

async function readLog(path: string, number?: number): Promise<GameLog> {
  if (!(await isRecordFile(path))) {
    const last = readGame(await readText(path));
    const games = [...last.earlier, last];
    const game = games.find((_, index) => index + 1 === (number ?? games.length));
    if (game) return game;
    throw new InputError(`there is no game ${number}: the file holds ${counted(games.length, 'game')}`);
  }
  const record = await findRecord(path, number ?? 1);
  // A series' games follow one another in the file.
  const first = (number ?? 1) - (record.series?.game ?? 0);
  const earlier: GameLog[] = [];
  for (let at = first; at < (number ?? 1); at++)
    earlier.push(logOf(await findRecord(path, at), [...earlier]));
  return logOf(record, earlier);
}

/** The agent of this package that a game names, if there is one. A name never loads a file or runs a command. */
async function agentCalled(name: string): Promise<Agent | undefined> {
  try {
    return await loadBuiltIn(name);
  } catch (error) {
    if (isInputError(error)) return undefined;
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
  const agents = new Map<string | null, Agent | undefined>();
  for (const name of new Set(log.agents)) if (name !== null) agents.set(name, await agentCalled(name));
  const analysisOf = (position: Position, use: 'hint' | 'review'): Analysis => {
    const company = companyOf(log, position.player, use);
    const opponents = company.opponents.map((name) => knownOpponent(agents.get(name), table.rules));
    return analyze(position, { ...company, agent: coach, opponents });
  };
  const reviewOf = (seat: number): ReviewedMove[] =>
    choicesOf(log, seat).map((choice) => reviewMove(choice, analysisOf(choice.position, 'review')));
  const present = positionOf(table);
  const hint = table.card === NO_CARD ? undefined : hintOf(analysisOf(present, 'hint'), present);

  if (options.json) {
    const reviews = seats.map((seat) => {
      const moves = reviewOf(seat);
      return { seat, name: names[seat], moves, costliest: costliest(moves) };
    });
    const { scores, totals } = ledgerOf([...log.earlier, log]);
    const series = isSeries(log) ? { games: log.series, scores, totals } : undefined;
    return printJson({ over: table.over, scores: scoreLines(log), series, hint, reviews });
  }
  printStakes(log);
  printScores(log);
  if (hint) say('', `${names[table.player]} to play the ${describeOffer(table)}. ${describeHint(hint)}`);
  for (const seat of seats) printReview(log, seat, reviewOf(seat));
}

export async function reviewFile(path: string, options: ReviewOptions): Promise<void> {
  const log = await readLog(path, options.game);
  const coach = await loadCoach(options.coach, log.table.rules);
  await printAll(log, coach, options).finally(() => coach.close?.());
}
