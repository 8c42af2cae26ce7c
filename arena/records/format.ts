import * as z from 'zod';
import type { Action } from '../../env/action.js';
import { Game, type GameState, gameStateSchema } from '../../env/game.js';
import type { Position } from '../../env/position.js';

export const RECORD_FORMAT = 'nothanks-games';
export const RECORD_VERSION = 1;

/** A finished game, as a record file holds it. */
export interface GameRecord {
  /** The deal's number, from 0. Under one seed, a number always gives the same deck. */
  deal: number;
  /** By seat: who played. */
  agents: string[];
  /** By seat: the final score. */
  scores: number[];
  /** The deck and the moves, for `Game.restore`. */
  game: GameState;
}

/** The first value in a file. */
export const headerSchema = z.object({ format: z.literal(RECORD_FORMAT), formatVersion: z.int().min(1) });

export const recordSchema = z.object({
  deal: z.int().min(0),
  agents: z.array(z.string()),
  scores: z.array(z.int()),
  game: gameStateSchema,
}) satisfies z.ZodType<GameRecord>;

/** The last value in a file. Without it, a file cut between two games would look complete. */
export const footerSchema = z.object({ games: z.int().min(0) });

export function recordOf(game: Game, deal: number, agents: string[]): GameRecord {
  return { deal, agents, scores: game.scores(), game: game.save() };
}

/** A move, and the position in which it was made. */
export interface RecordedMove {
  position: Position;
  action: Action;
}

/** Every move of a recorded game, in order, forced takes included. */
export function movesOf(record: GameRecord): RecordedMove[] {
  const game = Game.restore({ ...record.game, moves: '' });
  const moves: RecordedMove[] = [];
  game.playMoves(record.game.moves, (action) => moves.push({ position: game.position(), action }));
  return moves;
}
