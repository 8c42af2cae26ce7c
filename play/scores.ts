import { runsOf } from '../env/position.js';
import type { GameLog } from './session.js';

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

/** Every seat's score as it stands, the best first. */
export function scoreLines({ table, names }: GameLog): ScoreLine[] {
  const scores = names.map((_, seat) => table.score(seat));
  return scores
    .map((score, seat) => ({
      seat,
      name: names[seat],
      place: 1 + scores.filter((other) => other < score).length,
      runs: runsOf(table.hand(seat)),
      points: table.points[seat],
      chips: table.chips[seat],
      score,
    }))
    .toSorted((a, b) => a.score - b.score);
}
