import type { Analysis } from '../agents/advice/analysis.js';
import type { Objective } from '../agents/solver/solver.js';
import { readPosition } from '../env/read-position.js';
import { percent, printTable } from './print.js';

/** Prints the recommended move, and a row for each seat of `position`. */
export function printAnalysis(position: unknown, analysis: Analysis, objective: Objective): void {
  const { action, reason, close, margin, exact, take, pass } = analysis;
  const { card, tokens, player } = readPosition(position).table;
  const offer = `the ${card} with ${tokens} ${tokens === 1 ? 'token' : 'tokens'} on it`;
  const verb = close ? 'may as well' : 'should';
  const advice = pass ? `${verb} ${action} ${offer}. ${reason}` : `has no chips and must take ${offer}.`;
  console.log(`${close ? 'Too close to call. ' : ''}Seat ${player} ${advice}`);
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
  const within = objective === 'win' ? percent(margin) : `${margin.toFixed(1)} points`;
  const doubt = pass && margin > 0 ? ` The gap between seat ${player}'s two moves is good to ${within}.` : '';
  console.log(exact ? 'The figures are exact.' : `The figures are estimates.${doubt}`);
}
