import { existsSync } from 'node:fs';
import * as z from 'zod';
import { BlockingAgent } from '../agents/external/blocking-agent.js';
import { resolveAgent, startAgent } from '../agents/external/load.js';
import { outsideSpec, readName } from '../agents/external/names.js';
import { OutsideAgent, type OutsideOptions } from '../agents/external/outside.js';
import { type AgentSpec, baseOf, type BuiltInSpec } from '../agents/spec.js';
import { type Agent, type AsyncAgent, isAgent, PolicyAgent } from '../env/agent.js';
import type { Rules } from '../env/rules.js';
import { InputError, quote } from '../input/errors.js';
import { withoutQuery } from '../io/secrets.js';
import { moduleDigest } from '../io/user-module.js';
import { withoutPrefix } from '../models/sources.js';

/** An agent's name, as `loadAgent` takes it and perhaps after `NAME=`, or the agent itself. */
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

/** Takes `NAME=` off the front of a name. A path that exists stays whole, since sweeps make folders like `gamma=1`. */
export function splitLabel(text: string): { label?: string; source: string } {
  const [, label, source] = /^([\p{L}\p{N}_][\p{L}\p{N}_. -]*)=(.+)$/su.exec(text) ?? [];
  if (!label || existsSync(baseOf(text).replace(/@\w+$/, ''))) return { source: text };
  return { label, source };
}

export function nameOf(choice: AgentChoice): string {
  if (typeof choice !== 'string') return choice.name;
  const { label, source } = splitLabel(choice);
  return label ?? withoutQuery(withoutPrefix(source));
}

/** Which of a file, a program and a URL a name stands for, if any. */
export function outsideKindOf(name: string): AgentSpec['kind'] | undefined {
  return outsideSpec(splitLabel(name).source)?.kind;
}

export function isOutside(choice: AgentChoice): boolean {
  if (typeof choice === 'string') return outsideKindOf(choice) !== undefined;
  return choice instanceof OutsideAgent || choice instanceof BlockingAgent;
}

/** Refuses a name that stands for nothing, such as a path that does not exist. It loads nothing. */
export async function checkExists(choice: AgentChoice): Promise<void> {
  if (typeof choice !== 'string') return;
  const { source } = splitLabel(choice);
  const read = readName(source);
  const path = read.kind === 'module' ? read.path : read.kind === 'folder' ? read.folder : undefined;
  // That says what is missing, and suggests a name.
  if (path !== undefined && !existsSync(path)) await resolveAgent(source);
}

/** The agents of some matches, loaded once each and known by their place in these lists. */
export class Entrants {
  readonly names: string[] = [];
  /** Of a model's weights, or of a file's source. */
  readonly checksums: (string | undefined)[] = [];
  /** Absent for the entrants in `batched`. */
  readonly agents: (Agent | undefined)[] = [];
  readonly batched = new Map<number, AsyncAgent>();
  /** Present for the entrants that another thread can build for itself. */
  readonly specs: (BuiltInSpec | undefined)[] = [];
  private readonly choices: AgentChoice[] = [];

  constructor(
    private readonly rules: Rules,
    private readonly outside: OutsideOptions,
    private readonly onWarning?: (warning: string) => void,
  ) {}

  /** Loads the agents, checks that they can play the rules, and gives their places. */
  async enter(choices: readonly AgentChoice[]): Promise<number[]> {
    for (const choice of choices) {
      if (this.choices.includes(choice)) continue;
      const { agent, spec } = await this.start(choice);
      if (agent instanceof PolicyAgent)
        for (const warning of agent.policy.checkRules(this.rules)) this.onWarning?.(warning);
      const place = this.choices.push(choice) - 1;
      this.specs[place] = spec?.kind === 'bot' || spec?.kind === 'model' ? spec : undefined;
      this.names[place] = agent.name;
      if (agent instanceof PolicyAgent) this.checksums[place] = agent.policy.checksum || undefined;
      if (spec?.kind === 'module') this.checksums[place] = `sha256:${moduleDigest(spec.path)}`;
      if (isAsyncAgent(agent)) this.batched.set(place, agent);
      else this.agents[place] = agent;
    }
    return choices.map((choice) => this.choices.indexOf(choice));
  }

  /** Closes the agents that were loaded here. Those that came as objects are the caller's to close. */
  async close(): Promise<void> {
    const own = [...this.batched].filter(([place]) => typeof this.choices[place] === 'string');
    await Promise.all(own.map(([, agent]) => agent.close()));
  }

  private async start(choice: AgentChoice): Promise<{ agent: Agent | AsyncAgent; spec?: AgentSpec }> {
    if (typeof choice !== 'string') return { agent: choice };
    const { label, source } = splitLabel(choice);
    if (label !== undefined && this.names.includes(label))
      throw new InputError(`agent ${quote(label)} is entered twice, expected different names`);
    const spec = { ...(await resolveAgent(source)), name: label ?? withoutPrefix(source) };
    return { agent: await startAgent(spec, { ...this.outside, ask: 'async' }), spec };
  }
}
