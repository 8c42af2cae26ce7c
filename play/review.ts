import type { Analysis } from '../agents/advice/analysis.js';
import type { Action } from '../env/action.js';
import type { Position } from '../env/position.js';
import { type Move, Session, YOU } from './session.js';

/** A gap between two estimates that is smaller than this says nothing. */
const NOTABLE_COST = 0.01;
const MAX_LISTED = 3;

/** The recommended move, and the person's chance of winning after each move. */
export interface Hint {
  readonly action: Action;
  readonly exact: boolean;
  readonly take: number;
  /** Null with no chips. */
  readonly pass: number | null;
}

/** One of the person's moves, judged. */
export interface ReviewedMove extends Move {
  /** Counts the person's moves, from 1. */
  readonly number: number;
  /** The chance of winning after the move. */
  readonly chance: number;
  /** How much higher the chance was after the recommended move, if that was the other one. */
  readonly cost: number;
}

export function hintOf({ action, exact, take, pass }: Analysis): Hint {
  return { action, exact, take: take.winShares[YOU], pass: pass && pass.winShares[YOU] };
}

/** Judges the person's moves one by one, after the first `skip` of them. */
export async function* reviewMoves(
  match: Session,
  analyze: (position: Position) => Analysis | Promise<Analysis>,
  skip = 0,
): AsyncGenerator<ReviewedMove> {
  const replay = new Session(match.setup);
  let number = 0;
  for (const move of match.moves) {
    if (move.seat === YOU && ++number > skip) {
      const hint = hintOf(await analyze(replay.game.position()));
      const chance = hint[move.action] ?? hint.take;
      yield { ...move, number, chance, cost: Math.max(0, (hint[hint.action] ?? hint.take) - chance) };
    }
    replay.play(move.action);
  }
}

/** The few moves that cost most, the worst first. */
export function costliest(review: readonly ReviewedMove[]): ReviewedMove[] {
  return review
    .filter(({ cost }) => cost >= NOTABLE_COST)
    .toSorted((a, b) => b.cost - a.cost)
    .slice(0, MAX_LISTED);
}
