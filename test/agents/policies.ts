import { PolicyAgent, type Policy, Rule } from '../../env/agent.js';
import { Random } from '../../env/random.js';

/** A policy of one function, with any other members replaced. */
export function policyFrom({ takeChance, ...members }: Pick<Policy, 'takeChance'> & Partial<Policy>): Policy {
  return Object.assign(new Rule(takeChance), members);
}

export function agentFrom(name: string, members: Parameters<typeof policyFrom>[0]) {
  return new PolicyAgent(name, policyFrom(members));
}

export function winSharesOf(policy: Policy, table: Parameters<Policy['takeChance']>[0]) {
  return policy.assess([table], [new Random(0)])[0].winShares!;
}
