import type { Policy } from '../env/agent.js';
import { parseCount } from '../env/count.js';
import { InputError, quote } from '../env/errors.js';
import type { Model } from '../models/model.js';
import { MOST_PLAYOUTS } from './mcts.js';
import { NetworkPolicy } from './network.js';
import { SearchPolicy } from './search.js';

/** What a name that ends in `+search` or `+search:N` adds to a model. */
export interface Search {
  playouts?: number;
}

/** The N of a name that ends in `:N`, given the text after the colon. */
export function playoutsOf(name: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const playouts = parseCount(text) ?? 0;
  if (playouts < 1 || playouts > MOST_PLAYOUTS) {
    throw new InputError(`agent ${quote(name)} needs a number of playouts from 1 to ${MOST_PLAYOUTS}`);
  }
  return playouts;
}

/** Takes `+search` or `+search:N` off the end of a name. */
export function splitSearch(name: string): { base: string; search?: Search } {
  const suffix = /\+search(?::([^/\\+]*))?$/.exec(name);
  if (!suffix) return { base: name };
  return { base: name.slice(0, suffix.index), search: { playouts: playoutsOf(name, suffix[1]) } };
}

export function withSearch(name: string, network: NetworkPolicy, search: Search | undefined): Policy {
  if (!search) return network;
  const { reward, winShares } = network.model.metadata;
  if (winShares) return new SearchPolicy(network, search.playouts);
  throw new InputError(
    `agent ${quote(name)} needs a model that estimates win shares, and this one, trained on ${quote(reward)}, does not`,
  );
}

/** The model that a policy plays, with or without search. With the agent's name, it is all that `modelPolicy` needs. */
export function modelIn(policy: Policy | undefined): Model | undefined {
  const network = policy instanceof SearchPolicy ? policy.network : policy;
  return network instanceof NetworkPolicy ? network.model : undefined;
}

/** The agent called `name`, from a model that has been read already, since its folder may have changed or gone. */
export function modelPolicy(name: string, model: Model): Policy {
  return withSearch(name, new NetworkPolicy(name, model), splitSearch(name).search);
}
