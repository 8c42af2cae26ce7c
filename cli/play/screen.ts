import colors from 'picocolors';
import { describeHand } from '../../env/position.js';
import { describeRules } from '../../env/rules.js';
import { counted } from '../../input/count.js';
import { plain } from '../../input/plain.js';
import { costliest, type ReviewedMove, scoreLines } from '../../play/review.js';
import { type GameLog, isSeries, ledgerOf, type Session, YOU } from '../../play/session.js';
import {
  chanceAfter,
  chanceText,
  describeChance,
  describeCost,
  describeGame,
  describeOffer,
  describeOutcome,
  describeStakes,
  describeSum,
  figure,
  NO_COSTLY_MOVES,
  signed,
} from '../../play/wording.js';
import { printTable, say } from '../print.js';

const BARS = '▁▂▃▄▅▆▇█';

function handText(hand: readonly number[]): string {
  return describeHand(hand) || 'no cards';
}

export function printOpening({ game, setup }: Session): void {
  const table = `${game.players} players, ${describeRules(game.table.rules)} rules, seed ${setup.seed}`;
  console.log(`${colors.bold('No Thanks!')} ${table}. The lowest score wins.`);
}

/** Where a series stands, as one of its games starts. */
export function printStakes(log: GameLog): void {
  if (isSeries(log)) say('', `${describeGame(log)}. ${describeStakes(log)}`);
}

export function printPosition({ game, names }: Session, showChips: boolean): void {
  const { table } = game;
  const width = Math.max(...names.map((name) => name.length));
  console.log();
  names.forEach((name, seat) => {
    const chips = seat === YOU || showChips ? counted(table.chips[seat], 'chip') : '? chips';
    const total = table.totals ? `  ${figure(table.totals[seat]).padStart(3)} before` : '';
    const line = `  ${plain(name).padEnd(width)}${total}  ${chips.padStart(8)}  ${handText(table.hand(seat))}`;
    console.log(seat === YOU ? colors.bold(line) : line);
  });
  const offer = colors.bold(colors.yellow(describeOffer(table)));
  const price = `Taking it changes your score by ${signed(table.price(YOU))}.`;
  console.log(`\nFace up: ${offer}, ${counted(table.cardsLeft, 'card')} to come. ${price}`);
}

export function printScores(log: GameLog): void {
  const rows = scoreLines(log).map((line) => [
    line.name,
    handText(line.runs.flat()),
    describeSum(line),
    figure(line.score),
  ]);
  console.log(
    `\n${colors.bold(log.table.over ? plain(describeOutcome(log)) : `After ${counted(log.table.takenCount, 'card')}`)}`,
  );
  printTable(['player', 'cards', 'sum', 'score'], rows);
  const { scores, totals } = ledgerOf([...log.earlier, log]);
  if (!isSeries(log) || scores.length === 0) return;
  const games = scores.map((game, index) => [index + 1, ...game.map(figure)]);
  printTable(['game', ...log.names], [...games, ['total', ...totals.map(figure)]]);
}

export function printReview(log: GameLog, seat: number, review: readonly ReviewedMove[]): void {
  const { table, names } = log;
  const name = names[seat];
  if (review.length === 0) return say('', `${name} made no choice to review.`);
  const chances = [...review.map(({ chance }) => chance), ...(table.over ? [table.winShare(seat)] : [])];
  const chart = chances.map((chance) => BARS[Math.round(chance * (BARS.length - 1))]).join('');
  const [first, latest] = [review[0], review[review.length - 1]].map(({ hint, action }) =>
    chanceAfter(hint, action),
  );
  const last = table.over ? chanceText(table.winShare(seat)) : latest;
  say('', `${describeChance(log, seat)}: ${first} ${chart} ${last}`);
  const worst = costliest(review);
  say(worst.length > 0 ? 'The moves that cost most:' : NO_COSTLY_MOVES);
  for (const move of worst) say(`  ${describeCost(move, name)}`);
}
