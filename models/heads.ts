// The network's outputs. Seats are counted from the mover, in the order of play:
//   0                      the logit of taking
//   1 … seats              each seat's expected reward at the tables it trained on: PPO's critic
//   seats + 1 … 2 × seats  the logits of each seat's win share if every seat played like this network

export const TAKE_LOGIT = 0;
export const FIRST_VALUE = 1;

export function firstShareLogit(seats: number): number {
  return FIRST_VALUE + seats;
}

export function outputCount(seats: number): number {
  return FIRST_VALUE + 2 * seats;
}

export function sigmoid(logit: number): number {
  return 1 / (1 + Math.exp(-logit));
}

/** Writes the softmax of `count` logits, from `from` on, to `out`, from `to` on. */
export function softmax(
  logits: Float32Array,
  from: number,
  count: number,
  out: Float32Array | Float64Array,
  to: number,
): void {
  let highest = logits[from];
  for (let index = 1; index < count; index++) highest = Math.max(highest, logits[from + index]);
  let total = 0;
  for (let index = 0; index < count; index++)
    total += out[to + index] = Math.exp(logits[from + index] - highest);
  for (let index = 0; index < count; index++) out[to + index] /= total;
}
