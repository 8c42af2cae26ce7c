export { compact } from '../input/count.js';

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** The milliseconds that all of this process's threads have computed: a clock that other programs hardly affect. */
export function cpuTime(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** A piece of work to time. It returns how many units it did. */
export type Work = () => number | Promise<number>;

/**
 * Units a second for each piece of work: the median of `rounds`, after one round to warm up. The pieces take
 * turns, so that a noisy machine slows them alike and their ratios hold.
 */
export async function rates<Name extends string>(
  works: Record<Name, Work>,
  rounds = 5,
  now = (): number => performance.now(),
): Promise<Record<Name, number>> {
  const runs = Object.entries<Work>(works).map(([name, work]) => ({ name, work, samples: [] as number[] }));
  for (let round = 0; round <= rounds; round++) {
    for (const { work, samples } of runs) {
      const start = now();
      const units = await work();
      if (round > 0) samples.push((1000 * units) / (now() - start));
    }
  }
  return Object.fromEntries(runs.map(({ name, samples }) => [name, median(samples)])) as Record<Name, number>;
}
