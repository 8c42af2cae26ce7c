import { isDeepStrictEqual } from 'node:util';
import { loadLocalAgent } from '../agents/load.js';
import { baselinePolicy } from '../agents/local.js';
import { splitSearch } from '../agents/model-policy.js';
import { NetworkPolicy } from '../agents/network.js';
import { type Agent, type Policy, PolicyAgent, policyOf } from '../env/agent.js';
import { didYouMean, InputError, quote } from '../env/errors.js';
import { loadModel } from '../models/load-model.js';
import { LEVELS, modelFolder } from '../models/shipped.js';
import { blaming } from './problem.js';
import { modelAgent, type ModelRecipe, type Recipe } from './recipe.js';
import type { AgentSummary } from './schemas.js';

const BUILT_IN = [...LEVELS, 'random', 'threshold:5', 'advice', 'mcts'];

/** An agent as it is being served. A reload makes a new entry, so a request sees one model from start to end. */
export interface Entry {
  readonly agent: Agent;
  readonly policy: Policy;
  /** An agent that was given as an object has none, and so stays on the main thread. */
  readonly recipe?: Recipe;
}

function modelEntry(recipe: ModelRecipe, network?: NetworkPolicy): Entry {
  const agent = modelAgent(recipe, network);
  return { agent, policy: agent.policy, recipe };
}

function modelRecipeOf(entry: Entry | undefined): ModelRecipe | undefined {
  return entry?.recipe && 'model' in entry.recipe ? entry.recipe : undefined;
}

function needsModel(name: string): InputError {
  return new InputError(`agent ${quote(name)} needs a plain model before "+search", as in "champion+search"`);
}

function summaryOf(name: string, entry: Entry): AgentSummary {
  const { playouts, checksum } = entry.policy;
  const metadata = modelRecipeOf(entry)?.model.metadata;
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
    const { base, search } = splitSearch(source);
    const agent = await loadLocalAgent(base);
    const policy = policyOf(agent);
    if (policy instanceof NetworkPolicy) {
      // Built again under the served name, so that no message to a client tells the folder.
      this.entries.set(name, modelEntry({ name, model: policy.model, search }));
      if (modelFolder(base) === base) this.folders.set(name, base);
    } else {
      if (search) throw needsModel(source);
      this.entries.set(name, { agent, policy, recipe: { source } });
    }
  }

  /** Reads a model's folder again, and tells whether it had changed. If it is damaged, this throws and the old one stays. */
  async reload(name: string, folder: string): Promise<boolean> {
    const model = await loadModel(folder);
    const old = modelRecipeOf(this.entries.get(name));
    if (isDeepStrictEqual(model.metadata, old?.model.metadata)) return false;
    this.entries.set(name, modelEntry({ ...old, name, model }));
    return true;
  }

  find(name = this.defaultName): Entry {
    return this.entries.get(name) ?? blaming('unknown_agent', () => this.derive(name));
  }

  /** An agent that is not listed, yet needs no file: a bot with another number, or a served model with search. */
  private derive(name: string): Entry {
    const { base, search } = splitSearch(name);
    const entry = this.entries.get(base);
    const recipe = modelRecipeOf(entry);
    if (recipe && entry?.policy instanceof NetworkPolicy)
      return modelEntry({ ...recipe, search }, entry.policy);
    const policy = baselinePolicy(base);
    if (search && (entry ?? policy)) throw needsModel(name);
    if (policy) return { agent: new PolicyAgent(name, policy), policy, recipe: { source: name } };
    const names = [...this.entries.keys()];
    const hint = didYouMean(base, names) || ` Expected one of: ${names.join(', ')}.`;
    throw new InputError(`unknown agent ${quote(base)}.${hint}`);
  }

  list(): AgentSummary[] {
    return Array.from(this.entries, ([name, entry]) => summaryOf(name, entry));
  }
}
