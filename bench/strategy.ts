// `npm run bench -- strategy [AGENT]`: prints the tips of docs/strength.md, and redraws its chart.
import { writeFileSync } from 'node:fs';
import { loadPolicyAgent } from '../agents/external/load.js';
import { evaluateByDeal } from '../arena/evaluate.js';
import {
  boundedInterval,
  type Estimate,
  meanInterval,
  meanOf,
  pairedDifference,
} from '../arena/statistics.js';
import { percent } from '../cli/print.js';
import { decide, PolicyAgent, Rule } from '../env/agent.js';
import { Game } from '../env/game.js';
import { Random } from '../env/random.js';
import type { Table } from '../env/table.js';
import { packageFile } from '../io/package-files.js';
import { gainCell, printMarkdown, shareCell } from './markdown.js';
import { type Tip, TIPS } from './tips.js';
import { lineChart, type Point } from './chart.js';

const DEALS = 2000;
const GAMES = 6000;
const SIZES = [3, 5, 7];

const champion = await loadPolicyAgent(process.argv[2] ?? 'champion');

/** A game of champions that seat 0 starts. `visit` sees each real choice before it is made. */
function selfPlay(players: number, seed: number, visit: (table: Table, take: boolean) => void): Table {
  const game = Game.deal({ players, seed, firstPlayer: 0 });
  const random = new Random(seed, 'agent');
  while (!game.over) {
    const take = decide(champion.policy, game.table, random);
    if (!game.table.forced) visit(game.table, take);
    game.move(take);
  }
  return game.table;
}

/** The ratio of two totals over games. Choices in one game are not independent, so the interval is over games. */
function ratio(games: readonly { followed: number; applied: number }[]): Estimate {
  const applied = meanOf(games.map((game) => game.applied));
  const mean = meanOf(games.map((game) => game.followed)) / applied;
  return meanInterval(games.map((game) => mean + (game.followed - mean * game.applied) / applied));
}

async function dealShares(agent: PolicyAgent): Promise<Float64Array> {
  const [match] = await evaluateByDeal({ agent, against: [champion], deals: DEALS });
  return match.dealShares;
}

/** The champion, except that it always makes the move `takes` where the tip applies. */
function bound(tip: Tip, takes: boolean): PolicyAgent {
  return new PolicyAgent(
    tip.name,
    new Rule((table, random) => (tip.applies(table) ? +takes : champion.policy.takeChance(table, random))),
  );
}

async function printTips(): Promise<void> {
  const free = await dealShares(champion);
  const rows = [];
  for (const tip of TIPS) {
    const games = Array.from({ length: DEALS }, (_, seed) => {
      const game = { followed: 0, applied: 0 };
      selfPlay(3, seed, (table, take) => {
        if (!tip.applies(table)) return;
        game.applied++;
        game.followed += +(take === tip.takes);
      });
      return game;
    });
    rows.push([
      tip.name,
      meanOf(games.map(({ applied }) => applied / 3)).toFixed(1),
      shareCell(ratio(games)),
      gainCell(pairedDifference(await dealShares(bound(tip, tip.takes)), free)),
      gainCell(pairedDifference(await dealShares(bound(tip, !tip.takes)), free)),
    ]);
  }
  const head = [
    'tip',
    'times a game, for each player',
    'the champion follows it',
    'always following',
    'always breaking',
  ];
  printMarkdown(`The four tips: three players, ${DEALS} deals.`, head, rows);
}

/** The first mover's win share in each game, and the tokens for which each card with no neighbour out was taken. */
function watch(players: number): { firstShares: number[]; wanted: Point[] } {
  const piles = new Map<number, number[]>();
  const notePile = ({ card, tokens, owner }: Table, take: boolean): void => {
    if (!take || owner[card - 1] < players || owner[card + 1] < players) return;
    if (piles.get(card)?.push(tokens) === undefined) piles.set(card, [tokens]);
  };
  const firstShares = Array.from({ length: GAMES }, (_, seed) =>
    selfPlay(players, seed, notePile).winShare(0),
  );
  const wanted = Array.from(piles, ([card, tokens]) => ({
    line: `${players} players`,
    x: card,
    y: meanOf(tokens),
  }));
  return { firstShares, wanted: wanted.toSorted((a, b) => a.x - b.x) };
}

await printTips();
const watched = SIZES.map((players) => ({ players, ...watch(players) }));
printMarkdown(
  `Moving first: ${GAMES} games at each table size.`,
  ['players', 'equal share', "the first player's share"],
  watched.map(({ players, firstShares }) => [
    `${players}`,
    percent(1 / players),
    shareCell(boundedInterval(firstShares, 0, 1)),
  ]),
);
const title = 'Tokens for which the champion takes each card, by table size';
const points = watched.flatMap(({ wanted }) => wanted);
writeFileSync(packageFile('docs', 'tokens-wanted.svg'), lineChart(points, title, 'card', 'tokens wanted'));
