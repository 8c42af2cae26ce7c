// The sentences that the page and the terminal share.
import type { Table } from '../env/table.js';
import type { Hint, ReviewedMove } from './review.js';
import { type ScoreLine, scoreLines } from './scores.js';
import { type Move, type Session, YOU } from './session.js';

export const NO_COSTLY_MOVES = 'None of your moves cost as much as 1% of win chance.';

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** A number with a true minus sign. */
export function figure(value: number): string {
  return value < 0 ? `−${-value}` : `${value}`;
}

export function signed(value: number): string {
  return value > 0 ? `+${value}` : figure(value);
}

/** Rounding never turns a long shot into a certainty. */
export function chanceText(chance: number): string {
  const whole = Math.round(100 * chance);
  if (whole === 0 && chance > 1e-9) return '<1%';
  return whole === 100 && chance < 1 - 1e-9 ? '>99%' : `${whole}%`;
}

export function describeRun(run: readonly number[]): string {
  return run.length === 1 ? `${run[0]}` : `${run[0]}–${run[run.length - 1]}`;
}

export function describeOffer({ card, tokens }: Pick<Table, 'card' | 'tokens'>): string {
  return `${card} with ${tokens === 0 ? 'no tokens' : counted(tokens, 'token')}`;
}

export function describeMove(move: Move, names: readonly string[]): string {
  const name = names[move.seat];
  if (move.action === 'pass') return `${name} passed.`;
  return `${name} ${move.forced ? 'had no chips and took' : 'took'} ${describeOffer(move)}.`;
}

export function describeHint({ action, exact, take, pass }: Hint): string {
  const chance = exact ? 'Win chance with exact play' : 'Estimated win chance';
  if (pass === null) return `You must take. ${chance}: ${chanceText(take)}.`;
  const hint = `Hint: ${action}. ${chance}: ${chanceText(pass)} if you pass, ${chanceText(take)} if you take.`;
  const atOdds = chanceText(pass) !== chanceText(take) && take > pass !== (action === 'take');
  return atOdds ? `${hint} The advice and the estimates disagree here.` : hint;
}

/** Such as `5 + 12 − 3 chips`. */
export function describeSum({ runs, chips }: ScoreLine): string {
  return `${runs.map(([lowest]) => lowest).join(' + ') || 0} − ${counted(chips, 'chip')}`;
}

export function describeOutcome(match: Session): string {
  const winners = scoreLines(match).filter(({ place }) => place === 1);
  const names = new Intl.ListFormat('en-GB').format(winners.map(({ name }) => name));
  if (winners.length > 1) return `${names} share the win`;
  return winners[0].seat === YOU ? 'You win!' : `${names} wins`;
}

export function describeCost(move: ReviewedMove): string {
  const [made, better] = move.action === 'take' ? ['took', 'Passing'] : ['passed on', 'Taking'];
  const chances = `${chanceText(move.chance + move.cost)} to win, against ${chanceText(move.chance)}`;
  return `You ${made} ${describeOffer(move)}. ${better} gave ${chances}.`;
}
