import { z } from 'zod';
import { isSameRules, resolveRules, rulesChoiceSchema } from '../../env/rules.js';
import { quote } from '../../input/errors.js';
import { LEVELS } from '../../models/shipped.js';
import type { Deal } from './link.js';

export const rosterSchema = z.object({
  default: z.string(),
  agents: z.array(
    z.object({
      name: z.string(),
      players: z.array(z.int()).optional(),
      rules: z.array(rulesChoiceSchema).optional(),
    }),
  ),
});

/** The agents on offer. */
export type Roster = z.output<typeof rosterSchema>;

const DESCRIPTIONS: Record<(typeof LEVELS)[number] | 'random' | 'advice' | 'mcts', string> = {
  beginner: 'has just learnt the rules, and is the one to start with.',
  easy: 'plays sensibly, but often misjudges what a card is worth.',
  medium: 'plays a sound game, with a slip now and then.',
  hard: 'makes few mistakes.',
  champion: 'is the strongest. It counts chips and reads your habits.',
  random: 'tosses a coin.',
  advice: 'follows four classic tips.',
  mcts: 'imagines many games before each move.',
};

/** What to expect of an opponent, to follow its name. */
export function describeAgent(name: string): string {
  const [, limit] = /^threshold:(.+)/.exec(name) ?? [];
  if (limit) return `takes any card that raises its score by ${limit} or less.`;
  const [, model] = /^(.+)\+search/.exec(name) ?? [];
  if (model) return `plays as ${model} does, and looks ahead.`;
  return new Map(Object.entries(DESCRIPTIONS)).get(name) ?? "is one of this server's own agents.";
}

export function offers(roster: Roster, agent: string): boolean {
  return roster.agents.some(({ name }) => name === agent);
}

/** The opponents that the form lists. A past champion is a yardstick, not a level. */
export function choicesIn(roster: Roster): string[] {
  return roster.agents.map(({ name }) => name).filter((name) => !/^champion-\d+$/.test(name));
}

/** Whom the form starts on: the server's own agent if it was given one, or else the gentlest level. */
export function firstOpponent(roster: Roster): string {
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
    if (agent?.rules?.some((choice) => isSameRules(table, resolveRules(players, choice))) === false) {
      return `${quote(name)} does not play the ${rules} rules.`;
    }
  }
  return undefined;
}
