import type { Tally } from '../league/population.js';
import type { LeagueState, LearnerState } from '../state.js';
import type { STATISTICS } from './loss.js';
import type { Schedule } from './schedule.js';

/** Seconds spent on each phase of an iteration. */
export type Phases = Record<'rollout' | 'gradient' | 'optimizer', number>;

/** What one iteration did. All but `phases` depend on the config alone. */
export interface Iteration {
  readonly steps: number;
  readonly games: number;
  /** Means over the samples. */
  readonly statistics: Record<(typeof STATISTICS)[number], number>;
  /** Likewise, of the terms of a loss of the user's own. */
  readonly terms?: Record<string, number>;
  readonly explainedVariance: number;
  /** By style of the population: the games that ended with the learner alone against copies of it. */
  readonly tallies: readonly Tally[];
  readonly phases: Phases;
}

/** PPO on one kind of hardware: it holds the games, the weights and the optimizer. `Trainer` does the rest. */
export interface Learner {
  /** As of the last iteration. The next may overwrite them. */
  readonly weights: Float32Array;
  /** Settles once it can iterate, or has found that it cannot. */
  readonly started: Promise<unknown>;
  /** Plays `horizon` moves in every game, then learns from them. `stop` cuts it short. */
  iterate(iteration: number, schedule: Schedule, progress: number): Promise<Iteration>;
  /** Frozen networks are only ever added. A style that changes does so in the games in flight too. */
  setLeague(league: LeagueState): Promise<void>;
  save(): Promise<LearnerState>;
  stop(): Promise<void>;
}
