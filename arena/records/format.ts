import * as z from 'zod';
import type { Action } from '../../env/action.js';
import { Game, type GameState, gameStateSchema } from '../../env/game.js';
import { type Position, seriesSchema } from '../../env/position.js';

export const RECORD_FORMAT = 'nothanks-games';
/** Version 2 adds `series`. A file of single games needs no more than version 1, and says so. */
export const RECORD_VERSION = 2;

/** Where a game stands in its series, whose games follow one another in a file. */
export interface PlaceInSeries {
  /** Tells the series from the others in the file. */
  number: number;
  /** Which game of the series this is, from 0. */
  game: number;
  games: number;
  /** Whether the series was played for the total. */
  totals: boolean;
}

/** A finished game, from a record file. */
export interface GameRecord {
  /** The deal's number, from 0. Under one seed, a number always gives the same decks. */
  deal: number;
  /** By seat: who played. */
  agents: string[];
  /** By seat: the final score. */
  scores: number[];
  /** The deck and the moves, for `Game.restore`. */
  game: GameState;
  series?: PlaceInSeries;
  /** As in the game's positions. `readRecords` works it out from the games before. */
  earlier?: Position['earlier'];
  /** Likewise. */
  totals?: Position['totals'];
}

/** The first value in a file. */
export const headerSchema = z.object({ format: z.literal(RECORD_FORMAT), formatVersion: z.int().min(1) });

export const recordSchema = z.object({
  deal: z.int().min(0),
  agents: z.array(z.string()),
  scores: z.array(z.int()),
  game: gameStateSchema,
  series: z
    .object({ number: z.int().min(0), game: z.int().min(0), games: seriesSchema, totals: z.boolean() })
    .optional(),
}) satisfies z.ZodType<GameRecord>;

/** The last value in a file. Without it, a file cut between two games would look complete. */
export const footerSchema = z.object({ games: z.int().min(0) });

export function recordOf(game: Game, deal: number, agents: string[]): GameRecord {
  return { deal, agents, scores: game.scores(), game: game.save() };
}

/** A recorded game after `moves`, at a table that knows of its series. */
export function gameOf({ game: state, earlier, totals }: GameRecord, moves = state.moves): Game {
  const game = Game.restore({ ...state, moves });
  if (earlier) game.table.earlier = earlier;
  if (totals) game.table.holdTotals(totals);
  return game;
}

/** A move, and the position in which it was made. */
export interface RecordedMove {
  position: Position;
  action: Action;
}

/** Every move of a recorded game, in order, forced takes included. */
export function movesOf(record: GameRecord): RecordedMove[] {
  const game = gameOf(record, '');
  const moves: RecordedMove[] = [];
  game.playMoves(record.game.moves, (action) => moves.push({ position: game.position(), action }));
  return moves;
}
