import type { MatchResult } from '../arena/evaluate.js';
import { type Estimate, type Interval, meanOf, seedInterval, studentQuantile } from '../arena/statistics.js';

/** A win share, as a mean over seeds. */
interface SeedMean {
  winShare: number;
  /** The 95% interval over seeds and deals. One seed gives none. */
  interval: Interval | null;
}

/** How a variant did. Its own `winShare` is the mean over the opponents. */
export interface VariantResult extends SeedMean {
  variant: string;
  /** At the table where it was evaluated. */
  players: number;
  /** Of its finished runs. */
  seeds: number[];
  results: (SeedMean & { opponent: string })[];
}

/** A run that has been evaluated. The runs of one variant have the same opponents. */
export interface EvaluatedRun {
  readonly variant: string;
  readonly seed: number;
  readonly players: number;
  readonly results: readonly MatchResult[];
}

export function groupBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return [...groups.values()];
}

export function meanWinShare({ results }: Pick<EvaluatedRun, 'results'>): number {
  return meanOf(results.map(({ winShare }) => winShare));
}

function overSeeds(runs: readonly EvaluatedRun['results'][]): SeedMean {
  const { mean, interval } = seedInterval(runs);
  return { winShare: mean, interval: runs.length > 1 ? interval : null };
}

/** The variants, best first. Where table sizes differ, each is measured against its own equal share. */
export function rank(runs: readonly EvaluatedRun[]): VariantResult[] {
  return groupBy(runs, ({ variant }) => variant)
    .map((group) => ({
      variant: group[0].variant,
      players: group[0].players,
      seeds: group.map(({ seed }) => seed),
      ...overSeeds(group.map(({ results }) => results)),
      results: group[0].results.map(({ opponent }, index) => ({
        opponent,
        ...overSeeds(group.map(({ results }) => [results[index]])),
      })),
    }))
    .sort((a, b) => b.winShare * b.players - a.winShare * a.players);
}

/** A variant's mean win share over an equal share. */
interface Strength {
  readonly mean: number;
  /** Of that mean, over the seeds. */
  readonly variance: number;
  readonly degrees: number;
  /** How far the luck of the deals, which the seeds share, may have moved it. */
  readonly dealReach: number;
}

function strengthOf(runs: readonly EvaluatedRun[]): Strength {
  const { players } = runs[0];
  const values = runs.map((run) => meanWinShare(run) * players);
  const mean = meanOf(values);
  const degrees = values.length - 1;
  const squares = values.reduce((sum, value) => sum + (value - mean) ** 2, 0);
  const reaches = runs.flatMap(({ results }) => results.map(({ interval: [low, high] }) => (high - low) / 2));
  return {
    mean,
    variance: squares / degrees / values.length,
    degrees,
    dealReach: meanOf(reaches) * players,
  };
}

/** How far `leader` is ahead, in win share at its table. The interval joins Welch's t over seeds with the deals' luck. */
function marginOf(leader: readonly EvaluatedRun[], other: readonly EvaluatedRun[]): Estimate {
  const [a, b] = [strengthOf(leader), strengthOf(other)];
  const mean = (a.mean - b.mean) / leader[0].players;
  if (a.degrees === 0 || b.degrees === 0) return { mean, interval: [-Infinity, Infinity] };
  const variance = a.variance + b.variance;
  const degrees = variance ** 2 / (a.variance ** 2 / a.degrees + b.variance ** 2 / b.degrees) || 1;
  // Rounding the degrees of freedom down errs on the side of caution.
  const seedReach = studentQuantile(Math.floor(degrees + 1e-9)) * Math.sqrt(variance);
  const reach = Math.hypot(seedReach, a.dealReach, b.dealReach) / leader[0].players;
  return { mean, interval: [mean - reach, mean + reach] };
}

/** In words, whether the first variant's lead is more than luck. One variant gives nothing. */
export function describeLead(runs: readonly EvaluatedRun[]): string | undefined {
  const [leader, ...others] = rank(runs).map(({ variant }) => runs.filter((run) => run.variant === variant));
  if (others.length === 0) return undefined;
  const margins = others.map((other) => marginOf(leader, other));
  const { mean, interval } = margins[0];
  const points = (share: number): string => (100 * share).toFixed(1);
  const lead = `"${leader[0].variant}" leads "${others[0][0].variant}" by ${points(mean)} points`;
  if (interval[0] === -Infinity)
    return `${lead}. With only one seed, that cannot be told from noise: add seeds to find out.`;
  const measured = `${lead} (95% interval: ${interval.map(points).join(' to ')})`;
  const close = margins.slice(1).filter((margin) => margin.interval[0] <= 0).length;
  const rest = close > 0 ? ` Its lead over ${close} of the other variants is inside the noise.` : '';
  return interval[0] > 0
    ? `${measured}, a clear margin.${rest}`
    : `${measured}. That margin is inside the noise: add seeds or deals before choosing between them.${rest}`;
}
