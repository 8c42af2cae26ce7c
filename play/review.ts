// What is said of a game: its scores, a hint, and the review of a player's choices.
import type { Analysis } from '../agents/advice/analysis.js';
import { YOUR_NAME } from '../agents/advice/reasons.js';
import { hasWinInHand } from '../agents/solver/solver.js';
import { type Position, positionOf, runsOf } from '../env/position.js';
import { readPosition } from '../env/read-position.js';
import { NO_CARD, Table } from '../env/table.js';
import type { GameLog, Move } from './session.js';

/** A smaller cost would not show in whole percentages. */
const NOTABLE_COST = 0.01;
const MAX_LISTED = 3;

/** One seat's score, worked out. */
export interface ScoreLine {
  readonly seat: number;
  readonly name: string;
  /** From 1. Seats that tie share a place. */
  readonly place: number;
  readonly runs: readonly (readonly number[])[];
  readonly points: number;
  readonly chips: number;
  readonly score: number;
}

/** Every seat's score in this game as it stands, the best first. */
export function scoreLines({ table, names }: GameLog): ScoreLine[] {
  const scores = table.gameScores();
  return scores
    .map((score, seat) => ({
      seat,
      name: names[seat],
      place: 1 + scores.filter((other) => other < score).length,
      runs: runsOf(table.hand(seat)),
      points: score + table.chips[seat],
      chips: table.chips[seat],
      score,
    }))
    .toSorted((a, b) => a.score - b.score);
}

/** Who is at the table, as an analysis is told. */
export interface Company {
  /** By seat. */
  readonly names: readonly string[];
  /** The agents after the mover, in the order of play; null for a person. */
  readonly opponents: readonly (string | null)[];
}

/** A hint is addressed to the player in `seat`, and a review calls them by name. */
export function companyOf({ names, agents }: GameLog, seat: number, use: 'hint' | 'review'): Company {
  return {
    names: use === 'hint' ? names.with(seat, YOUR_NAME) : names,
    opponents: [...agents.slice(seat + 1), ...agents.slice(0, seat)],
  };
}

/** An analysis as it concerns the mover: `take` and `pass` are their chances of winning. */
export interface Hint extends Omit<Analysis, 'take' | 'pass'> {
  readonly take: number;
  /** Null with no chips. */
  readonly pass: number | null;
  /** Taking this card and all that follow wins, whatever they are. */
  readonly winInHand: boolean;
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

export function hintOf({ take, pass, ...verdict }: Analysis, position: unknown): Hint {
  const { table } = readPosition(position);
  return {
    ...verdict,
    take: take.winShares[table.player],
    pass: pass && pass.winShares[table.player],
    winInHand: hasWinInHand(table),
  };
}

/** Every real choice that `seat` has made. */
export function choicesOf({ table: end, moves }: GameLog, seat: number): Choice[] {
  const table = new Table(end.rules, moves.at(0)?.seat);
  table.earlier = end.earlier;
  if (end.totals) table.holdTotals(end.totals);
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
  const hint = hintOf(analysis, choice.position);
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
