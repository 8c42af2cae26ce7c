import type { Conditions } from '../arena/arena.js';
import type { Comparison } from '../arena/compare.js';
import type { Evaluation } from '../arena/evaluate.js';
import type { Explanation } from '../arena/explain.js';
import type { Share, Standing } from '../arena/match.js';
import type { Tournament } from '../arena/tournament.js';
import { counted } from '../input/count.js';
import {
  fits,
  ownCommand,
  percent,
  percentRange,
  points,
  printFitted,
  printTable,
  say,
  tableText,
  withReach,
} from './print.js';

function describeSeries({ series, totals }: Conditions): string[] {
  if (series === 1) return [];
  return [
    `Each deal is a series of ${series} games${totals ? ', and a win share is of the lowest total' : ''}.`,
  ];
}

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
export function printGrowth<Key extends string>(
  key: Key,
  rows: readonly (Share & Record<Key, string>)[],
): void {
  const games = rows[0].byGame?.map((_, game) => String(game + 1));
  if (!games) return;
  say('', 'Win share in each game of the series, in percent.');
  printFitted(
    [key, ...games],
    rows.map((row) => [row[key], ...(row.byGame ?? []).map((share) => (100 * share).toFixed(1))]),
  );
}

export function printEvaluation(evaluation: Evaluation, hasTables: boolean): void {
  const { agent, players, outnumber, mean, results, explanation } = evaluation;
  const seating = outnumber
    ? `${players - 1} copies of ${agent} against one opponent, per seat`
    : `${agent} against ${hasTables ? 'each table of opponents' : `${players - 1} copies of each opponent`}`;
  say(`${seating}. An equal share is ${percent(1 / players)}.`, ...describeSeries(evaluation));
  printStandings('opponent', results);
  if (results.length > 1) say(`Mean: ${percent(mean.winShare)} (${percentRange(mean.interval)}).`);
  printGrowth('opponent', results.length > 1 ? [...results, { opponent: 'mean', ...mean }] : results);
  if (explanation) printExplanation(explanation);
}

function printRatings({ ratings, differences }: Tournament): void {
  const lead = (agent: string): string => {
    // An agent's differences start with that from the next one.
    const next = differences.find((pair) => pair.agent === agent);
    return next ? (next.interval[0] > 0 ? 'yes' : 'not shown') : '';
  };
  printFitted(
    ['agent', 'win share', '95% interval', 'mean score', 'ms a move', 'beats next'],
    ratings.map((row) => [
      row.agent,
      percent(row.winShare),
      percentRange(row.interval),
      row.meanScore.toFixed(1),
      row.msPerMove < 0.001 ? '<0.001' : row.msPerMove.toFixed(row.msPerMove < 1 ? 3 : 1),
      lead(row.agent),
    ]),
  );
}

function printMatrix({ players, against, ratings, matrix }: Tournament): void {
  const names = ratings.map(({ agent }) => agent);
  const opponents = against ?? names;
  const rows = names.map((agent) => {
    const own = matrix.filter((entry) => entry.agent === agent);
    const results = opponents.map((name) => own.find(({ opponent }) => opponent === name));
    return [agent, ...results.map((result) => (result ? withReach(result) : '-'))];
  });
  const table = tableText(['', ...opponents], rows);
  if (!fits(table))
    return say(
      '',
      'The win shares against each opponent are too wide to show: --json has them, as its matrix.',
    );
  say(
    '',
    `Win share of the row's agent, alone against ${against ? 'each opponent' : `${players - 1} copies of the column's`}.`,
  );
  console.log(table);
}

export function printTournament(result: Tournament): void {
  const { players, against, ratings } = result;
  for (const { agent, cause, position } of result.disqualified)
    say(
      `Disqualified: ${agent}: ${cause.replaceAll('\n', '; ')}`,
      ...(position ? [`position: ${JSON.stringify(position)}`] : []),
      '',
    );
  if (ratings.length === 0) return say('Too few agents are left for standings.');
  const seating = against ? `against ${counted(against.length, 'opponent')}, at tables` : 'at mixed tables';
  say(
    `Ratings: win share ${seating} of ${players}, in ${ratings[0].games} games each.`,
    ...describeSeries(result),
    `An equal share is ${percent(1 / players)}.`,
  );
  printRatings(result);
  printGrowth('agent', ratings);
  if (against?.length !== 1) printMatrix(result);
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
    return say('', `In ${games} games, ${adviser} found no mistake that costs anything.`);
  say('', `Where it loses: moves that ${adviser} would not have made, in ${games} games.`);
  say('A price is the points that the card adds, less its tokens. A cost is in points of win share.');
  printTable(
    ['mistake', 'times a game', 'cost', '95% interval'],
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
    say('', `# ${index + 1}`, `echo ${word} | ${ownCommand()} analyze -${coach}`);
  });
}
