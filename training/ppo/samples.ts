// What the loss needs to know about a sample, beside its observation: one row of numbers.
export const TOOK = 0;
/** The probability that the policy gave the move when it was made. */
export const OLD_CHANCE = 1;
export const ADVANTAGE = 2;
export const PLAYERS = 3;
/** 1 where the learner held every seat. Only those games train the estimates of win shares. */
export const SELF_PLAY = 4;
/** From here on, the targets of the value head and then of the win-share head, seat by seat from the mover. */
export const TARGETS = 5;

export function sampleWidth(seats: number): number {
  return TARGETS + 2 * seats;
}

/** Consecutive samples. */
export interface Samples {
  readonly rows: number;
  readonly observations: Float32Array;
  readonly facts: Float32Array;
}
