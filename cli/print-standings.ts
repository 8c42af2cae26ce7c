import type { Comparison } from '../arena/compare.js';
import type { Evaluation } from '../arena/evaluate.js';
import type { Explanation } from '../arena/explain.js';
import type { Share, Standing } from '../arena/match.js';
import type { Tournament } from '../arena/tournament.js';
import { percent, percentRange, points, printTable, say, withReach } from './print.js';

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

/** Prints the win shares in each game of a series, if there are any. */
function printGrowth<Key extends string>(key: Key, rows: readonly (Share & Record<Key, string>)[]): void {
  const games = rows[0].byGame?.map((_, game) => String(game + 1));
  if (!games) return;
  say('', 'Win share in each game of the series, in percent.');
  printTable(
    [key, ...games],
    rows.map((row) => [row[key], ...(row.byGame ?? []).map((share) => (100 * share).toFixed(1))]),
  );
}

export function printEvaluation(evaluation: Evaluation, hasTables: boolean): void {
  const { agent, players, outnumber, mean, results, explanation } = evaluation;
  const seating = outnumber
    ? `${players - 1} copies of ${agent} against one opponent, per seat`
    : `${agent} against ${hasTables ? 'each table of opponents' : `${players - 1} copies of each opponent`}`;
  say(`${seating}. An equal share is ${percent(1 / players)}.`);
  printStandings('opponent', results);
  if (results.length > 1) say(`Mean: ${percent(mean.winShare)} (${percentRange(mean.interval)}).`);
  printGrowth('opponent', results.length > 1 ? [...results, { opponent: 'mean', ...mean }] : results);
  if (explanation) printExplanation(explanation);
}

function printMatrix({ ratings, matrix }: Tournament): void {
  const names = ratings.map(({ agent }) => agent);
  const cell = (agent: string, opponent: string): string => {
    const result = matrix.find((entry) => entry.agent === agent && entry.opponent === opponent);
    return result ? withReach(result) : '-';
  };
  printTable(
    ['', ...names],
    names.map((agent) => [agent, ...names.map((opponent) => cell(agent, opponent))]),
  );
}

export function printTournament(result: Tournament, players: number): void {
  for (const { agent, cause, position } of result.disqualified)
    say(
      `Disqualified: ${agent}: ${cause.replaceAll('\n', '; ')}`,
      ...(position ? [`position: ${JSON.stringify(position)}`] : []),
      '',
    );
  if (result.ratings.length < 2) return say('Too few agents are left for standings.');
  say(`Ratings: win share at mixed tables of ${players}. An equal share is ${percent(1 / players)}.`);
  printStandings('agent', result.ratings);
  say('', 'Differences in rating, on the same deals against the same opponents.');
  printTable(
    ['pair', 'points', '95% interval', 'better'],
    result.differences.map(({ agent, other, difference, interval }) => [
      `${agent} over ${other}`,
      points(difference),
      percentRange(interval),
      interval[0] > 0 ? 'yes' : 'not shown',
    ]),
  );
  say('', `Win share of the row's agent, alone against ${players - 1} copies of the column's.`);
  printMatrix(result);
}

export function printComparison(comparison: Comparison, margin: number): void {
  const { difference, interval, verdict, games, results } = comparison;
  const [a, b] = comparison.agents;
  say(`Win shares of A, ${a}, and B, ${b}, on the same deals.`);
  printTable(
    ['opponent', 'A', 'B', 'A less B', '95% interval'],
    results.map((row) => [
      row.opponent,
      ...row.winShares.map(percent),
      points(row.difference),
      percentRange(row.interval),
    ]),
  );
  const finding = {
    better: `${a} is better than ${b}`,
    worse: `${a} is worse than ${b}`,
    equal: `${a} and ${b} are equal to within ±${(100 * margin).toFixed(1)}`,
    undecided: `It is undecided whether ${a} is better than ${b}`,
  }[verdict];
  say(`${finding}: ${points(difference)} points (${percentRange(interval)}) after ${games} games.`);
  if (results.some((row) => row.interval[0] > 0) && results.some((row) => row.interval[1] < 0))
    say('Each is better against some opponents, so the verdict depends on the field: see --against.');
  if (verdict === 'undecided') say('Raise --deals to play on for longer.');
}

function printExplanation({ adviser, games, habits }: Explanation): void {
  if (habits.length === 0)
    return say('', `In ${games} games, ${adviser} found no habit that costs anything.`);
  say('', `Where it loses: moves that ${adviser} would not have made, in ${games} games.`);
  say('A price is the points that the card adds, less its tokens. A cost is in points of win share.');
  printTable(
    ['habit', 'times a game', 'cost', '95% interval'],
    habits.map(({ description, perGame, cost, interval }, index) => [
      `${index + 1}. ${description}`,
      perGame.toFixed(2),
      (100 * cost).toFixed(1),
      percentRange(interval),
    ]),
  );
  say('', 'An example of each, to paste:');
  habits.forEach(({ position }, index) => {
    // The command prompt of Windows would keep single quotes.
    const json = JSON.stringify(position);
    const word = process.platform === 'win32' ? json : `'${json}'`;
    const coach = adviser === 'champion' ? '' : ` --agent ${adviser}`;
    say('', `# ${index + 1}`, `echo ${word} | nothanks analyze -${coach}`);
  });
}
