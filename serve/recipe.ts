import { type Search, withSearch } from '../agents/model-policy.js';
import { NetworkPolicy } from '../agents/network.js';
import { PolicyAgent } from '../env/agent.js';
import type { Model } from '../models/model.js';

/** A model travels with its weights, because its folder may have changed, or been damaged, since it was read. */
export interface ModelRecipe {
  name: string;
  model: Model;
  search?: Search;
}

/** An agent as plain data, from which any thread builds the same one. */
export type Recipe = ModelRecipe | { source: string };

/** Pass `network` if one has been built from the recipe's model already. */
export function modelAgent(
  { name, model, search }: ModelRecipe,
  network = new NetworkPolicy(name, model),
): PolicyAgent {
  return new PolicyAgent(name, withSearch(name, network, search));
}
