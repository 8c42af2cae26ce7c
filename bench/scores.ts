// `npm run bench -- scores [AGENT…]`: the manual's table of scores against the benchmark, at 3, 5 and 7 players.
// `NAME=AGENT` gives a row its name, as in `default=runs/default`.
import { BENCHMARK } from '../agents/spec.js';
import { evaluate } from '../arena/evaluate.js';
import { meanOf } from '../arena/statistics.js';
import { isInputError } from '../input/errors.js';
import { LEVELS } from '../models/sources.js';
import { printMarkdown } from './markdown.js';

const named = process.argv.slice(2);
const agents = named.length > 0 ? named : ['random', 'threshold:5', 'threshold:10', 'advice', ...LEVELS];
const GROUPS = { 'plain bots': /^threshold|^advice/, strangers: /^stranger/, champions: /^champion/ };
const figure = (share: number): string => (100 * share).toFixed(1);

let widest = 0;
const rows = [];
for (const agent of agents) {
  const options = { agent, against: [BENCHMARK], seed: 1 };
  const { agent: name, mean, results } = await evaluate(options);
  const means = [mean];
  for (const players of [5, 7]) {
    // A model that was trained for three players has no score at a larger table.
    const larger = await evaluate({ ...options, players }).catch((error: unknown) => {
      if (!isInputError(error)) throw error;
    });
    if (larger) means[(players - 3) / 2] = larger.mean;
  }
  means.forEach(({ winShare, interval: [low, high] }) => {
    widest = Math.max(widest, winShare - low, high - winShare);
  });
  const parts = Object.values(GROUPS).map((group) =>
    meanOf(results.filter(({ opponent }) => group.test(opponent)).map(({ winShare }) => winShare)),
  );
  const [three, ...larger] = [0, 1, 2].map((size) => (size in means ? figure(means[size].winShare) : ''));
  rows.push([`\`${name}\``, `**${three}**`, ...parts.map(figure), ...larger]);
}
printMarkdown(
  `Win shares in percent against ${BENCHMARK}. No score's 95% interval reaches beyond ${figure(widest)} points.`,
  ['agent', 'score, 3 players', ...Object.keys(GROUPS), 'score, 5 players', 'score, 7 players'],
  rows,
);
