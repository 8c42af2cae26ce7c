import type { Action } from '../../env/action.js';
import { Game } from '../../env/game.js';
import type { Position } from '../../env/position.js';
import { InputError } from '../../input/errors.js';
import type { GameRecord } from './format.js';
import { readRecords, TruncatedRecordsError } from './reader.js';

/** A move, and the position in which it was made. */
export interface RecordedMove {
  position: Position;
  action: Action;
}

/** Every move of a recorded game, in order, forced takes included. */
export function movesOf(record: GameRecord): RecordedMove[] {
  const game = Game.restore({ ...record.game, moves: '' });
  return Array.from(record.game.moves, (letter) => {
    const move: RecordedMove = { position: game.position(), action: letter === 't' ? 'take' : 'pass' };
    game.play(move.action);
    return move;
  });
}

/** Game `number` of a file, counting from 1, with how many it holds and whether it is cut short after them. */
export async function findRecord(
  path: string,
  number: number,
): Promise<{ record: GameRecord; games: number; warning?: string }> {
  if (number < 1) throw new InputError(`there is no game ${number}: they count from 1`);
  let record: GameRecord | undefined;
  let games = 0;
  try {
    for await (const next of readRecords(path)) if (++games === number) record = next;
  } catch (error) {
    if (record && error instanceof TruncatedRecordsError) return { record, games, warning: error.message };
    throw error;
  }
  if (record) return { record, games };
  throw new InputError(`there is no game ${number}: ${path} holds ${games}`);
}
