// `npm run bench -- strength [AGENT]`: prints the tables of docs/strength.md.
import { loadPolicyAgent } from '../agents/external/load.js';
import { STRANGERS } from '../agents/strangers.js';
import { evaluate, type EvaluateOptions } from '../arena/evaluate.js';
import { percent } from '../cli/print.js';
import { decide } from '../env/agent.js';
import { Game } from '../env/game.js';
import { Random } from '../env/random.js';
import { LEVELS } from '../models/sources.js';
import { printMarkdown } from './markdown.js';
import { RULE_OF_THUMB } from './tips.js';

const [agent = 'champion'] = process.argv.slice(2);
const SIZES = [3, 4, 5, 6, 7];
const DEALS = 1000;
const GAMES = 1000;

let widest = 0;

async function winShares(options: EvaluateOptions): Promise<string[]> {
  const { results } = await evaluate({ deals: DEALS, ...options });
  for (const { winShare, interval } of results)
    widest = Math.max(widest, winShare - interval[0], interval[1] - winShare);
  return results.map(({ winShare }) => (100 * winShare).toFixed(1));
}

/** The share of games among copies of a level in which one chose to take the last card for 10 points or more, and lost. */
async function thrownAway(level: string, players: number): Promise<string> {
  const { policy } = await loadPolicyAgent(level);
  const random = new Random(1);
  let count = 0;
  for (let seed = 0; seed < GAMES; seed++) {
    const game = Game.deal({ players, seed });
    const { table } = game;
    let isCostly = false;
    while (!game.over) {
      isCostly = !table.forced && table.price() >= 10;
      game.move(decide(policy, table, random));
    }
    count += +(isCostly && table.winShare(table.player) === 0);
  }
  return percent(count / GAMES);
}

const bots = ['threshold:5', 'threshold:10', 'advice', 'champion-2', 'champion-3'];
const bySize = [];
for (const players of SIZES) {
  const strangers = (
    await winShares({ agent, against: [...STRANGERS.keys()], players, deals: DEALS / 2 })
  ).map(Number);
  const range = `${Math.min(...strangers).toFixed(1)} to ${Math.max(...strangers).toFixed(1)}`;
  bySize.push([
    `${players}`,
    (100 / players).toFixed(1),
    ...(await winShares({ agent, against: bots, players })),
    range,
  ]);
}
bySize.push(['3, no history', '33.3', ...(await winShares({ agent, against: bots, history: false })), '']);
bySize.push([
  '3, hidden chips',
  '33.3',
  ...(await winShares({ agent, against: bots, hiddenChips: true })),
  '',
]);
printMarkdown(
  `${agent} alone against copies of each.`,
  ['players', 'equal share', ...bots, 'five strangers'],
  bySize,
);

const levels = [...LEVELS.slice(0, -1), agent];
const ladder = [];
for (const players of [3, 5, 7]) {
  for (const lone of ['threshold:10', 'advice', RULE_OF_THUMB]) {
    const match = { agent: lone, against: levels, players, deals: Math.round(GAMES / players) * 2 };
    const [open, hidden] = [await winShares(match), await winShares({ ...match, hiddenChips: true })];
    const name = typeof lone === 'string' ? `\`${lone}\`` : lone.name;
    ladder.push([`${players}`, name, ...open.map((share, level) => `${share}/${hidden[level]}`)]);
  }
  const steps = [];
  for (const [below, level] of levels.slice(1).entries())
    steps.push(...(await winShares({ agent: level, against: [levels[below]], players, deals: DEALS / 2 })));
  ladder.push([`${players}`, 'this level, against the one below', '', ...steps]);
}
printMarkdown(
  'A lone player against copies of each level, with open/hidden chips.',
  ['players', 'lone player', ...levels],
  ladder,
);
console.log(`The widest 95% interval reaches ${(100 * widest).toFixed(1)} points from its figure.`);

const waste = [];
for (const level of levels)
  waste.push([level, ...(await Promise.all(SIZES.map((size) => thrownAway(level, size))))]);
printMarkdown(
  `Points thrown away on the last card, in ${GAMES} games.`,
  ['level', ...SIZES.map(String)],
  waste,
);
