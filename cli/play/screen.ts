import colors from 'picocolors';
import { describeRules } from '../../env/rules.js';
import { costliest, type ReviewedMove } from '../../play/review.js';
import { runsOf, scoreLines } from '../../play/scores.js';
import { type Session, YOU } from '../../play/session.js';
import {
  chanceText,
  counted,
  describeCost,
  describeOffer,
  describeOutcome,
  describeRun,
  describeSum,
  figure,
  NO_COSTLY_MOVES,
  signed,
} from '../../play/wording.js';
import { plain, printTable } from '../print.js';

const BARS = '▁▂▃▄▅▆▇█';

function handText(hand: readonly number[]): string {
  return runsOf(hand).map(describeRun).join(' ') || 'no cards';
}

export function printOpening({ game, setup }: Session): void {
  const table = `${game.players} players, ${describeRules(game.table.rules)} rules, seed ${setup.seed}`;
  console.log(`${colors.bold('No Thanks!')} ${table}. The lowest score wins.`);
}

export function printPosition({ game, names }: Session, showChips: boolean): void {
  const { table } = game;
  const width = Math.max(...names.map((name) => name.length));
  console.log();
  names.forEach((name, seat) => {
    const chips = seat === YOU || showChips ? counted(table.chips[seat], 'chip') : '? chips';
    const line = `  ${plain(name).padEnd(width)}  ${chips.padStart(8)}  ${handText(table.hand(seat))}`;
    console.log(seat === YOU ? colors.bold(line) : line);
  });
  const offer = colors.bold(colors.yellow(describeOffer(table)));
  const price = `Taking it changes your score by ${signed(table.price(YOU))}.`;
  console.log(`\nFace up: ${offer}, ${counted(table.cardsLeft, 'card')} to come. ${price}`);
}

export function printScores(match: Session): void {
  const rows = scoreLines(match).map((line) => [
    line.name,
    handText(line.runs.flat()),
    describeSum(line),
    figure(line.score),
  ]);
  console.log(`\n${colors.bold(plain(describeOutcome(match)))}`);
  printTable(['player', 'cards', 'sum', 'score'], rows);
}

export function printReview(review: readonly ReviewedMove[], result: number): void {
  const chances = [...review.map(({ chance }) => chance), result];
  const chart = chances.map((chance) => BARS[Math.round(chance * (BARS.length - 1))]).join('');
  console.log(`\nYour chance of winning: ${chanceText(chances[0])} ${chart} ${chanceText(result)}`);
  const worst = costliest(review);
  console.log(worst.length > 0 ? 'The moves that cost most:' : NO_COSTLY_MOVES);
  for (const move of worst) console.log(`  Move ${move.number}. ${describeCost(move)}`);
}
