import type { Analysis } from '../agents/advice/analysis.js';
import { hasWinInHand, type Objective } from '../agents/solver/solver.js';
import { type GameRecord, movesOf, type RecordedMove } from '../arena/records/format.js';
import { Game } from '../env/game.js';
import { describeHand } from '../env/position.js';
import { readPosition } from '../env/read-position.js';
import { describeRules } from '../env/rules.js';
import { counted } from '../input/count.js';
import { chanceText } from '../play/wording.js';
import { percent, printTable, say } from './print.js';

/** Prints the recommended move, and a row for each seat of `position`. */
export function printAnalysis(position: unknown, analysis: Analysis, objective: Objective): void {
  const { action, reason, close, margin, exact, strangers, take, pass } = analysis;
  const { table } = readPosition(position);
  const { card, tokens, player } = table;
  const offer = `the ${card} with ${counted(tokens, 'token')} on it`;
  const verb = close ? 'may as well' : 'should';
  const advice = pass ? `${verb} ${action} ${offer}. ${reason}` : `has no chips and must take ${offer}.`;
  say(`${close ? 'Too close to call. ' : ''}Seat ${player} ${advice}`);
  const chances = (shares: number[], isCertain = exact): string[] =>
    shares.map((share) =>
      isCertain || (share >= 0.005 && share < 0.995) ? percent(share) : chanceText(share, true),
    );
  // In a close call the gap between the two chances is noise, and may run against the advice.
  const either =
    close && objective === 'win' && pass?.winShares.map((share, seat) => (share + take.winShares[seat]) / 2);
  const columns = Object.entries({
    'win, either way': either && chances(either),
    'win, take': !either && chances(take.winShares, exact || hasWinInHand(table)),
    'win, pass': !either && pass && chances(pass.winShares),
    'score, take': take.scores?.map((score) => score.toFixed(1)),
    'score, pass': pass?.scores?.map((score) => score.toFixed(1)),
  }).flatMap(([head, cells]) => (cells ? [{ head, cells }] : []));
  printTable(
    ['seat', ...columns.map(({ head }) => head)],
    take.winShares.map((_, seat) => [
      seat === player ? `${seat} (to move)` : seat,
      ...columns.map(({ cells }) => cells[seat]),
    ]),
  );
  const within = objective === 'win' ? percent(margin) : `${margin.toFixed(1)} points`;
  const doubt = pass && margin > 0 ? ` The gap between seat ${player}'s two moves is good to ${within}.` : '';
  say(
    exact
      ? 'The figures are exact.'
      : `The figures are estimates${strangers ? ', and assume strong players, who play as the coach does' : ''}.${doubt}`,
  );
}

function describeMove({ position, action }: RecordedMove, index: number): string {
  const { card, tokens, player, chips } = position;
  const verb = action === 'take' && chips[player] === 0 ? 'must take' : action;
  const columns = [index + 1, card, tokens, player, chips[player]];
  return `${columns.map((figure) => String(figure).padStart(6)).join(' ')}  ${verb}`;
}

/** Prints a game move by move, and then how it ended. */
export function printRecord(record: GameRecord, number: number): void {
  const game = Game.restore(record.game);
  const { hands, chips } = game.position();
  const shares = game.winShares();
  const seats = record.agents.map((agent, seat) => `${seat}: ${agent}`);
  say(`Game ${number}, deal ${record.deal}, rules ${describeRules(game.table.rules)}`);
  say(...seats.map((seat) => `seat ${seat}`), '');
  say('  move   card tokens   seat  chips  action', ...movesOf(record).map(describeMove), '');
  printTable(
    ['seat', 'hand', 'chips', 'score', 'result'],
    seats.map((name, seat) => [
      name,
      describeHand(hands[seat]),
      chips[seat] ?? '',
      record.scores[seat],
      shares[seat] === 0 ? '' : shares[seat] === 1 ? 'wins' : 'ties',
    ]),
  );
}
