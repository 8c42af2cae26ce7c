import { isDeepStrictEqual } from 'node:util';
import { describeAgent, OPPONENTS } from '../../agents/descriptions.js';
import { resolveAgent, startAgent } from '../../agents/external/load.js';
import { asBuiltInName } from '../../agents/external/names.js';
import { NetworkPolicy } from '../../agents/network.js';
import {
  type AgentSpec,
  botPolicy,
  buildAgent,
  type BuiltInSpec,
  builtInSpec,
  isBuiltIn,
  type ModelSpec,
  splitSearch,
} from '../../agents/spec.js';
import { type Agent, type AsyncAgent, type Policy, policyOf } from '../../env/agent.js';
import { type Position, positionOf } from '../../env/position.js';
import { readPosition } from '../../env/read-position.js';
import { resolveRules } from '../../env/rules.js';
import { Table } from '../../env/table.js';
import { didYouMean, InputError, quote } from '../../input/errors.js';
import { withProblemCode } from '../http/problem.js';
import type { Settings } from '../options.js';
import type { AgentSummary } from './schemas.js';

const BUILT_IN = [...OPPONENTS, 'champion-1', 'champion-2', 'champion-3'];

/** A short position at a table that an agent plays: the first card, after a round of passes. */
export function examplePosition({
  players = [3],
  rules = ['standard'],
}: Pick<AgentSummary, 'players' | 'rules'> = {}): Position {
  const table = new Table(resolveRules(players[0], rules[0]));
  const { cards } = table.rules;
  table.flip(cards[cards.length >> 1]);
  while (table.tokens < table.players) table.pass();
  table.hasHistory = false;
  return positionOf(table);
}

/** An agent as it is being served. A reload makes a new one, so a request sees one model from start to end. */
export type ServedAgent = LocalAgent | ServedBot;

export interface LocalAgent {
  readonly agent: Agent;
  readonly policy: Policy;
  /** An agent that was given as an object has none, and so stays on the main thread. */
  readonly spec?: BuiltInSpec;
}

/** A file or a program, in its process. */
export interface ServedBot {
  readonly agent: AsyncAgent;
  readonly policy?: undefined;
  readonly spec: AgentSpec;
}

function servedAgent(spec: BuiltInSpec, network?: NetworkPolicy): LocalAgent {
  const agent = buildAgent(spec, network);
  return { agent, policy: agent.policy, spec };
}

/** Tries the model on one position, so that one whose training diverged is refused before any client meets it. */
function checkedModel(spec: ModelSpec): ServedAgent {
  const network = new NetworkPolicy(spec.name, spec.model);
  network.evaluate(readPosition(examplePosition(spec.model.metadata)).table);
  return servedAgent(spec, network);
}

function modelSpecOf(served: ServedAgent | undefined): ModelSpec | undefined {
  return served?.spec?.kind === 'model' ? served.spec : undefined;
}

/** `builtIn` is its name in this package, if it has one. Any other source is no client's business. */
function summaryOf(name: string, served: ServedAgent, builtIn = ''): AgentSummary {
  const { playouts, checksum } = served.policy ?? {};
  const metadata = modelSpecOf(served)?.model.metadata;
  const plain = checksum ? 'model' : 'bot';
  return {
    name,
    description:
      describeAgent(builtIn) ?? `Is a ${plain} of this server's own${playouts ? ', and looks ahead' : ''}.`,
    kind: playouts ? 'search' : plain,
    winShares: served.policy?.hasWinShares ?? false,
    ...(playouts ? { playouts } : {}),
    ...(checksum && { checksum }),
    ...(metadata && { players: metadata.players, rules: metadata.rules }),
    ...(metadata?.houseRules && { houseRules: true }),
  };
}

/** The agents that requests may name. Only `load` and `reload` touch the disk, and no request reaches them. */
export class AgentRegistry {
  /** By served name: what the operator called each model that may change on disk. */
  readonly sources = new Map<string, string>();
  private readonly agents = new Map<string, ServedAgent>();
  /** By served name. */
  private readonly builtInNames = new Map<string, string>();
  /** The `+anyrules` form of each model that a request has asked it of. A network is too costly to build each time. */
  private readonly withAnyRules = new WeakMap<ModelSpec, ServedAgent>();

