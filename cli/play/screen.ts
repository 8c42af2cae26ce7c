import colors from 'picocolors';
import { describeHand } from '../../env/position.js';
import { describeRules } from '../../env/rules.js';
import { counted } from '../../input/count.js';
import { plain } from '../../input/plain.js';
import { costliest, type ReviewedMove, scoreLines } from '../../play/review.js';
import { type GameLog, type Session, YOU } from '../../play/session.js';
import {
  chanceAfter,
  chanceText,
  describeCost,
  describeOffer,
  describeOutcome,
  describeSum,
  figure,
  NO_COSTLY_MOVES,
  possessive,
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
}

export function printReview({ table, names }: GameLog, seat: number, review: readonly ReviewedMove[]): void {
  const name = names[seat];
  if (review.length === 0) return say('', `${name} made no choice to review.`);
  const chances = [...review.map(({ chance }) => chance), ...(table.over ? [table.winShare(seat)] : [])];
  const chart = chances.map((chance) => BARS[Math.round(chance * (BARS.length - 1))]).join('');
  const [first, latest] = [review[0], review[review.length - 1]].map(({ hint, action }) =>
    chanceAfter(hint, action),
  );
  const last = table.over ? chanceText(table.winShare(seat)) : latest;
  say('', `${possessive(name)} chance of winning: ${first} ${chart} ${last}`);
  const worst = costliest(review);
  say(worst.length > 0 ? 'The moves that cost most:' : NO_COSTLY_MOVES);
  for (const move of worst) say(`  ${describeCost(move, name)}`);
}
