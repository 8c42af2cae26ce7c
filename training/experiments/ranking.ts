import type { MatchResult } from '../../arena/evaluate.js';
import {
  boundedInterval,
  type Estimate,
  type Interval,
  meanInterval,
  studentQuantile,
} from '../../arena/statistics.js';

/** A win share, as a mean over seeds. */
export interface SeedMean {
  winShare: number;
  /** The 95% interval over seeds. One seed gives none. */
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
  return meanInterval(results.map(({ winShare }) => winShare)).mean;
}

function overSeeds(shares: readonly number[]): SeedMean {
  const { mean, interval } = boundedInterval(shares, 0, 1);
  return { winShare: mean, interval: shares.length > 1 ? interval : null };
}

/** The variants, best first. Where table sizes differ, each is measured against its own equal share. */
export function rank(runs: readonly EvaluatedRun[]): VariantResult[] {
  return groupBy(runs, ({ variant }) => variant)
    .map((group) => ({
      variant: group[0].variant,
      players: group[0].players,
      seeds: group.map(({ seed }) => seed),
      ...overSeeds(group.map(meanWinShare)),
      results: group[0].results.map(({ opponent }, index) => ({
        opponent,
        ...overSeeds(group.map(({ results }) => results[index].winShare)),
      })),
    }))
    .sort((a, b) => b.winShare * b.players - a.winShare * a.players);
}

/** A variant's mean win share over an equal share, with the variance of that mean over its seeds. */
function strengthOf(runs: readonly EvaluatedRun[]): { mean: number; variance: number; degrees: number } {
  const values = runs.map((run) => meanWinShare(run) * run.players);
  const { mean } = meanInterval(values);
  const squares = values.reduce((sum, value) => sum + (value - mean) ** 2, 0);
  return { mean, variance: squares / (values.length - 1) / values.length, degrees: values.length - 1 };
}

/** The 95% interval of how far `leader` is ahead, by Welch's t, in win share at the leader's table. */
function marginOf(leader: readonly EvaluatedRun[], other: readonly EvaluatedRun[]): Estimate {
  const [a, b] = [strengthOf(leader), strengthOf(other)];
  const mean = (a.mean - b.mean) / leader[0].players;
  if (a.degrees === 0 || b.degrees === 0) return { mean, interval: [-Infinity, Infinity] };
  const variance = a.variance + b.variance;
  const degrees = variance ** 2 / (a.variance ** 2 / a.degrees + b.variance ** 2 / b.degrees) || 1;
  // Rounding the degrees of freedom down errs on the side of caution.
  const reach = (studentQuantile(Math.floor(degrees + 1e-9)) * Math.sqrt(variance)) / leader[0].players;
  return { mean, interval: [mean - reach, mean + reach] };
}

/** In words, whether the first variant's lead is more than the luck of its seeds. One variant gives nothing. */
export function describeLead(runs: readonly EvaluatedRun[]): string | undefined {
  const [leader, ...others] = rank(runs).map(({ variant }) => runs.filter((run) => run.variant === variant));
  if (others.length === 0) return undefined;
  const margins = others.map((other) => marginOf(leader, other));
  const { mean, interval } = margins[0];
  const points = (share: number): string => (100 * share).toFixed(1);
  const lead = `"${leader[0].variant}" leads "${others[0][0].variant}" by ${points(mean)} points`;
  if (interval[0] === -Infinity)
    return `${lead}. With only one seed, that cannot be told from noise: add seeds to find out.`;
  const measured = `${lead} (95% interval over seeds: ${interval.map(points).join(' to ')})`;
  const close = margins.slice(1).filter((margin) => margin.interval[0] <= 0).length;
  const rest = close > 0 ? ` Its lead over ${close} of the other variants is inside the noise.` : '';
  return interval[0] > 0
    ? `${measured}, a clear margin.${rest}`
    : `${measured}. That margin is inside the noise: add seeds before choosing between them.${rest}`;
}
