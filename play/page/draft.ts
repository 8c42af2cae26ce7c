import { Game } from '../../env/game.js';
import { MIN_PLAYERS } from '../../env/rules.js';
import { didYouMean, quote } from '../../input/errors.js';
import { type Backend, RequestError } from './backend.js';
import { type Deal, nearest, type ReadLink } from './link.js';
import { choicesIn, firstOpponent, objectionTo, offers, type Roster } from './roster.js';

export const MODES = ['vs computer', 'at a real table'] as const;

/** The new-game form. */
export interface Draft extends Omit<Deal, 'seed'> {
  readonly mode: (typeof MODES)[number];
  /** That of a link which could not be played as it stood. */
  readonly seed?: number;
  /** The players at a real table, and which of them starts. */
  readonly names: readonly string[];
  readonly first: number;
  readonly problem?: string;
}

export function blankDraft(roster: Roster): Draft {
  const opponent = firstOpponent(roster);
  return {
    mode: MODES[0],
    opponents: [opponent, opponent],
    rules: 'standard',
    names: ['', '', ''],
    first: 0,
  };
}

/** Only the backend knows every name that it can play besides those that it lists, such as `threshold:7`. */
async function plays(backend: Backend, name: string, { opponents, rules }: ReadLink): Promise<boolean> {
  const players = Math.max(MIN_PLAYERS, opponents.length + 1);
  try {
    await backend.act(Game.deal({ players, rules, seed: 0 }).position(), name, 0);
    return true;
  } catch (error) {
    if (error instanceof RequestError && error.kind === 'refused') return false;
    throw error;
  }
}

/** The form as a link fills it in. It has a `problem` unless the link can be played as it stands. */
export async function draftOf(
  { problems, ...link }: ReadLink,
  roster: Roster,
  backend: Backend,
): Promise<Draft> {
  const blank = blankDraft(roster);
  const listed = choicesIn(roster);
  const notes = [...problems];
  let { opponents } = link;
  for (const name of new Set(opponents)) {
    if (offers(roster, name) || (await plays(backend, name, { ...link, problems }))) continue;
    notes.push(`The link's "vs" is ${quote(name)}, which is no opponent here.${didYouMean(name, listed)}`);
    const meant = nearest(name, listed) ?? firstOpponent(roster);
    opponents = opponents.map((other) => (other === name ? meant : other));
  }
  const draft = { ...blank, ...link, opponents: [...opponents, ...blank.opponents.slice(opponents.length)] };
  return { ...draft, problem: [...notes, objectionTo(draft, roster) ?? ''].join(' ').trim() || undefined };
}
