import { isDeepStrictEqual } from 'node:util';
import { resolveAgent, startAgent } from '../../agents/external/load.js';
import { NetworkPolicy } from '../../agents/network.js';
import {
  type AgentSpec,
  botPolicy,
  buildAgent,
  type BuiltInSpec,
  builtInSpec,
  type ModelSpec,
  splitSearch,
} from '../../agents/spec.js';
import { type Agent, type Policy, policyOf } from '../../env/agent.js';
import { didYouMean, InputError, quote } from '../../input/errors.js';
import { loadModel } from '../../models/files/load.js';
import { isShipped, LEVELS } from '../../models/shipped.js';
import { blaming } from '../http/problem.js';
import type { AgentSummary } from './schemas.js';

const BUILT_IN = [...LEVELS, 'random', 'threshold:5', 'advice', 'mcts'];

/** An agent as it is being served. A reload makes a new entry, so a request sees one model from start to end. */
export interface Entry {
  readonly agent: Agent;
  readonly policy: Policy;
  /** An agent that was given as an object has none, and so stays on the main thread. */
  readonly spec?: AgentSpec;
}

function entryOf(spec: BuiltInSpec, network?: NetworkPolicy): Entry {
  const agent = buildAgent(spec, network);
  return { agent, policy: agent.policy, spec };
}

function modelSpecOf(entry: Entry | undefined): ModelSpec | undefined {
  return entry?.spec?.kind === 'model' ? entry.spec : undefined;
}

function summaryOf(name: string, entry: Entry): AgentSummary {
  const { playouts, checksum } = entry.policy;
  const metadata = modelSpecOf(entry)?.model.metadata;
  const plain = checksum === undefined ? 'bot' : 'model';
  return {
    name,
    kind: playouts === undefined ? plain : 'search',
    winShares: entry.policy.winShares !== undefined,
    ...(playouts !== undefined && { playouts }),
    ...(checksum !== undefined && { checksum }),
    ...(metadata && { players: metadata.players, rules: metadata.rules }),
  };
}

/** The agents that requests may name. Only `load` and `reload` touch the disk, and no request reaches them. */
export class Roster {
  /** By name: the folder of each model that was given at the start. */
  readonly folders = new Map<string, string>();
  private readonly entries = new Map<string, Entry>();

  private constructor(readonly defaultName: string) {}

  /** The given agents, the first being the default, and then the built-in ones whose names are still free. */
  static async load(given: ReadonlyMap<string, string | Agent>): Promise<Roster> {
    const [first = 'champion'] = given.keys();
    const roster = new Roster(first);
    for (const [name, source] of given) await roster.add(name, source);
    for (const name of BUILT_IN) if (!given.has(name)) await roster.add(name, name);
    return roster;
  }

  private async add(name: string, source: string | Agent): Promise<void> {
    if (typeof source !== 'string') {
      this.entries.set(name, { agent: source, policy: policyOf(source) });
      return;
    }
    // Under the served name, so that no message to a client tells the folder.
    const spec = { ...(await resolveAgent(source)), name };
    const agent = await startAgent(spec);
    this.entries.set(name, { agent, policy: policyOf(agent), spec });
    const { base } = splitSearch(source);
    if (spec.kind === 'model' && !isShipped(base)) this.folders.set(name, base);
  }

  /** Reads a model's folder again, and tells whether it had changed. If it is damaged, this throws and the old one stays. */
  async reload(name: string, folder: string): Promise<boolean> {
    const model = await loadModel(folder);
    const old = modelSpecOf(this.entries.get(name));
    if (isDeepStrictEqual(model.metadata, old?.model.metadata)) return false;
    this.entries.set(name, entryOf({ kind: 'model', name, model, search: old?.search }));
    return true;
  }

  find(name = this.defaultName): Entry {
    return this.entries.get(name) ?? blaming('unknown_agent', () => this.derive(name));
  }

  /** An agent that is not listed, yet needs no file: a bot with another number, or a served model with search. */
  private derive(name: string): Entry {
    const { base, search } = splitSearch(name);
    const entry = this.entries.get(base);
    const spec = modelSpecOf(entry);
    if (spec && entry?.policy instanceof NetworkPolicy) return entryOf({ ...spec, search }, entry.policy);
    if (entry && search) {
      throw new InputError(
        `agent ${quote(name)} needs a plain model before "+search", as in "champion+search"`,
      );
    }
    if (botPolicy(base)) return entryOf(builtInSpec(name));
    const names = [...this.entries.keys()];
    const hint = didYouMean(base, names) || ` Expected one of: ${names.join(', ')}.`;
    throw new InputError(`unknown agent ${quote(base)}.${hint}`);
  }

  list(): AgentSummary[] {
    return Array.from(this.entries, ([name, entry]) => summaryOf(name, entry));
  }
}
