import type { MatchResult } from '../../arena/evaluate.js';
import { boundedInterval, type Interval, meanInterval } from '../../arena/statistics.js';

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
