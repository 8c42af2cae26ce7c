import { type Match, seatsHeld } from './match.js';
import type { Tally } from './scheduler.js';
import { boundedInterval, type Interval } from './statistics.js';

/** How an agent did in a match, for each seat that it held. */
export interface Standing {
  games: number;
  /** From 0 to 1. A tie shares the win. */
  winShare: number;
  /** The 95% interval of `winShare`, taken over deals. */
  interval: Interval;
  /** Lower is better. */
  meanScore: number;
}

export function standingOf(match: Match, { shares, scoreSum }: Tally): Standing {
  const games = shares.length * match.rules.players;
  const { mean, interval } = boundedInterval(shares, 0, 1 / seatsHeld(match));
  return { games, winShare: mean, interval, meanScore: scoreSum / (games * seatsHeld(match)) };
}
