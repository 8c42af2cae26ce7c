import type { Estimate } from '../arena/statistics.js';
import { percent, percentRange } from '../cli/print.js';

/** Prints a table to paste into the docs. Its first column is text, and the others are figures. */
export function printMarkdown(
  title: string,
  head: readonly string[],
  rows: readonly (readonly string[])[],
): void {
  const rule = head.map((_, column) => (column === 0 ? '---' : '---:'));
  console.log(`\n${title}\n`);
  for (const cells of [head, rule, ...rows]) console.log(`| ${cells.join(' | ')} |`);
}

/** As in `41.2% (39.9 to 42.5)`. */
export function shareCell({ mean, interval }: Estimate): string {
  return `${percent(mean)} (${percentRange(interval)})`;
}

/** A difference in points of win share, as in `+2.1 (0.4 to 3.8)`. */
export function gainCell({ mean, interval }: Estimate): string {
  return `${mean < 0 ? '' : '+'}${(100 * mean).toFixed(1)} (${percentRange(interval)})`;
}
