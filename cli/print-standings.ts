import type { Standing } from '../arena/standing.js';
import type { Tournament } from '../arena/tournament.js';
import { percent, percentRange, printTable } from './print.js';

/** Prints a row for each standing, under the name in its field `key`. */
export function printStandings<Key extends string>(
  key: Key,
  standings: readonly (Standing & Record<Key, string>)[],
): void {
  printTable(
    [key, 'win share', '95% interval', 'mean score', 'games'],
    standings.map((row) => [
      row[key],
      percent(row.winShare),
      percentRange(row.interval),
      row.meanScore.toFixed(1),
      row.games,
    ]),
  );
}

function printMatrix({ ratings, matrix }: Tournament): void {
  const names = ratings.map(({ agent }) => agent);
  const cell = (agent: string, opponent: string): string => {
    const result = matrix.find((entry) => entry.agent === agent && entry.opponent === opponent);
    if (!result) return '-';
    const reach = Math.max(...result.interval.map((end) => Math.abs(end - result.winShare)));
    return `${percent(result.winShare)} ±${(100 * reach).toFixed(1)}`;
  };
  printTable(
    ['', ...names],
    names.map((agent) => [agent, ...names.map((opponent) => cell(agent, opponent))]),
  );
}

export function printTournament(result: Tournament, players: number): void {
  console.log(`Ratings: win share at mixed tables of ${players}. An equal share is ${percent(1 / players)}.`);
  printStandings('agent', result.ratings);
  console.log('\nDifferences in rating, on the same deals against the same opponents.');
  printTable(
    ['pair', 'points', '95% interval', 'better'],
    result.differences.map(({ agent, other, difference, interval }) => [
      `${agent} over ${other}`,
      `+${(100 * difference).toFixed(1)}`,
      percentRange(interval),
      interval[0] > 0 ? 'yes' : 'not shown',
    ]),
  );
  console.log(`\nWin share of the row's agent, alone against ${players - 1} copies of the column's.`);
  printMatrix(result);
}
