// `npm run bench -- series [AGENT]`: what reading its opponents gains an agent, game by game. It draws the chart too.
import { writeFileSync } from 'node:fs';
import { loadPolicyAgent } from '../agents/external/load.js';
import { BENCHMARK } from '../agents/spec.js';
import { STRANGERS } from '../agents/strangers.js';
import { Styles } from '../agents/styles.js';
import { evaluate } from '../arena/evaluate.js';
import { meanOf } from '../arena/statistics.js';
import { type Draw, Episode } from '../env/episode.js';
import type { Random } from '../env/random.js';
import { resolveRules } from '../env/rules.js';
import { answerWaiting } from '../env/series.js';
import { packageFile } from '../io/package-files.js';
import { lineChart, type Point } from './chart.js';
import { printMarkdown } from './markdown.js';

const [agent = 'champion'] = process.argv.slice(2);
const GAMES = 6;
const BEFORE_CHANGE = 5;
const TABLES = 6000;
const figure = (share: number): string => (100 * share).toFixed(1);

const rows = [];
const points: Point[] = [];
for (const [against, players, deals] of [
  [BENCHMARK, 3, 600],
  [BENCHMARK, 5, 240],
  [BENCHMARK, 7, 140],
  ['champion-3', 3, 3000],
] as const) {
  const { mean } = await evaluate({ agent, against: [against], players, deals, series: GAMES, seed: 1 });
  const byGame = mean.byGame ?? [];
  rows.push([`\`${against}\``, `${players}`, ...[byGame[0], byGame[1], meanOf(byGame.slice(2))].map(figure)]);
  const line = `${against}, ${players} players`;
  points.push(...byGame.map((share, game) => ({ line, x: game + 1, y: 100 * share })));
}
printMarkdown(
  `${agent} alone against copies.`,
  ['opponents', 'players', 'first game', 'second', 'third to sixth'],
  rows,
);
if (agent === 'champion') {
  const chart = lineChart(
    points,
    "The champion's win share in each game of a series",
    'game',
    'win share, %',
  );
  writeFileSync(packageFile('docs', 'win-share-by-game.svg'), chart);
}

const { policy } = await loadPolicyAgent(agent);
const rules = resolveRules(3);

/** The win share against strangers in each game of the longest series, if `others` held their seats at first. */
function sharesByGame(others: boolean): number[] {
  const draw = (random: Random): Draw => {
    const stranger = random.pick([...STRANGERS.values()]);
    const to = { rules, seats: [policy, stranger, stranger], games: BEFORE_CHANGE + GAMES, temperature: 0 };
    const seats = [policy, new Styles(), new Styles()];
    return others ? { ...to, seats, change: { after: BEFORE_CHANGE, to } } : to;
  };
  const tables = Array.from({ length: TABLES }, () => new Episode({ round: 0, draw, ended() {} }));
  tables.forEach((table, index) => table.seed(1, index));
  const playOn = (index: number): boolean => tables[index].playOn(true);
  return Array.from({ length: BEFORE_CHANGE + GAMES }, () => {
    for (const table of tables) table.next();
    answerWaiting(tables, [...tables.keys()].filter(playOn), playOn);
    return meanOf(tables.map(({ game }) => game.table.winShare(0)));
  }).slice(BEFORE_CHANGE);
}

printMarkdown(
  `Against strangers, at ${TABLES} tables, after ${BEFORE_CHANGE} games against others or against the same.`,
  ['the earlier games were against', ...Array.from({ length: GAMES }, (_, game) => `game ${game + 1}`)],
  [
    ['the same strangers', ...sharesByGame(false).map(figure)],
    ['everyday styles', ...sharesByGame(true).map(figure)],
  ],
);
