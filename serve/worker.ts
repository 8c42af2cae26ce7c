import { isDeepStrictEqual } from 'node:util';
import { loadLocalAgent } from '../agents/load.js';
import { NetworkPolicy } from '../agents/network.js';
import { modelAgent, type ModelRecipe, type Recipe } from './recipe.js';
import { type ResultOf, runTask, type Task } from './tasks.js';

/** By served name. Each network holds WebAssembly memory, which is slow to be collected. */
const networks = new Map<string, NetworkPolicy>();

function networkOf({ name, model }: ModelRecipe): NetworkPolicy {
  const known = networks.get(name);
  if (known && isDeepStrictEqual(known.model.metadata, model.metadata)) return known;
  const network = new NetworkPolicy(name, model);
  networks.set(name, network);
  return network;
}

/** The entry point of the pool's threads. */
export default async function work({
  recipe,
  task,
}: {
  recipe: Recipe;
  task: Task;
}): Promise<ResultOf<Task>> {
  const agent =
    'source' in recipe ? await loadLocalAgent(recipe.source) : modelAgent(recipe, networkOf(recipe));
  return runTask(agent, task);
}
