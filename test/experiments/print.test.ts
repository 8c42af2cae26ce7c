import { expect, it, vi } from 'vitest';
import { printSweep } from '../../cli/print-sweep.js';

it.each([
  [2, 2, 5, 1],
  [3, 12, 14, 2],
  [7, 3, 120, 3],
])(
  'a sweep of %i variants and %i opponents with names of %i letters fits 100 columns',
  (count, rivals, letters, tables) => {
    const shareOf = (variant: number, opponent: number) => (100 + 20 * variant + opponent) / 1000;
    const ranking = Array.from({ length: count }, (_, variant) => ({
      variant: `v${variant}`.padEnd(letters, 'x'),
      players: 3,
      seeds: [1, 2],
      winShare: 0.9,
      interval: [0.8, 1],
      results: Array.from({ length: rivals }, (__, opponent) => ({
        opponent: `o${opponent}`.padEnd(letters, 'x'),
        winShare: shareOf(variant, opponent),
        interval: [0, 1],
      })),
    }));
    const log = vi.spyOn(console, 'log').mockImplementation(() => {});
    printSweep({ ranking, report: 'report.html', runs: [] });
    const lines = log.mock.calls.join('\n').split('\n');
    log.mockRestore();
    expect(Math.max(...lines.map((line) => line.length))).toBeLessThanOrEqual(100);
    expect(lines.filter((line) => line.startsWith('┌'))).toHaveLength(tables);
    for (const { winShare } of ranking.flatMap(({ results }) => results))
      expect(lines.filter((line) => line.includes(`${(100 * winShare).toFixed(1)}% ±`))).toHaveLength(1);
  },
);
