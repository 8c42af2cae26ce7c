import { isDeepStrictEqual } from 'node:util';
import type { Agent } from '../env/agent.js';
import type { Metadata } from '../models/model.js';
import { buildAgent, type Recipe } from './recipe.js';
import { type ResultOf, runTask, type Task } from './tasks.js';

/** By served name. Each network holds WebAssembly memory, which is slow to be collected. */
const networks = new Map<string, { metadata: Metadata; agent: Agent }>();

async function agentOf(recipe: Recipe): Promise<Agent> {
  if ('source' in recipe) return buildAgent(recipe);
  const { metadata } = recipe.model;
  const known = networks.get(recipe.name);
  if (known && isDeepStrictEqual(known.metadata, metadata)) return known.agent;
  const agent = await buildAgent(recipe);
  networks.set(recipe.name, { metadata, agent });
  return agent;
}

/** The entry point of the pool's threads. */
export default async function work({
  recipe,
  task,
}: {
  recipe: Recipe;
  task: Task;
}): Promise<ResultOf<Task>> {
  return runTask(await agentOf(recipe), task);
}
