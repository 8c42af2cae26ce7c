import { z } from 'zod';
import { resolveAgent, startIsolatedAgent } from '../agents/external/load.js';
import type { OutsideOptions } from '../agents/external/outside.js';
import type { AgentSpec, BuiltInSpec } from '../agents/spec.js';
import { type Agent, type AsyncAgent, isAgent, type Policy, policyOf } from '../env/agent.js';
import type { Rules } from '../env/rules.js';

/** An agent's name, as `loadAgent` takes it, or the agent itself. */
export type AgentChoice = string | Agent | AsyncAgent;

function isAsyncAgent(value: unknown): value is AsyncAgent {
  return (
    typeof value === 'object' && value !== null && 'actBatch' in value && typeof value.actBatch === 'function'
  );
}

function isAgentChoice(value: unknown): value is AgentChoice {
  if (typeof value === 'string') return value !== '';
  return (isAgent(value) || isAsyncAgent(value)) && typeof value.name === 'string';
}

export const agentChoiceSchema = z.custom<AgentChoice>(
  isAgentChoice,
  "expected an agent's name, or an object with a name and an act() or actBatch() method",
);

/** The agents of an evaluation or a tournament, loaded once each and known by their place in these lists. */
export class Entrants {
  readonly names: string[] = [];
  /** Absent for the entrants in `batched`. */
  readonly policies: (Policy | undefined)[] = [];
  readonly batched = new Map<number, AsyncAgent>();
  /** Present for the entrants that another thread can build for itself. */
  readonly specs: (BuiltInSpec | undefined)[] = [];
  private readonly choices: AgentChoice[] = [];

  constructor(
    private readonly rules: Rules,
    private readonly outside: OutsideOptions,
  ) {}

  /** Loads the agents, checks that they can play the rules, and gives their places. */
  async enter(choices: readonly AgentChoice[]): Promise<number[]> {
    for (const choice of choices) {
      if (this.choices.includes(choice)) continue;
      const { agent, spec } = await this.start(choice);
      const place = this.choices.push(choice) - 1;
      this.specs[place] = spec?.kind === 'bot' || spec?.kind === 'model' ? spec : undefined;
      this.names[place] = agent.name;
      if (isAsyncAgent(agent)) this.batched.set(place, agent);
      else this.policies[place] = policyOf(agent);
      this.policies[place]?.checkRules?.(this.rules);
    }
    return choices.map((choice) => this.choices.indexOf(choice));
  }

  private async start(choice: AgentChoice): Promise<{ agent: Agent | AsyncAgent; spec?: AgentSpec }> {
    if (typeof choice !== 'string') return { agent: choice };
    const spec = await resolveAgent(choice);
    return { agent: await startIsolatedAgent(spec, this.outside), spec };
  }

  /** Closes the agents that were loaded here. Those that came as objects are the caller's to close. */
  async close(): Promise<void> {
    for (const [place, agent] of this.batched)
      if (typeof this.choices[place] === 'string') await agent.close();
  }
}
