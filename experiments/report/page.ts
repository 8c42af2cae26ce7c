import type { Interval } from '../../arena/statistics.js';
import { describeRules, resolveRules } from '../../env/rules.js';
import { compact, counted } from '../../input/count.js';
import { bestOf } from '../../models/files/past.js';
import type { Metrics } from '../../training/run/metrics.js';
import { describeLead, meanWinShare } from '../ranking.js';
import { colours, curveChart, dotAxis, dotRow, mapChart, mapLegend, pastChart } from './charts.js';
import { type Content, type Markup, markup, STYLE, table } from './markup.js';
import { differingKeys, type Group, type Run } from './runs.js';
import { bandOf, policyMap } from './series.js';
import { type Standings, tableOf } from './standings.js';

type Shown = Group & { readonly colour: string };

/** How many variants get a chart of their own, in the sections that draw one for each. */
const MAX_CHARTS = 24;

const LEARNING = [
  ['policyLoss', 'Policy loss'],
  ['valueLoss', 'Value loss'],
  ['entropy', 'Entropy'],
  ['kl', 'KL divergence'],
  ['clipFraction', 'Clip fraction'],
  ['explainedVariance', 'Explained variance'],
  ['stepsPerSecond', 'Steps a second'],
] as const;

function label({ name, colour }: Shown): Markup {
  return markup`<span class="swatch" style="background: ${colour}"></span><bdi>${name}</bdi>`;
}

function share({ winShare, interval }: { winShare: number; interval: Interval | null }): Markup {
  const range = interval?.map((end) => (100 * end).toFixed(1)).join(' to ');
  return markup`${(100 * winShare).toFixed(1)}%<small>${range ?? 'one seed'}</small>`;
}

/** The range of these shares, with room around it if it would otherwise be a point. */
function rangeOf(shares: readonly number[]): Interval {
  const [low, high] = [Math.min(...shares), Math.max(...shares)];
  return high - low < 0.02 ? [Math.max(0, low - 0.02), Math.min(1, high + 0.02)] : [low, high];
}

function results(groups: readonly Shown[], { deals, hiddenChips, evaluated, ranking }: Standings): Markup {
  const domain = rangeOf([
    ...evaluated.map(meanWinShare),
    ...ranking.flatMap(({ interval }) => interval ?? []),
  ]);
  const rows = ranking.map((row, place) => {
    const runs = evaluated.filter(({ variant }) => variant === row.variant);
    const dots = dotRow(row, runs.map(meanWinShare), domain, groups[place].colour);
    const byOpponent = runs.length === 1 ? runs[0].results : row.results;
    return [label(groups[place]), runs.length, row.players, share(row), dots, ...byOpponent.map(share)];
  });
  const opponents = ranking[0].results.map(({ opponent }) => opponent);
  const lead = describeLead(evaluated);
  return markup`<h2>Results</h2>
${lead ? markup`<p class="lead">${lead}</p>` : ''}
<p>Win share of the latest model, alone against copies of each opponent, over ${deals} deals played from every seat${hiddenChips ? ', with hidden chips' : ''}.
An equal share is one over the number of players. Below each figure is its 95% interval: over seeds and deals, or over deals for a
single run. In the plot, the dot is the mean, the bar its interval, and each tick a seed.</p>
${table('figures rows', ['variant', 'seeds', 'players', 'mean', dotAxis(domain), ...opponents], rows)}`;
}

function checkpoints(groups: readonly Shown[]): Content {
  const pastsOf = ({ runs }: Group): Run['past'][] => runs.map(({ past }) => past).filter(bestOf);
  const drawn = groups.filter((group) => pastsOf(group).length > 0);
  if (drawn.length === 0) return '';
  const shown = drawn.slice(0, MAX_CHARTS);
  const domain = rangeOf(
    shown.flatMap(pastsOf).flatMap((past) => past.flatMap(({ winShare }) => winShare ?? [])),
  );
  const figures = shown.map((group) => {
    const against = Object.keys(group.runs[0].metrics.find(({ winShares }) => winShares)?.winShares ?? {});
    const chart = pastChart(
      `Strength of ${group.name} over its checkpoints`,
      pastsOf(group),
      group.colour,
      domain,
    );
    return markup`<figure><figcaption>${label(group)}</figcaption><small>against ${against.join(', ') || "the run's own opponents"}</small>${chart}</figure>\n`;
  });
  return markup`<h2>Strength over checkpoints</h2>
<p>The mean win share of each model that a run keeps, as the run measured it, with a line for each seed. A dot is the agent
<code>FOLDER@STEPS</code>, and the ringed one is <code>FOLDER@best</code>. The best was picked by these same games, so its
figure flatters it. ${drawn.length > MAX_CHARTS ? `These are the best ${MAX_CHARTS} variants.` : ''}</p>
<div class="charts">${figures}</div>`;
}

