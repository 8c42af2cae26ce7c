import { MOST_PLAYOUTS } from '../agents/mcts.js';
import { NetworkPolicy } from '../agents/network.js';
import { SearchPolicy } from '../agents/search.js';
import { PolicyAgent } from '../env/agent.js';
import { parseCount } from '../env/count.js';
import { InputError, quote } from '../env/errors.js';
import type { Model } from '../models/model.js';

/** What a name that ends in `+search` or `+search:N` adds to a model. */
export interface Search {
  playouts?: number;
}

/** A model travels with its weights, because its folder may have changed, or been damaged, since it was read. */
export interface ModelRecipe {
  name: string;
  model: Model;
  search?: Search;
}

/** An agent as plain data, from which any thread builds the same one. */
export type Recipe = ModelRecipe | { source: string };

/** Takes `+search` or `+search:N` off the end of a name. */
export function splitSearch(name: string): { base: string; search?: Search } {
  const suffix = /\+search(?::([^/\\+]*))?$/.exec(name);
  if (!suffix) return { base: name };
  const playouts = suffix[1] === undefined ? undefined : (parseCount(suffix[1]) ?? 0);
  if (playouts !== undefined && (playouts < 1 || playouts > MOST_PLAYOUTS)) {
    throw new InputError(`agent ${quote(name)} needs a number of playouts from 1 to ${MOST_PLAYOUTS}`);
  }
  return { base: name.slice(0, suffix.index), search: { playouts } };
}

/** Pass `network` if one has been built from the recipe's model already. */
export function modelAgent(
  { name, model, search }: ModelRecipe,
  network = new NetworkPolicy(name, model),
): PolicyAgent {
  if (!search) return new PolicyAgent(name, network);
  if (!model.metadata.winShares) {
    throw new InputError(`model ${quote(name)} cannot search, since it does not estimate win shares`);
  }
  return new PolicyAgent(name, new SearchPolicy(network, search.playouts));
}
