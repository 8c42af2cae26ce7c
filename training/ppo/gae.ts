/** A stretch of play in `games` games over `horizon` steps. Step t of game g is row t × games + g. */
export interface Trace {
  readonly games: number;
  readonly horizon: number;
  /** How many numbers a row of `values` and `rewards` has. They go by seat, whoever moves. */
  readonly width: number;
  /** The estimates before each step, and one more set after the last. */
  readonly values: Float32Array;
  /** 1 where the step ended its game. */
  readonly ended: Uint8Array;
  /** What each step paid. */
  readonly rewards: Float32Array;
}

/**
 * Generalised advantage estimation (GAE), as TD(λ) returns with no discount,
 * for every seat at once, along the order in which the moves were really made.
 * Turns don't alternate, since a taker moves again, so there is no sign to flip: a move's advantage is the mover's
 * own entry of the return, less the same entry of the value.
 */
export function lambdaReturns(trace: Trace, lambda: number, returns: Float32Array): void {
  const { games, horizon, width, values, ended, rewards } = trace;
  const stride = games * width;
  for (let row = horizon * games - 1; row >= 0; row--) {
    const later = row >= (horizon - 1) * games ? values : returns;
    for (let at = row * width; at < (row + 1) * width; at++) {
      const future = ended[row] ? 0 : (1 - lambda) * values[at + stride] + lambda * later[at + stride];
      returns[at] = rewards[at] + future;
    }
  }
}

import { ADVANTAGE, PLAYERS, sampleWidth, TARGETS } from './loss.js';

/** The variances of the mover's returns and of what the critic missed of them. */
export interface Variances {
  readonly returnVariance: number;
  readonly errorVariance: number;
}

/** Writes the returns to `labels` from each mover's point of view, and the advantages, standardised over the trace. */
export function writeTargets(
  { width, values }: Trace,
  returns: Float32Array,
  movers: Uint8Array,
  labels: Float32Array,
): Variances {
  const seats = width / 2;
  const stride = sampleWidth(seats);
  const rows = movers.length;
  let errors = 0;
  let squaredErrors = 0;
  let gains = 0;
  let squaredGains = 0;
  for (let row = 0, at = 0; row < rows; row++, at += stride) {
    const players = labels[at + PLAYERS] | 0;
    for (let turn = 0; turn < seats; turn++) {
      const seat = movers[row] + turn;
      const from = row * width + (seat < players ? seat : seat - players);
      labels[at + TARGETS + turn] = turn < players ? returns[from] : 0;
      labels[at + TARGETS + seats + turn] = turn < players ? returns[from + seats] : 0;
    }
    const gain = labels[at + TARGETS];
    const error = (labels[at + ADVANTAGE] = gain - values[row * width + movers[row]]);
    errors += error;
    squaredErrors += error * error;
    gains += gain;
    squaredGains += gain * gain;
  }
  const mean = errors / rows;
  const errorVariance = Math.max(0, squaredErrors / rows - mean * mean);
  const scale = 1 / (Math.sqrt(errorVariance) + 1e-8);
  for (let at = ADVANTAGE; at < labels.length; at += stride) labels[at] = (labels[at] - mean) * scale;
  return { errorVariance, returnVariance: squaredGains / rows - (gains / rows) * (gains / rows) };
}
