// The sentences that the page and the terminal share.
import type { Table } from '../env/table.js';
import { counted } from '../input/count.js';
import type { Hint, ReviewedMove } from './review.js';
import { type ScoreLine, scoreLines } from './scores.js';
import { type GameLog, type Move, YOUR_NAME } from './session.js';

export const NO_COSTLY_MOVES = 'No move was clearly worse than the other choice.';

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

function lowerFirst(text: string): string {
  return text[0].toLowerCase() + text.slice(1);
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

export function describeHint({ action, reason, close, margin, exact, take, pass }: Hint): string {
  const chance = exact ? 'Win chance with exact play' : 'Win chance';
  if (pass === null) return `You must take. ${chance}: ${chanceText(take)}.`;
  const figures = `${chance}: ${chanceText(pass)} if you pass, ${chanceText(take)} if you take`;
  if (!close) return `Hint: ${action}. ${reason} ${figures}.`;
  // Rounded up, so that the two figures never look further apart than this.
  const within = `${Math.max(1, Math.ceil(100 * margin))}%`;
  return `Too close to call. ${figures}, give or take ${within}. The coach would ${action}: ${lowerFirst(reason)}`;
}

/** Such as `5 + 12 − 3 chips`. */
export function describeSum({ runs, chips }: ScoreLine): string {
  return `${runs.map(([lowest]) => lowest).join(' + ') || 0} − ${counted(chips, 'chip')}`;
}

export function describeOutcome(log: GameLog): string {
  const winners = scoreLines(log).filter(({ place }) => place === 1);
  const names = new Intl.ListFormat('en-GB').format(winners.map(({ name }) => name));
  if (winners.length > 1) return `${names} share the win`;
  return names === YOUR_NAME ? 'You win!' : `${names} wins`;
}

/** Says which move was made, and then which was better. */
export function describeCost(move: ReviewedMove, name: string): string {
  const { action, turn, hint, chance, cost, threwWin } = move;
  const [made, better] = action === 'take' ? ['took', 'Passing'] : ['passed on', 'Taking'];
  const played = `Card ${turn}: ${name === YOUR_NAME ? 'you' : name} ${made} the ${describeOffer(move)}.`;
  if (threwWin) return `${played} That gave up a certain win. ${hint.reason}`;
  return `${played} ${better} was better: ${chanceText(chance + cost)} to win, against ${chanceText(chance)}. ${hint.reason}`;
}

/** As in "Your chance of winning". */
export function possessive(name: string): string {
  return name === YOUR_NAME ? 'Your' : `${name}'s`;
}

/** An error's message, as a sentence for the page. */
export function sentence(message: string): string {
  return message.replace(/^./, (first) => first.toUpperCase()).replace(/[^.?]$/, '$&.');
}
