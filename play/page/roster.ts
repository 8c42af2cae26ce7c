import { z } from 'zod';
import { isSameRules, resolveRules, rulesChoiceSchema } from '../../env/rules.js';
import { quote } from '../../input/errors.js';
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

/** The agents that the server offers. */
export type Roster = z.output<typeof rosterSchema>;

export function offers(roster: Roster, agent: string): boolean {
  return roster.agents.some(({ name }) => name === agent);
}

/** Why the server could not play this table, if it could not. */
export function objectionTo({ opponents, rules }: Omit<Deal, 'seed'>, roster: Roster): string | undefined {
  const players = opponents.length + 1;
  const table = resolveRules(players, rules);
  for (const name of opponents) {
    const agent = roster.agents.find((offered) => offered.name === name);
    if (!agent) return `This server has no opponent called ${quote(name)}.`;
    if (agent.players?.includes(players) === false) {
      return `${quote(name)} plays with ${agent.players.join(' or ')} players, not ${players}.`;
    }
    if (agent.rules?.some((choice) => isSameRules(table, resolveRules(players, choice))) === false) {
      return `${quote(name)} does not play the ${rules} rules.`;
    }
  }
  return undefined;
}
