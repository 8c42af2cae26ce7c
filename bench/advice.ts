// `npm run bench -- advice [GAMES] [OPPONENT…]`: what following every hint gains over the bare champion, and how
// the hints' figures compare with the outcomes.
import { judge } from '../agents/advice/analysis.js';
import { loadPolicyAgent } from '../agents/external/load.js';
import { imagineMove, playOut } from '../agents/search/mcts.js';
import { meanInterval, meanOf } from '../arena/statistics.js';
import { percent } from '../cli/print.js';
import { decide, type Policy, type PolicyAgent, Rule } from '../env/agent.js';
import { Game } from '../env/game.js';
import { Random } from '../env/random.js';
import type { Table } from '../env/table.js';
import { gainCell, printMarkdown } from './markdown.js';

const CHECK_PLAYOUTS = 1000;

const [games = '60', ...named] = process.argv.slice(2);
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

const rows = [];
for (const name of named.length > 0 ? named : ['easy', 'advice', 'champion']) {
  const rival = await loadPolicyAgent(name);
  for (const known of [true, false]) {
    const played = Array.from({ length: Number(games) }, (_, seed) => follow(seed, rival, known));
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
