// `npm run bench -- calibration [AGENT]`: the estimates of `analyze` against outcomes at a table of champions.
// Each game gives one forecast, so that they are independent: at a random choice, for a random move and seat.
import { analyze } from '../agents/advice/analysis.js';
import { loadPolicyAgent } from '../agents/external/load.js';
import { imagineMove, playOut } from '../agents/search/playout.js';
import { boundedInterval, meanInterval } from '../arena/statistics.js';
import { percent } from '../cli/print.js';
import { actionOf } from '../env/action.js';
import { decide } from '../env/agent.js';
import { Game } from '../env/game.js';
import { Random } from '../env/random.js';
import { printMarkdown, shareCell } from './markdown.js';

interface Forecast {
  estimate: number;
  outcome: number;
  recommended: boolean;
}

const GAMES = new Map([
  [3, 20_000],
  [5, 8000],
  [7, 8000],
]);
const BANDS = 10;

const agent = await loadPolicyAgent(process.argv[2] ?? 'champion');

/** Plays the game to its end, and returns the number of each move that was a real choice. */
function finish(game: Game, random: Random): number[] {
  const choices = [];
  for (let move = 0; !game.over; move++) {
    if (!game.table.forced) choices.push(move);
    game.move(decide(agent.policy, game.table, random));
  }
  return choices;
}

/** Nothing if the position was solved rather than estimated. */
function forecast(players: number, seed: number): Forecast[] {
  const random = new Random(seed);
  const whole = Game.deal({ players, seed });
  const stop = random.pick(finish(whole, random));
  const saved = whole.save();
  const game = Game.restore({ ...saved, moves: saved.moves.slice(0, stop) });
  const analysis = analyze(game.position(), { agent });
  const action = actionOf(random.chance(0.5));
  const outlook = analysis[action];
  if (analysis.exact || !outlook) return [];
  // The rest is drawn afresh, since the real deck has had a say in which position was picked.
  const { table } = game;
  imagineMove(table, action === 'take', random);
  playOut(table, agent.policy, random, random);
  const seat = random.below(players);
  return [
    {
      estimate: outlook.winShares[seat],
      outcome: table.winShare(seat),
      recommended: action === analysis.action,
    },
  ];
}

function mean(forecasts: readonly Forecast[], of: (forecast: Forecast) => number): number {
  return meanInterval(forecasts.map(of)).mean;
}

function bandsOf(forecasts: readonly Forecast[]): Forecast[][] {
  return Array.from({ length: BANDS }, (_, band) =>
    forecasts.filter(({ estimate }) => Math.min(BANDS - 1, Math.floor(estimate * BANDS)) === band),
  );
}

function summary(label: string, forecasts: readonly Forecast[], players: number): string[] {
  const gap = bandsOf(forecasts)
    .map((band) => Math.abs(band.reduce((sum, { estimate, outcome }) => sum + estimate - outcome, 0)))
    .reduce((sum, miss) => sum + miss / forecasts.length, 0);
  const brier = mean(forecasts, ({ estimate, outcome }) => (estimate - outcome) ** 2);
  const baseline = mean(forecasts, ({ outcome }) => (1 / players - outcome) ** 2);
  return [label, `${forecasts.length}`, (100 * gap).toFixed(1), brier.toFixed(3), baseline.toFixed(3)];
}

const summaries = [];
for (const [players, games] of GAMES) {
  const forecasts = Array.from({ length: games }, (_, seed) => forecast(players, seed)).flat();
  const rows = bandsOf(forecasts).flatMap((band, index) => {
    if (band.length === 0) return [];
    const outcomes = band.map(({ outcome }) => outcome);
    const range = `${(100 * index) / BANDS} to ${(100 * (index + 1)) / BANDS}%`;
    const estimated = percent(mean(band, ({ estimate }) => estimate));
    return [[range, `${band.length}`, estimated, shareCell(boundedInterval(outcomes, 0, 1))]];
  });
  printMarkdown(
    `${players} copies of ${agent.name}.`,
    ['estimate', 'forecasts', 'mean estimate', 'won'],
    rows,
  );
  for (const recommended of [true, false]) {
    const chosen = forecasts.filter((one) => one.recommended === recommended);
    summaries.push(
      summary(`${players} players, the ${recommended ? 'recommended' : 'other'} move`, chosen, players),
    );
  }
}
printMarkdown(
  'The gap is the mean distance between estimate and outcome over the bands, sampling noise included.',
  ['after', 'forecasts', 'gap in points', 'Brier score', 'of an equal share'],
  summaries,
);
