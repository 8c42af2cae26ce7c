import type { TrainConfig } from '../config.js';

/** The settings that change over a run. */
export interface Schedule {
  readonly learningRate: number;
  readonly entropy: number;
  /** The share of the reward that is score margin rather than win share. */
  readonly shaping: number;
}

/** Where a run stood when it was last given a new total of steps. */
export interface Extension extends Schedule {
  readonly steps: number;
}

function between(from: number, to: number, part: number): number {
  return from + (to - from) * Math.min(1, part);
}

/**
 * Each setting falls in a straight line. After an extension it leaves from where it stood, and meets the new line
 * half-way through the steps that are left, since a leap in the rate would undo what the run has learned.
 */
export function scheduleAt(run: { config: TrainConfig; steps: number; extension?: Extension }): Schedule {
  const { config, steps, extension } = run;
  const progress = steps / config.steps;
  const learningRate = between(config.ppo.learningRate, config.ppo.finalLearningRate, progress);
  const entropy = between(config.ppo.entropy, config.ppo.finalEntropy, progress);
  // The margin teaches the basics quickly, and has faded by half-way because only winning counts.
  // A little of it may stay, so that a player who cannot win still minds its score.
  const shaping = between(config.shaping, config.finalShaping, 2 * progress);
  if (!extension) return { learningRate, entropy, shaping };
  const part = (2 * (steps - extension.steps)) / (config.steps - extension.steps);
  return {
    learningRate: between(extension.learningRate, learningRate, part),
    entropy: between(extension.entropy, entropy, part),
    shaping: between(extension.shaping, config.finalShaping, part),
  };
}