  private constructor(
    readonly defaultName: string,
    readonly timeout: number,
  ) {}

  /** The given agents, the first being the default, and then the built-in ones whose names are still free. */
  static async load({
    models: given,
    timeout,
  }: Pick<Settings, 'models' | 'timeout'>): Promise<AgentRegistry> {
    const [first = 'champion'] = given.keys();
    const registry = new AgentRegistry(first, timeout);
    try {
      for (const [name, source] of given) await registry.add(name, source);
      for (const name of BUILT_IN) if (!given.has(name)) await registry.add(name, asBuiltInName(name));
      return registry;
    } catch (error) {
      await registry.close();
      throw error;
    }
  }

  private async add(name: string, source: string | Agent): Promise<void> {
    if (typeof source !== 'string') {
      this.agents.set(name, { agent: source, policy: policyOf(source) });
      return;
    }
    const found = await resolveAgent(source);
    if (isBuiltIn(source)) this.builtInNames.set(name, found.name);
    // Under the served name, so that no message to a client tells the folder.
    const spec = { ...found, name };
    if (spec.kind === 'model') {
      this.agents.set(name, checkedModel(spec));
      if (!isBuiltIn(source)) this.sources.set(name, source);
    } else if (spec.kind === 'bot') {
      this.agents.set(name, servedAgent(spec));
    } else if (spec.kind === 'url') {
      throw new InputError(`agent ${quote(name)} is a URL, which cannot be served: call that server itself`);
    } else {
      const agent = (await startAgent(spec, { ask: 'async', timeout: this.timeout })) as AsyncAgent;
      this.agents.set(name, { agent, spec });
    }
  }

  /** Reads a model's folder again, and tells whether it had changed. If it is damaged, this throws and the old one stays. */
  async reload(name: string, source: string): Promise<boolean> {
    const spec = await resolveAgent(source);
    if (spec.kind !== 'model') throw new InputError(`${quote(source)} is no longer a model`);
    const old = modelSpecOf(this.agents.get(name));
    if (isDeepStrictEqual(spec.model, old?.model)) return false;
    this.agents.set(name, checkedModel({ ...spec, name }));
    return true;
  }

  find(name = this.defaultName): ServedAgent {
    return this.agents.get(name) ?? withProblemCode('unknown_agent', () => this.derive(name));
  }

  /** An agent that is not listed, yet needs no file: a bot with another number, or a served model with a suffix. */
  private derive(name: string): ServedAgent {
    const { base, anyRules, search } = splitSearch(name);
    const served = this.agents.get(base);
    const spec = modelSpecOf(served);
    if (served && spec && !spec.search) {
      const plain = anyRules ? this.anyRulesOf(spec) : served;
      return servedAgent({ ...(plain.spec as ModelSpec), search }, plain.policy as NetworkPolicy);
    }
    if (served) {
      const suffix = name.slice(base.length);
      throw new InputError(
        `agent ${quote(name)} needs a plain model before ${quote(suffix)}, as in "champion+search"`,
      );
    }
    if (botPolicy(base)) return servedAgent(builtInSpec(name));
    const names = [...this.agents.keys()];
    const hint = didYouMean(base, names) || ` Expected one of: ${names.join(', ')}.`;
    throw new InputError(`unknown agent ${quote(base)}.${hint}`);
  }

  private anyRulesOf(spec: ModelSpec): ServedAgent {
    const served =
      this.withAnyRules.get(spec) ?? servedAgent(builtInSpec(`${spec.name}+anyrules`, spec.model));
    this.withAnyRules.set(spec, served);
    return served;
  }

  /** Ends the processes that it started. An agent that was given as an object is the caller's to close. */
  async close(): Promise<void> {
    for (const { agent, spec } of this.agents.values()) if (spec) await agent.close?.();
  }

  list(): AgentSummary[] {
    return Array.from(this.agents, ([name, served]) => summaryOf(name, served, this.builtInNames.get(name)));
  }
}
