import { loadLocalAgent } from '../agents/load.js';
import { NetworkPolicy } from '../agents/network.js';
import { type Agent, PolicyAgent } from '../env/agent.js';
import type { Model } from '../models/model.js';

/**
 * An agent as plain data, from which any thread builds the same one. A model travels with its weights, because
 * its folder may have changed, or been damaged, since the server read it.
 */
export type Recipe = { source: string } | { name: string; model: Model };

export async function buildAgent(recipe: Recipe): Promise<Agent> {
  if ('source' in recipe) return loadLocalAgent(recipe.source);
  return new PolicyAgent(recipe.name, new NetworkPolicy(recipe.name, recipe.model));
}
