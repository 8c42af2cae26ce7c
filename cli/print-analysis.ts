import type { Analysis } from '../agents/advice/analysis.js';
import { readPosition } from '../env/read-position.js';
import { percent, printTable } from './print.js';

/** Prints the recommended move, and a row for each seat of `position`. */
export function printAnalysis(position: unknown, { action, exact, take, pass }: Analysis): void {
  const { card, tokens, player } = readPosition(position).table;
  const offer = `the ${card} with ${tokens} ${tokens === 1 ? 'token' : 'tokens'} on it`;
  console.log(`Seat ${player} ${pass ? `should ${action}` : 'has no chips and must take'} ${offer}.`);
  const columns = Object.entries({
    'win, take': take.winShares.map(percent),
    'win, pass': pass?.winShares.map(percent),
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
  console.log(exact ? 'The figures are exact.' : 'The figures are estimates.');
}
