// The exact solver's time by table size and cards left, on endgames of `advice` and on the longest bidding there is.
import { advicePolicy } from '../agents/baselines.js';
import { Solver } from '../agents/solver/solver.js';
import { printTable } from '../cli/print.js';
import { decide, type Policy, Rule } from '../env/agent.js';
import { Game } from '../env/game.js';
import { Random } from '../env/random.js';
import { MAX_PLAYERS, MIN_PLAYERS } from '../env/rules.js';
import type { Table } from '../env/table.js';
import { median } from './measure.js';

const ENDGAMES = 9;
const TARGETS = new Map([
  [2, '50 ms'],
  [3, '2000 ms'],
]);

/** Nobody passes, so the purses stay level and every card can go round the most times. */
const alwaysTakes = new Rule(() => 1);

function endgame(players: number, cards: number, policy: Policy, seed: number): Table {
  const game = Game.deal({ players, seed });
  const random = new Random(seed, 'agent');
  while (game.table.cardsLeft >= cards) game.move(decide(policy, game.table, random));
  return game.table;
}

function solvingTime(table: Table): number {
  const start = performance.now();
  new Solver().solve(table);
  return performance.now() - start;
}

const rows: string[][] = [];
for (const [cards, target] of TARGETS) {
  for (let players = MIN_PLAYERS; players <= MAX_PLAYERS; players++) {
    const times = Array.from({ length: ENDGAMES }, (_, seed) =>
      solvingTime(endgame(players, cards, advicePolicy, seed)),
    );
    const level = solvingTime(endgame(players, cards, alwaysTakes, 0));
    const cells = [median(times), Math.max(...times), level].map((time) => `${time.toFixed(1)} ms`);
    rows.push([`${cards} cards, ${players} players`, ...cells, target]);
  }
}
printTable(['endgame', 'median', 'slowest', 'level purses', 'target'], rows);
