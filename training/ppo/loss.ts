import {
  FIRST_VALUE,
  firstShareLogit,
  outputCount,
  sigmoid,
  softmax,
  TAKE_LOGIT,
} from '../../models/model.js';
import type { Design } from '../state.js';
import type { Schedule } from './schedule.js';

// What the loss needs to know about a sample, beside its observation: one row of numbers.
export const TOOK = 0;
/** The probability that the policy gave the move when it was made. */
export const OLD_PROB = 1;
export const ADVANTAGE = 2;
export const PLAYERS = 3;
/** 1 where the learner held every seat. Only those games train the estimates of win shares. */
export const SELF_PLAY = 4;
/** The probability that the teacher takes, if the run has one. */
export const TEACHER_PROB = 5;
/** From here on, the targets of the value head and then of the win-share head, seat by seat from the mover. */
export const TARGETS = 6;

export function sampleWidth(seats: number): number {
  return TARGETS + 2 * seats;
}

/** A move that had at least this probability teaches the policy little, so `ppo.thinning` leaves most such out. */
export const SURE = 0.9375;

/** Consecutive samples. */
export interface Samples {
  readonly rows: number;
  readonly observations: Float32Array;
  readonly labels: Float32Array;
}

/** Samples with what the network makes of them now, and made of them when they were played. */
export interface Batch extends Omit<Samples, 'observations'> {
  readonly outputs: Float32Array;
  readonly oldOutputs: Float32Array;
}

/** What a loss of the user's own gives for a batch: each term's value by row, and the gradient at the outputs. */
export interface OwnTerms {
  readonly terms: ReadonlyMap<string, Float32Array>;
  readonly gradient: Float32Array;
}

export interface LossSettings {
  readonly seats: number;
  readonly clip: number;
  readonly entropy: number;
  readonly valueWeight: number;
  /** The share of the policy's loss that is imitation of the teacher rather than PPO. */
  readonly distillation: number;
  /** How many sure moves each one among the samples stands for. */
  readonly thinning: number;
}

export function lossSettings({ config, encoder }: Design, { entropy }: Schedule): LossSettings {
  const { clip, valueWeight, thinning } = config.ppo;
  const distillation = config.teacher === undefined ? 0 : config.distillation;
  return { seats: encoder.seats, clip, entropy, valueWeight, distillation, thinning };
}

/** The weight of the cross-entropy of the win shares, beside a weight of 1 for the policy. */
export const SHARE_WEIGHT = 0.5;

/** What is summed over samples along with the gradient, in this order. */
export const STATISTICS = ['policyLoss', 'valueLoss', 'entropy', 'kl', 'clipFraction', 'imitation'] as const;

function weightOf(labels: Float32Array, at: number, thinning: number): number {
  return labels[at + OLD_PROB] >= SURE ? thinning : 1;
}

/**
 * PPO's loss, differentiated by hand down to the network's outputs. `examples/ppo-loss.mjs` states the same loss in tfjs.
 *
 *   loss = (1 − distillation) × (−min(ratio × A, clip(ratio) × A) − entropy × H)
 *          + distillation × cross-entropy from the teacher's move
 *          + valueWeight × ½ Σ (value − return)²
 *          + SHARE_WEIGHT × cross-entropy of the win shares, in self-play
 *
 * A sure move counts `thinning` times, and a term whose name is among the `replaced` is left out.
 * It writes each sample's gradient to `gradient`, and adds the samples' `STATISTICS` to `sums`.
 */
export function lossGradient(
  { rows, labels }: Samples,
  outputs: Float32Array,
  { seats, clip, entropy, valueWeight, distillation, thinning }: LossSettings,
  gradient: Float32Array,
  sums: Float64Array,
  replaced?: OwnTerms['terms'],
): void {
  const kept = (term: string, weight: number): number => (replaced?.has(term) ? 0 : weight);
  const ofPolicy = kept('policy', 1 - distillation);
  const ofEntropy = kept('entropy', (1 - distillation) * entropy);
  const ofImitation = kept('imitation', distillation);
  const ofValue = kept('value', valueWeight);
  let policyLoss = 0;
  let valueLoss = 0;
  let entropies = 0;
  let kl = 0;
  let clipped = 0;
  let imitation = 0;
  gradient.fill(0);
  for (let row = 0; row < rows; row++) {
    const at = row * sampleWidth(seats);
    const out = row * outputCount(seats);
    const took = labels[at + TOOK];
    const advantage = labels[at + ADVANTAGE];
    const players = labels[at + PLAYERS] | 0;
    const weight = weightOf(labels, at, thinning);

    const logit = outputs[out + TAKE_LOGIT];
    const takeChance = sigmoid(logit);
    const ratio = (took ? takeChance : 1 - takeChance) / labels[at + OLD_PROB];
    const bounded = Math.min(Math.max(ratio, 1 - clip), 1 + clip);
    const policySlope =
      ratio * advantage <= bounded * advantage ? -advantage * ratio * (took - takeChance) : 0;
    gradient[out + TAKE_LOGIT] =
      weight *
      (ofPolicy * policySlope +
        ofEntropy * logit * takeChance * (1 - takeChance) +
        ofImitation * (takeChance - labels[at + TEACHER_PROB]));

    const softplus = Math.max(logit, 0) - Math.log(Math.max(takeChance, 1 - takeChance));
    policyLoss -= weight * Math.min(ratio * advantage, bounded * advantage);
    entropies += weight * (softplus - logit * takeChance);
    imitation += weight * (softplus - logit * labels[at + TEACHER_PROB]);
    kl += weight * (ratio - 1 - Math.log(Math.max(ratio, 1e-12)));
    clipped += weight * +(bounded !== ratio);

    for (let turn = 0; turn < players; turn++) {
      const error = outputs[out + FIRST_VALUE + turn] - labels[at + TARGETS + turn];
      gradient[out + FIRST_VALUE + turn] = weight * ofValue * error;
      valueLoss += weight * 0.5 * error * error;
    }

    if (!labels[at + SELF_PLAY]) continue;
    const shares = out + firstShareLogit(seats);
    softmax(outputs, shares, players, gradient, shares);
    for (let turn = 0; turn < players; turn++) {
      gradient[shares + turn] =
        weight * SHARE_WEIGHT * (gradient[shares + turn] - labels[at + TARGETS + seats + turn]);
    }
  }
  [policyLoss, valueLoss, entropies, kl, clipped, imitation].forEach((sum, index) => (sums[index] += sum));
}

/** Adds the user's terms to `gradient` and to `sums`. The samples are the rows of their batch from `first` on. */
export function addOwnTerms(
  { rows, labels }: Samples,
  own: OwnTerms,
  first: number,
  { seats, thinning }: LossSettings,
  gradient: Float32Array,
  sums: Map<string, number>,
): void {
  const [width, outputs] = [sampleWidth(seats), outputCount(seats)];
  for (let row = 0; row < rows; row++) {
    const weight = weightOf(labels, row * width, thinning);
    for (let at = row * outputs; at < (row + 1) * outputs; at++)
      gradient[at] += weight * own.gradient[first * outputs + at];
  }
  for (const [name, values] of own.terms) {
    let sum = sums.get(name) ?? 0;
    for (let row = 0; row < rows; row++) sum += weightOf(labels, row * width, thinning) * values[first + row];
    sums.set(name, sum);
  }
}
