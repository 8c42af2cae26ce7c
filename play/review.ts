import type { Analysis } from '../agents/advice/analysis.js';
import { hasWinInHand } from '../agents/solver/solver.js';
import { type Position, positionOf } from '../env/position.js';
import { NO_CARD, Table } from '../env/table.js';
import type { GameLog, Move } from './session.js';

/** A smaller cost would not show in whole percentages. */
const NOTABLE_COST = 0.01;
const MAX_LISTED = 3;

/** An analysis as it concerns the mover: `take` and `pass` are their chances of winning. */
export interface Hint extends Pick<Analysis, 'action' | 'reason' | 'close' | 'margin' | 'exact'> {
  readonly take: number;
  /** Null with no chips. */
  readonly pass: number | null;
}

/** A move that was a real choice, and where it was made. */
export interface Choice extends Move {
  /** Counts the cards of the game, from 1. */
  readonly turn: number;
  readonly position: Position;
  /** It passed up a certain win, in a game that the player then did not win alone. */
  readonly threwWin: boolean;
}

/** A choice, judged. */
export interface ReviewedMove extends Choice {
  readonly hint: Hint;
  /** The chance of winning after the move. */
  readonly chance: number;
  /** How much higher the hinted move's chance was, unless that was too close to call. */
  readonly cost: number;
}

export function hintOf({ action, reason, close, margin, exact, take, pass }: Analysis, seat: number): Hint {
  return {
    action,
    reason,
    close,
    margin,
    exact,
    take: take.winShares[seat],
    pass: pass && pass.winShares[seat],
  };
}

/** Every real choice that `seat` has made. */
export function choicesOf({ table: end, moves }: GameLog, seat: number): Choice[] {
  const table = new Table(end.rules, moves.at(0)?.seat);
  const missedWin = end.over && end.winShare(seat) < 1;
  return moves.flatMap((move) => {
    if (table.card === NO_CARD) table.flip(move.card);
    const passes = move.action === 'pass';
    const choice = move.seat === seat &&
      !move.forced && {
        ...move,
        turn: table.takenCount + 1,
        position: positionOf(table),
        threwWin: passes && missedWin && hasWinInHand(table),
      };
    if (passes) table.pass();
    else table.take();
    return choice || [];
  });
}

/** Judges a choice by the analysis of its position, which is what a hint there would have shown. */
export function reviewMove(choice: Choice, analysis: Analysis): ReviewedMove {
  const hint = hintOf(analysis, choice.seat);
  const chance = hint[choice.action] ?? hint.take;
  const cost = hint.close ? 0 : Math.max(0, (hint[hint.action] ?? hint.take) - chance);
  return { ...choice, hint, chance, cost };
}

/** The few moves that cost most, the worst first, and only the worst on any one card. */
export function costliest(review: readonly ReviewedMove[]): ReviewedMove[] {
  return review
    .filter(({ cost, threwWin }) => threwWin || cost >= NOTABLE_COST)
    .toSorted((a, b) => +b.threwWin - +a.threwWin || b.cost - a.cost)
    .filter((move, index, all) => all.findIndex(({ card }) => card === move.card) === index)
    .slice(0, MAX_LISTED);
}
