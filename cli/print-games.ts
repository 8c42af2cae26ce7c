import type { Analysis } from '../agents/advice/analysis.js';
import { hasWinInHand, type Objective } from '../agents/solver/solver.js';
import { gameOf, type GameRecord, movesOf, type RecordedMove } from '../arena/records/format.js';
import { describeHand } from '../env/position.js';
import { readPosition } from '../env/read-position.js';
import { describeRules } from '../env/rules.js';
import { counted } from '../input/count.js';
import { chanceText } from '../play/wording.js';
import { percent, printTable, say } from './print.js';

/** Prints the recommended move, and a row for each seat of `position`. */
export function printAnalysis(position: unknown, analysis: Analysis, objective: Objective): void {
  const { action, reason, close, margin, exact, strangers, profiled, take, pass } = analysis;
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
      : `The figures are estimates${profiled ? ', and go by how the others played the earlier games' : strangers ? ', and assume strong players, who play as the coach does' : ''}.${doubt}`,
  );
}

function describeMove({ position, action }: RecordedMove, index: number): string {
  const { card, tokens, player, chips } = position;
  const verb = action === 'take' && chips[player] === 0 ? 'must take' : action;
  const columns = [index + 1, card, tokens, player, chips[player]];
  return `${columns.map((figure) => String(figure).padStart(6)).join(' ')}  ${verb}`;
}

function describeDeal({ deal, series }: GameRecord): string {
  return `deal ${deal}${series ? `, series ${series.number}, game ${series.game + 1} of ${series.games}` : ''}`;
}

/** By seat: `wins`, `ties` or nothing. Of a series for the total, only the last game has a winner. */
function resultsOf({ scores, series, totals }: GameRecord): string[] {
  const sums = scores.map((score, seat) => score + (totals?.[seat] ?? 0));
  const best = series?.totals && series.game < series.games - 1 ? NaN : Math.min(...sums);
  const word = sums.indexOf(best) === sums.lastIndexOf(best) ? 'wins' : 'ties';
  return sums.map((sum) => (sum === best ? word : ''));
}

/** A game on one line. */
export function describeRecord(record: GameRecord, number: number): string {
  const { agents, scores, totals } = record;
  const seats = resultsOf(record).map((result, seat) => {
    const total = totals ? ` (total ${totals[seat] + scores[seat]})` : '';
    return `${agents[seat]} ${scores[seat]}${total} ${result}`.trimEnd();
  });
  return `${String(number).padEnd(6)} ${seats.join(' | ')}  (${describeDeal(record)})`;
}

/** Prints a game move by move, and then how it ended. */
export function printRecord(record: GameRecord, number: number): void {
  const { scores, totals } = record;
  const { table } = gameOf(record);
  const results = resultsOf(record);
  const seats = record.agents.map((agent, seat) => `${seat}: ${agent}`);
  say(`Game ${number}, ${describeDeal(record)}, rules ${describeRules(table.rules)}`);
  say(...seats.map((seat) => `seat ${seat}`), '');
  say('  move   card tokens   seat  chips  action', ...movesOf(record).map(describeMove), '');
  printTable(
    ['seat', 'hand', 'chips', 'score', ...(totals ? ['total'] : []), 'result'],
    seats.map((name, seat) => [
      name,
      describeHand(table.hand(seat)),
      table.chips[seat],
      scores[seat],
      ...(totals ? [table.score(seat)] : []),
      results[seat],
    ]),
  );
}
