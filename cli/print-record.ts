import type { GameRecord } from '../arena/records/format.js';
import { movesOf, type RecordedMove } from '../arena/records/replay.js';
import { Game } from '../env/game.js';
import { describeRules } from '../env/rules.js';
import { plain, printTable } from './print.js';

function describeMove({ position, action }: RecordedMove, index: number): string {
  const { card, tokens, player, chips } = position;
  const verb = action === 'take' && chips[player] === 0 ? 'must take' : action;
  const columns = [index + 1, card, tokens, player, chips[player]];
  return `${columns.map((figure) => String(figure).padStart(6)).join(' ')}  ${verb}`;
}

/** A hand as its runs, as in `5-7 12`. */
function describeHand(hand: readonly number[]): string {
  return hand
    .map((card) => {
      if (!hand.includes(card - 1)) return ` ${card}`;
      return hand.includes(card + 1) ? '' : `-${card}`;
    })
    .join('')
    .trim();
}

/** Prints a game move by move, and then how it ended. */
export function printRecord(record: GameRecord, title: string): void {
  const game = Game.restore(record.game);
  const { hands, chips } = game.position();
  const shares = game.winShares();
  const seats = record.agents.map((agent, seat) => `seat ${seat}: ${plain(agent)}`);
  console.log(
    `${title}, deal ${record.deal}, rules ${describeRules(game.table.rules)}\n${seats.join('\n')}\n`,
  );
  console.log(
    ['  move   card tokens   seat  chips  action', ...movesOf(record).map(describeMove), ''].join('\n'),
  );
  printTable(
    ['seat', 'hand', 'chips', 'score', 'result'],
    seats.map((name, seat) => [
      name.replace('seat ', ''),
      describeHand(hands[seat]),
      chips[seat] ?? '',
      record.scores[seat],
      shares[seat] === 0 ? '' : shares[seat] === 1 ? 'wins' : 'ties',
    ]),
  );
}
