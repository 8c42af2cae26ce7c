/** A stretch of play in `games` games over `horizon` steps. Step t of game g is row t × games + g. */
export interface Trace {
  readonly games: number;
  readonly horizon: number;
  /** How many numbers a row of `values` and `outcomes` has. They go by seat, whoever moves. */
  readonly width: number;
  /** The estimates before each step, and one more set after the last. */
  readonly values: Float32Array;
  /** 1 where the step ended its game. */
  readonly ended: Uint8Array;
  /** What the game paid, in the rows that ended one. */
  readonly outcomes: Float32Array;
}

/**
 * TD(λ) returns with no discount, for every seat at once, along the order in which the moves were really made.
 * Turns don't alternate, since a taker moves again, so there is no sign to flip: a move's advantage is the mover's
 * own entry of the return, less the same entry of the value.
 */
export function lambdaReturns(trace: Trace, lambda: number, returns: Float32Array): void {
  const { games, horizon, width, values, ended, outcomes } = trace;
  const stride = games * width;
  for (let row = horizon * games - 1; row >= 0; row--) {
    const later = row >= (horizon - 1) * games ? values : returns;
    for (let at = row * width; at < (row + 1) * width; at++) {
      returns[at] = ended[row]
        ? outcomes[at]
        : (1 - lambda) * values[at + stride] + lambda * later[at + stride];
    }
  }
}