function curves(groups: readonly Shown[]): Content {
  const logged = groups.flatMap(({ runs }) => runs.flatMap(({ metrics }) => metrics));
  if (logged.length === 0) return markup`<h2>Learning curves</h2><p>No run has logged any metrics yet.</p>`;
  const figure = (title: string, format: string, read: (line: Metrics) => number | undefined): Markup => {
    const pointsOf = ({ metrics }: Run): { steps: number; value: number }[] =>
      metrics.flatMap((line) => {
        const value = read(line);
        return typeof value === 'number' ? [{ steps: line.steps, value }] : [];
      });
    const lines = groups.map(({ colour, runs }) => ({ colour, points: bandOf(runs.map(pointsOf)) }));
    return markup`<figure><figcaption>${title}</figcaption>${curveChart(title, lines, format)}</figure>\n`;
  };
  const opponents = [...new Set(logged.flatMap(({ winShares }) => Object.keys(winShares ?? {})))];
  return markup`<h2>Learning curves</h2>
<p>A line is the mean of a variant's seeds, and its band runs from the lowest seed to the highest.</p>
<ul class="legend">${groups.map((group) => markup`<li>${label(group)}</li>`)}</ul>
<div class="charts">
${opponents.map((name) => figure(`Win share against ${name}`, '.1~%', ({ winShares }) => winShares?.[name]))}
${LEARNING.map(([key, title]) => figure(title, key === 'stepsPerSecond' ? '.3~s' : '.3~g', (line) => (line.response ? undefined : line[key])))}
</div>`;
}

function settings(groups: readonly Shown[]): Markup {
  const keys = differingKeys(groups);
  const rows = groups.map((group) => [label(group), ...keys.map((key) => group.settings.get(key) ?? 'none')]);
  const shared = [...groups[0].settings].filter(([key]) => !keys.includes(key));
  return markup`<h2>Settings that differ</h2>
${keys.length > 0 ? table('words rows', ['variant', ...keys], rows) : markup`<p>None, beside the seed.</p>`}
<details><summary>Settings in common</summary>${table('words', ['setting', 'value'], shared)}</details>`;
}

function maps(groups: readonly Shown[]): Markup {
  const figures = groups.slice(0, MAX_CHARTS).map((group) => {
    const { players, rules: choice } = tableOf(group.runs[0]);
    const rules = resolveRules(players, choice);
    const cells = policyMap(
      group.runs.map(({ model }) => model),
      rules,
    );
    const chart = mapChart(`What ${group.name} does, by card and tokens`, cells);
    return markup`<figure><figcaption>${label(group)}</figcaption><small>${players} players, ${describeRules(rules)} rules</small>${chart}</figure>\n`;
  });
  return markup`<h2>What the policy does</h2>
<p>The probability of taking the first card of a game, by the card and the tokens on it, as a mean over seeds.
${groups.length > MAX_CHARTS ? `These are the best ${MAX_CHARTS} variants.` : ''}</p>
${mapLegend()}<div class="charts">${figures}</div>`;
}

function runList(groups: readonly Shown[]): Markup {
  const rows = groups.flatMap((group) =>
    group.runs.map(({ folder, model: { metadata }, metrics, past }) => {
      const { steps, seed, config } = metadata;
      const rest = Number(config.steps) > steps ? ` of ${compact(Number(config.steps))}, unfinished` : '';
      const seconds = metrics.at(-1)?.seconds.toFixed(0) ?? 'unknown';
      const best = bestOf(past);
      return [label(group), seed, compact(steps) + rest, seconds, best ? `@${best.steps}` : 'none', folder];
    }),
  );
  return markup`<h2>Runs</h2>${table('words rows', ['variant', 'seed', 'steps saved', 'seconds', 'best model', 'folder'], rows)}`;
}

/** The whole page, after `opening`. It has no script, and its policy forbids any, and any request. */
export function renderPage(opening: string, unranked: readonly Group[], standings: Standings): string {
  const palette = colours(unranked.length);
  const groups = standings.ranking.flatMap(({ variant }) =>
    unranked.flatMap((group, place) =>
      group.name === variant ? [{ ...group, colour: palette[place] }] : [],
    ),
  );
  const page = markup`<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>No Thanks! training report</title>
<style>${STYLE}</style></head>
<body><main><h1>No Thanks! training report</h1>
<p>${counted(standings.evaluated.length, 'run')} of ${counted(groups.length, 'variant')}, best first.</p>
${results(groups, standings)}
${checkpoints(groups)}
${curves(groups)}
${settings(groups)}
${maps(groups)}
${runList(groups)}
</main></body></html>
`;
  return opening + page.source;
}
