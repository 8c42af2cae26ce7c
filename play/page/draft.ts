// The new-game form: what it holds, whom it offers, and how a link or the last game fills it in.
import { describeAgent } from '../../agents/descriptions.js';
import { closest } from 'fastest-levenshtein';
import { Game } from '../../env/game.js';
import {
  describeRules,
  isRulesName,
  isSameRules,
  MIN_PLAYERS,
  resolveRules,
  type RulesName,
  type RulesOptions,
  rulesOptionsOf,
} from '../../env/rules.js';
import { didYouMean, quote } from '../../input/errors.js';
import { LEVELS } from '../../models/sources.js';
import type { GameLog } from '../session.js';
import { type Backend, plays, type Roster } from './backends.js';
import type { Deal, ReadLink } from './link.js';

export const MODES = ['vs computer', 'at a real table', 'from text'] as const;

export interface Draft extends Omit<ReadLink, 'problems'> {
  readonly mode: (typeof MODES)[number];
  /** The players at a real table, and which of them starts. */
  readonly names: readonly string[];
  readonly first: number;
  /** The last real table's own rules, and whether they are chosen in place of `rules`. */
  readonly house?: { readonly rules: RulesOptions; readonly chosen: boolean };
  /** A game to open. */
  readonly text: string;
  readonly problem?: string;
}

/** What to expect of an opponent, to follow its name. A server may have its own agent under a built-in name. */
export function descriptionIn(roster: Roster, agent: string): string {
  const line = roster.agents.find(({ name }) => name === agent)?.description ?? describeAgent(agent) ?? '';
  return line.charAt(0).toLowerCase() + line.slice(1);
}

function offers(roster: Roster, agent: string): boolean {
  return roster.agents.some(({ name }) => name === agent);
}

/** The opponents that the form lists. A past champion is a yardstick, not a level. */
export function choicesIn(roster: Roster): string[] {
  return roster.agents.map(({ name }) => name).filter((name) => !/^champion-\d+$/.test(name));
}

/** Whom the form starts on: the server's own agent if it was given one, or else the gentlest level. */
function firstOpponent(roster: Roster): string {
  return roster.default === 'champion' && offers(roster, LEVELS[0]) ? LEVELS[0] : roster.default;
}

/** Why this table could not be played, if it could not. */
export function objectionTo({ opponents, rules }: Omit<Deal, 'seed'>, roster: Roster): string | undefined {
  const players = opponents.length + 1;
  const table = resolveRules(players, rules);
  for (const name of opponents) {
    const agent = roster.agents.find((offered) => offered.name === name);
    if (agent?.players?.includes(players) === false) {
      return `${quote(name)} plays with ${agent.players.join(' or ')} players, not ${players}.`;
    }
    if (agent?.houseRules) continue;
    if (agent?.rules?.some((choice) => isSameRules(table, resolveRules(players, choice))) === false) {
      return `${quote(name)} does not play the ${rules} rules.`;
    }
  }
  return undefined;
}

export function blankDraft(roster: Roster): Draft {
  const opponent = firstOpponent(roster);
  return {
    mode: MODES[0],
    opponents: [opponent, opponent],
    rules: 'standard',
    names: ['', '', ''],
    first: 0,
    text: '',
  };
}

/** The form's fields for another game at the same real table. */
export function sameTable({ names, table }: GameLog): Partial<Draft> {
  const name = describeRules(table.rules);
  const rules: RulesName = isRulesName(name) ? name : 'standard';
  const house = rules === name ? undefined : { rules: rulesOptionsOf(table.rules), chosen: true };
  return { mode: 'at a real table', names, first: 0, rules, house };
}

/** The form as a link fills it in, or a saved game's. It has a `problem` unless that can be played as it stands. */
export async function draftOf(
  { problems, ...link }: ReadLink,
  roster: Roster,
  backend: Backend,
  isSaved: boolean,
): Promise<Draft> {
  const blank = blankDraft(roster);
  const listed = choicesIn(roster);
  const notes = [...problems];
  let { opponents } = link;
  const players = Math.max(MIN_PLAYERS, opponents.length + 1);
  const position = Game.deal({ players, rules: link.rules, seed: 0 }).position();
  for (const name of new Set(opponents)) {
    if (offers(roster, name) || (await plays(backend, name, position))) continue;
    notes.push(
      isSaved
        ? `Your saved game is against ${quote(name)}, who is no longer an opponent here. It stays among the saved games.`
        : `The link's "vs" is ${quote(name)}, which is no opponent here.${didYouMean(name, listed)}`,
    );
    opponents = opponents.map((other) => (other === name ? closest(name, listed) : other));
  }
  if (link.seed === undefined) notes.push('Deal will shuffle new cards.');
  const draft = { ...blank, ...link, opponents: [...opponents, ...blank.opponents.slice(opponents.length)] };
  return { ...draft, problem: [...notes, objectionTo(draft, roster) ?? ''].join(' ').trim() || undefined };
}
