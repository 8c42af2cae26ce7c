import { z } from 'zod';

export const METRICS_FILE = 'metrics.jsonl';
export const EVENTS_FILE = 'events.out.tfevents.nothanks';

/** One line of `metrics.jsonl`. */
export const metricsSchema = z.object({
  iteration: z.int(),
  /** Steps played so far. */
  steps: z.int(),
  /** Games finished in this iteration. */
  games: z.int(),
  policyLoss: z.number(),
  valueLoss: z.number(),
  entropy: z.number(),
  kl: z.number(),
  clipFraction: z.number(),
  explainedVariance: z.number(),
  learningRate: z.number(),
  /** By opponent, on fixed deals. Present in the iterations that were evaluated. */
  winShares: z.record(z.string(), z.number()).optional(),
  /** Training time so far, over all resumptions. */
  seconds: z.number(),
  stepsPerSecond: z.number(),
  /** Seconds of this iteration, by phase. */
  phases: z.object({ rollout: z.number(), gradient: z.number(), optimizer: z.number() }),
});

/** What a run logs after each iteration. */
export type Metrics = z.output<typeof metricsSchema>;
