import type { TrainConfig } from '../config.js';

/** The settings that change over a run. They follow from its steps, so a checkpoint needs nothing more for them. */
export interface Schedule {
  readonly learningRate: number;
  readonly entropy: number;
  /** The share of the reward that is score margin rather than win share. */
  readonly shaping: number;
}

export function scheduleAt(config: TrainConfig, steps: number): Schedule {
  const { learningRate, finalLearningRate, entropy, finalEntropy } = config.ppo;
  const progress = Math.min(1, steps / config.steps);
  return {
    learningRate: learningRate + (finalLearningRate - learningRate) * progress,
    entropy: entropy + (finalEntropy - entropy) * progress,
    // The margin teaches the basics quickly, and has faded by half-way because only winning counts.
    // A little of it may stay, so that a player who cannot win still minds its score.
    shaping: config.finalShaping + (config.shaping - config.finalShaping) * Math.max(0, 1 - 2 * progress),
  };
}
