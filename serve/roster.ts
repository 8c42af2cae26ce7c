import { isDeepStrictEqual } from 'node:util';
import { loadLocalAgent } from '../agents/load.js';
import { baselinePolicy } from '../agents/local.js';
import { NetworkPolicy } from '../agents/network.js';
import { type Agent, type Policy, PolicyAgent, policyOf } from '../env/agent.js';
import { didYouMean, quote } from '../env/errors.js';
import { loadModel } from '../models/load-model.js';
import type { Model } from '../models/model.js';
import { LEVELS, modelFolder } from '../models/shipped.js';
import { blaming, Problem } from './problem.js';
import { buildAgent, type Recipe } from './recipe.js';
import type { AgentSummary } from './schemas.js';

const BUILT_IN = [...LEVELS, 'random', 'threshold:5', 'advice', 'mcts'];

/** An agent as it is being served. A reload makes a new entry, so a request sees one model from start to end. */
export interface Entry {
  readonly agent: Agent;
  readonly policy: Policy;
  /** An agent that was given as an object has none, and so stays on the main thread. */
  readonly recipe?: Recipe;
}

async function entryOf(recipe: Recipe): Promise<Entry> {
  const agent = await buildAgent(recipe);
  return { agent, policy: policyOf(agent), recipe };
}

function modelOf({ recipe }: Entry): Model | undefined {
  return recipe && 'model' in recipe ? recipe.model : undefined;
}

function summaryOf(name: string, entry: Entry): AgentSummary {
  const { playouts, checksum } = entry.policy;
  const metadata = modelOf(entry)?.metadata;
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
    const agent = await loadLocalAgent(source);
    const policy = policyOf(agent);
    if (policy instanceof NetworkPolicy) {
      // Built again under the served name, so that no message to a client tells the folder.
      this.entries.set(name, await entryOf({ name, model: policy.model }));
      if (modelFolder(source) === source) this.folders.set(name, source);
    } else {
      this.entries.set(name, { agent, policy, recipe: { source } });
    }
  }

  /** Reads a model's folder again, and tells whether it had changed. If it is damaged, this throws and the old one stays. */
  async reload(name: string, folder: string): Promise<boolean> {
    const model = await loadModel(folder);
    if (isDeepStrictEqual(model.metadata, modelOf(this.find(name))?.metadata)) return false;
    this.entries.set(name, await entryOf({ name, model }));
    return true;
  }

  find(name = this.defaultName): Entry {
    const entry = this.entries.get(name);
    if (entry) return entry;
    const policy = blaming('unknown_agent', () => baselinePolicy(name));
    if (policy) return { agent: new PolicyAgent(name, policy), policy, recipe: { source: name } };
    const names = [...this.entries.keys()];
    const hint = didYouMean(name, names) || ` Expected one of: ${names.join(', ')}.`;
    throw new Problem('unknown_agent', `unknown agent ${quote(name)}.${hint}`);
  }

  list(): AgentSummary[] {
    return Array.from(this.entries, ([name, entry]) => summaryOf(name, entry));
  }
}
