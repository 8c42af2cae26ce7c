// `npm run bench -- search [DEALS] [AGENT] [OPPONENT…]`: what looking ahead gains over the bare network.
import { loadPolicyAgent } from '../agents/external/load.js';
import { evaluateByDeal } from '../arena/evaluate.js';
import { pairedDifference } from '../arena/statistics.js';
import { percent } from '../cli/print.js';
import { PolicyAgent, Rule } from '../env/agent.js';
import { gainCell, printMarkdown } from './markdown.js';

const [dealsText = '200', name = 'champion+search', ...named] = process.argv.slice(2);
const deals = Number(dealsText);
const model = name.replace(/\+search.*$/, '');
const { policy } = await loadPolicyAgent(name);

const rows = [];
for (const opponent of named.length > 0 ? named : [model, 'advice']) {
  let moves = 0;
  let slowest = 0;
  const agent = new PolicyAgent(
    name,
    new Rule((table, random) => {
      const start = performance.now();
      const chance = policy.takeChance(table, random);
      slowest = Math.max(slowest, performance.now() - start);
      moves++;
      return chance;
    }),
  );
  const match = { against: [opponent], deals, workers: 1 };
  const [bare] = await evaluateByDeal({ ...match, agent: model });
  const before = process.cpuUsage();
  const [searching] = await evaluateByDeal({ ...match, agent });
  const mean = process.cpuUsage(before).user / 1000 / moves;
  rows.push([
    opponent,
    percent(bare.result.winShare),
    percent(searching.result.winShare),
    gainCell(pairedDifference(searching.dealShares, bare.dealShares)),
    `${mean.toFixed(2)} ms`,
    `${slowest.toFixed(0)} ms`,
  ]);
}
printMarkdown(
  `Win share alone against two of each opponent, on the same ${deals} deals from every seat.`,
  ['opponents', model, name, 'gain in points', 'mean move', 'slowest move'],
  rows,
);
