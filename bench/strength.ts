// `npm run bench -- strength [AGENT]`: the champion against opponents that it did not train on, and the levels.
import { type EvaluateOptions, evaluate } from '../arena/evaluate.js';
import { percent } from '../cli/print.js';
import { RULES_NAMES } from '../env/rules.js';
import { LEVELS } from '../models/shipped.js';
import { printMarkdown, shareCell } from './markdown.js';
import { STRANGERS } from './strangers.js';

const [agent = 'champion'] = process.argv.slice(2);
const SIZES = [3, 4, 5, 6, 7];
const GAMES = 1260;
const MCTS_DEALS = 40;
const LEVEL_DEALS = 1000;

async function shareCells(options: EvaluateOptions): Promise<string[]> {
  const { results } = await evaluate({ ...options, workers: 1 });
  return results.map(({ winShare, interval }) => shareCell({ mean: winShare, interval }));
}

const against = ['advice', ...STRANGERS];
for (const rules of RULES_NAMES) {
  const rows = [];
  for (const players of SIZES) {
    const cells = await shareCells({ agent, against, players, rules, deals: GAMES / players });
    rows.push([`${players}`, percent(1 / players), ...cells]);
  }
  printMarkdown(
    `Win share of ${agent} alone against copies of each opponent: ${rules} rules, ${GAMES} games a cell.`,
    ['players', 'equal share', 'advice', ...STRANGERS.map(({ name }) => name)],
    rows,
  );
}

printMarkdown(
  `Three players, ${MCTS_DEALS} deals against two mcts and ${2 * MCTS_DEALS} against one.`,
  ['agent', 'alone against two', 'each of two against one'],
  [
    [
      agent,
      ...(await shareCells({ agent, against: ['mcts'], deals: MCTS_DEALS })),
      ...(await shareCells({ agent, against: ['mcts'], deals: 2 * MCTS_DEALS, outnumber: true })),
    ],
  ],
);

const yardsticks = ['advice', ...LEVELS];
const levels = [];
for (const level of LEVELS)
  levels.push([level, ...(await shareCells({ agent: level, against: yardsticks, deals: LEVEL_DEALS }))]);
printMarkdown(
  `Each level alone against two of each, ${LEVEL_DEALS} deals.`,
  ['level', ...yardsticks],
  levels,
);
