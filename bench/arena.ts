// Games a second in `evaluate`, start-up included, beside a plain loop over the public `Game` and `Agent.act`;
// then moves a second for the example bots. It needs `python3`.
// `npm run bench -- arena [AGENT]` measures another agent than the champion.
import { availableParallelism } from 'node:os';
import { loadAgent } from '../agents/external/load.js';
import { evaluate } from '../arena/evaluate.js';
import { printTable } from '../cli/print.js';
import type { Agent } from '../env/agent.js';
import { Game } from '../env/game.js';
import { packageFile } from '../io/package-files.js';
import { compact, rates, type Work } from './measure.js';

const [name = 'champion'] = process.argv.slice(2);
const OPPONENT = 'threshold:5';
const PLAIN = 'a plain loop over Game and act';
const cores = availableParallelism();
const [agent, opponent] = await Promise.all([loadAgent(name), loadAgent(OPPONENT)]);

function plainLoop(): number {
  const games = 300;
  for (let seed = 0; seed < games; seed++) {
    const game = Game.deal({ seed });
    while (!game.over) game.play((game.player === seed % 3 ? agent : opponent).act(game.position()));
  }
  return games;
}

function arena(deals: number, workers: number): Work {
  return async () => (await evaluate({ agent: name, against: [OPPONENT], deals, workers })).results[0].games;
}

const speeds = await rates<string>(
  {
    [PLAIN]: plainLoop,
    '100 deals, 1 worker': arena(100, 1),
    [`100 deals, ${cores} workers`]: arena(100, cores),
    '10,000 deals, 1 worker': arena(10_000, 1),
    [`10,000 deals, ${cores} workers`]: arena(10_000, cores),
  },
  3,
);
printTable(
  [`${name} against ${OPPONENT}`, 'games/s', 'times the loop'],
  Object.entries(speeds).map(([work, speed]) => [work, compact(speed), (speed / speeds[PLAIN]).toFixed(1)]),
);

const FILE = packageFile('examples', 'bot.mjs');
const PROGRAM = `exec:python3 "${packageFile('examples', 'bot.py')}"` as const;

/** The example bots all make the same moves, so those that one is asked for are counted once, beforehand. */
async function outside(bot: string | Agent, deals: number): Promise<Work> {
  const options = { against: [OPPONENT], deals, seed: 1, workers: 1 };
  const file = await loadAgent(FILE);
  let moves = 0;
  await evaluate({
    ...options,
    agent: { name: 'counter', act: (position) => (moves++, file.act(position)) },
  });
  return () => evaluate({ ...options, agent: bot }).then(() => moves);
}

const waiting = await loadAgent(PROGRAM);
const moveSpeeds = await rates(
  {
    'bot.py in the arena': await outside(PROGRAM, 1000),
    'bot.mjs in the arena': await outside(FILE, 1000),
    'bot.py, one move at a time': await outside(waiting, 100),
  },
  3,
);
await waiting.close();
printTable(
  ['start-up included', 'moves/s'],
  Object.entries(moveSpeeds).map(([work, speed]) => [work, compact(speed)]),
);
