// `npm run bench -- advice [GAMES] [OPPONENT…]`: what following every hint gains over the bare champion, and how
// the hints' figures compare with the outcomes. `advice series [HINTS] [OPPONENT…]` compares the ways to play unknown
// opponents in the third game of a series.
import { judge } from '../agents/advice/analysis.js';
import { playoutValues } from '../agents/advice/playouts.js';
import { ProfilePolicy } from '../agents/advice/stand-ins.js';
import { loadPolicyAgent } from '../agents/external/load.js';
import { imagineMove, playOut } from '../agents/search/mcts.js';
import { meanInterval, meanOf } from '../arena/statistics.js';
import { percent } from '../cli/print.js';
import { actionOf } from '../env/action.js';
import { decide, type Policy, PolicyAgent, Rule } from '../env/agent.js';
import { Game } from '../env/game.js';
import { Random } from '../env/random.js';
import { resolveRules } from '../env/rules.js';
import { Series } from '../env/series.js';
import type { Table } from '../env/table.js';
import { gainCell, printMarkdown } from './markdown.js';

const CHECK_PLAYOUTS = 1000;

const agent = await loadPolicyAgent('champion');
const coach = agent.policy;

/** Seat 0's win share after a move, if it then plays as the bare coach. It shares no decks with the judge. */
function valueOf(table: Table, take: boolean, opponent: Policy): number {
  const players = new Rule((at, random) => (at.player === 0 ? coach : opponent).takeChance(at, random));
  const scratch = table.clone();
  let total = 0;
  for (let playout = 0; playout < CHECK_PLAYOUTS; playout++) {
    const cards = new Random(2, 'deal', playout);
    imagineMove(scratch.copyFrom(table), take, cards);
    playOut(scratch, players, cards, new Random(2, 'agent', playout));
    total += scratch.winShare(0);
  }
  return total / CHECK_PLAYOUTS;
}

interface Advised {
  close: boolean;
  /** The move has the lower figure, by more than the margin. */
  atOdds: boolean;
  /** The move's figure less its value in the check. */
  error?: number;
  /** What the move gains over the coach's. A game's gains add up to what following the hints gains in it. */
  gain: number;
  milliseconds: number;
}

function follow(seed: number, rival: PolicyAgent, known: boolean): Advised[] {
  const opponent = rival.policy;
  const game = Game.deal({ seed });
  const { table } = game;
  const random = new Random(seed, 'agent');
  const hints: Advised[] = [];
  while (!game.over) {
    if (table.player !== 0 || table.forced) {
      game.move(decide(opponent, table, random));
      continue;
    }
    const before = process.cpuUsage();
    const analysis = judge(table, { agent, opponents: known ? [rival, rival] : undefined });
    const milliseconds = process.cpuUsage(before).user / 1000;
    const takes = analysis.action === 'take';
    const [take, pass] = [analysis.take.winShares[0], analysis.pass?.winShares[0] ?? 0];
    const overrules = takes !== decide(coach, table, random);
    hints.push({
      close: analysis.close,
      atOdds: (takes ? pass - take : take - pass) > analysis.margin + 1e-9,
      error: hints.length % 10 === 5 ? (takes ? take : pass) - valueOf(table, takes, opponent) : undefined,
      gain: overrules ? valueOf(table, takes, opponent) - valueOf(table, !takes, opponent) : 0,
      milliseconds,
    });
    game.move(takes);
  }
  return hints;
}

async function followHints(games: number, names: readonly string[]): Promise<void> {
  const rows = [];
  for (const name of names) {
    const rival = await loadPolicyAgent(name);
    for (const known of [true, false]) {
      const played = Array.from({ length: games }, (_, seed) => follow(seed, rival, known));
      const hints = played.flat();
      const errors = hints.flatMap(({ error }) => (error === undefined ? [] : Math.abs(error)));
      rows.push([
        `\`${name}\`, ${known ? 'known' : 'unknown'}`,
        gainCell(meanInterval(played.map((game) => game.reduce((sum, { gain }) => sum + gain, 0)))),
        percent(hints.filter(({ close }) => close).length / hints.length),
        `${hints.filter(({ atOdds }) => atOdds).length} of ${hints.length}`,
        (100 * meanOf(errors)).toFixed(1),
        `${Math.max(...hints.map(({ milliseconds }) => milliseconds)).toFixed(0)} ms`,
      ]);
    }
  }
  printMarkdown(
    `${games} games of three players, following every hint.`,
    [
      'two opponents',
      'gain in win share, points',
      'too close to call',
      'against its figures',
      "figure's mean error, points",
      'slowest hint',
    ],
    rows,
  );
}

/** The coach's choices in the third game of a series against two of `rival`, and who sat in those seats. */
function thirdGame(rival: Policy, random: Random): { tables: Table[]; rivals: Policy[] } {
  const rules = resolveRules(3);
  const series = new Series(rules);
  const tables: Table[] = [];
  series.begin({ rules, seats: [null, rival, rival], games: 3, temperature: 0 }, random);
  while (!series.isLastGame) {
    series.deal(random);
    for (series.playOn(); !series.game.over; series.playOn()) {
      if (series.isLastGame) tables.push(series.game.table.clone());
      series.move(decide(coach, series.game.table, random));
    }
  }
  return { tables, rivals: series.matchup.seats.filter((seat) => seat !== null) };
}

/** Every way advises on the same choice of each series, and is checked against the true opponents on other decks. */
function compareOnce(rival: Policy, seed: number): { gain: number; error: number }[] {
  const random = new Random(seed, 'deal');
  const { tables, rivals } = thirdGame(rival, random);
  const table = tables[random.below(tables.length)];
  const { take, pass } = playoutValues(table, [coach, ...rivals], { seed: 2 });
  const truth = { take: take[0], pass: pass?.[0] ?? 0 };
  const own = actionOf(decide(coach, table, random));
  return [agent, new PolicyAgent('profile', new ProfilePolicy(table)), null].map((opponent) => {
    const analysis = judge(table, { agent, opponents: [opponent, opponent] });
    const { action } = analysis;
    return {
      gain: (truth[action] - truth[own]) * tables.length,
      error: Math.abs((analysis[action]?.winShares[0] ?? 0) - truth[action]),
    };
  });
}

async function compareWays(hints: number, names: readonly string[]): Promise<void> {
  const rows = [];
  for (const name of names) {
    const { policy } = await loadPolicyAgent(name);
    const results = Array.from({ length: hints }, (_, seed) => compareOnce(policy, seed));
    for (const [way, label] of ['the coach', 'their profiles', 'whichever foresaw more'].entries()) {
      const [gains, errors] = (['gain', 'error'] as const).map((key) =>
        results.map((ways) => ways[way][key]),
      );
      rows.push([
        `\`${name}\`, played by ${label}`,
        gainCell(meanInterval(gains)),
        (100 * meanOf(errors)).toFixed(1),
      ]);
    }
  }
  printMarkdown(
    `${hints} hints, each in the third game of a series of three players.`,
    ['two unknown opponents', 'gain in win share, points a game', "figure's mean error, points"],
    rows,
  );
}

const isSeries = process.argv[2] === 'series';
const [count = isSeries ? 300 : 60, ...named] = process.argv.slice(isSeries ? 3 : 2);
const opponents = named.length > 0 ? named : ['easy', 'advice', ...(isSeries ? ['styles'] : []), 'champion'];
await (isSeries ? compareWays : followHints)(Number(count), opponents);
