// The sentences that the page and the terminal share.
import { YOUR_NAME } from '../agents/advice/reasons.js';
import type { Action } from '../env/action.js';
import type { Table } from '../env/table.js';
import { counted } from '../input/count.js';
import type { Hint, ReviewedMove, ScoreLine } from './review.js';
import { type GameLog, isSeries, type Move } from './session.js';

export const NO_COSTLY_MOVES = 'No move was clearly worse than the other choice.';

/** A number with a true minus sign. */
export function figure(value: number): string {
  return value < 0 ? `−${-value}` : `${value}`;
}

export function signed(value: number): string {
  return value > 0 ? `+${value}` : figure(value);
}

/** Neither rounding nor a sample that missed the rare decks turns a long shot into a certainty. */
export function chanceText(chance: number, sampled = false): string {
  const whole = Math.round(100 * chance);
  if (whole === 0 && (sampled || chance > 1e-9)) return '<1%';
  return whole === 100 && (sampled || chance < 1 - 1e-9) ? '>99%' : `${whole}%`;
}

/** The chance after a move. A close call has one for both, since the gap between them is noise. */
export function chanceAfter({ take, pass, close, exact, winInHand }: Hint, action: Action): string {
  if (close) return chanceText((take + (pass ?? take)) / 2, true);
  return action === 'take' ? chanceText(take, !exact && !winInHand) : chanceText(pass ?? take, !exact);
}

export function describeRun(run: readonly number[]): string {
  return run.length === 1 ? `${run[0]}` : `${run[0]}–${run[run.length - 1]}`;
}

export function describeOffer({ card, tokens }: Pick<Table, 'card' | 'tokens'>): string {
  return `${card} with ${tokens === 0 ? 'no tokens' : counted(tokens, 'token')}`;
}

/** It tells nobody but the person that a take was forced, since the others' chips are hidden. */
export function describeMove(move: Move, names: readonly string[]): string {
  const name = names[move.seat];
  if (move.action === 'pass') return `${name} passed.`;
  return `${name} ${move.forced && name === YOUR_NAME ? 'had no chips and took' : 'took'} ${describeOffer(move)}.`;
}

export function describeHint(hint: Hint): string {
  const { action, reason, close, exact, strangers, profiled } = hint;
  const [take, pass] = [chanceAfter(hint, 'take'), chanceAfter(hint, 'pass')];
  const assumed = profiled ? ', going by the earlier games' : strangers ? ', assuming strong players' : '';
  const chance = `Win chance${exact ? ' with exact play' : assumed}`;
  if (hint.pass === null) return `You must take. ${chance}: ${take}.`;
  if (close) return `Too close to call. The coach would ${action}. ${reason} ${chance}: ${take} either way.`;
  return `Hint: ${action}. ${reason} ${chance}: ${pass} if you pass, ${take} if you take.`;
}

/** Such as `5 + 12 − 3 chips`. */
export function describeSum({ runs, chips }: ScoreLine): string {
  return `${runs.map(([lowest]) => lowest).join(' + ') || 0} − ${counted(chips, 'chip')}`;
}

/** Who has won a game that is over, or the series if the game decides one. */
export function describeOutcome(log: GameLog): string {
  const { table, earlier } = log;
  const winners = log.names.filter((_, seat) => table.winShare(seat) > 0);
  const names = new Intl.ListFormat('en-GB').format(winners);
  const prize = table.totals ? 'the series' : isSeries(log) && `game ${earlier.length + 1}`;
  if (winners.length > 1) return `${names} share ${prize || 'the win'}`;
  const what = prize ? ` ${prize}` : '';
  return names === YOUR_NAME ? `You win${what}!` : `${names} wins${what}`;
}

/** Such as `Game 2 of 3`. */
export function describeGame({ earlier, series }: GameLog): string {
  return `Game ${earlier.length + 1}${series ? ` of ${series}` : ''}`;
}

/** What the series changes about this game. */
export function describeStakes({ table, agents, earlier }: GameLog): string {
  if (earlier.length === 0) return 'The lowest total wins.';
  if (agents.some(Boolean)) {
    return table.totals
      ? 'Opponents, hints and the review play for the total, and get the earlier games.'
      : 'Opponents that read their rivals get the earlier games.';
  }
  return `Hints ${table.totals ? 'and the review play for the total, and ' : ''}read the players from the earlier games.`;
}

/** As in "Your chance of winning". */
export function describeChance({ table, names }: GameLog, seat: number): string {
  const whose = names[seat] === YOUR_NAME ? 'Your' : `${names[seat]}'s`;
  return `${whose} chance of winning${table.totals ? ' the series' : ''}`;
}

/** Says which move was made, and then which was better. */
export function describeCost(move: ReviewedMove, name: string): string {
  const { action, turn, hint, threwWin } = move;
  const [made, better] = action === 'take' ? ['took', 'Passing'] : ['passed on', 'Taking'];
  const played = `Card ${turn}: ${name === YOUR_NAME ? 'you' : name} ${made} the ${describeOffer(move)}.`;
  if (threwWin) return `${played} That gave up a certain win. ${hint.reason}`;
  return `${played} ${better} was better: ${chanceAfter(hint, hint.action)} to win, against ${chanceAfter(hint, action)}. ${hint.reason}`;
}

/** An error's message, as a sentence for the page. */
export function sentence(message: string): string {
  return message.replace(/^./, (first) => first.toUpperCase()).replace(/[^.?]$/, '$&.');
}
