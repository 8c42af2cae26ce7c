import { isDeepStrictEqual } from 'node:util';
import { startAgent } from '../../agents/external/load.js';
import { NetworkPolicy } from '../../agents/network.js';
import { type AgentSpec, buildAgent, type ModelSpec } from '../../agents/spec.js';
import { type ResultOf, runTask, type Task } from './tasks.js';

/** By served name. */
const networks = new Map<string, NetworkPolicy>();

function networkOf({ name, model }: ModelSpec): NetworkPolicy {
  const known = networks.get(name);
  if (known && isDeepStrictEqual(known.model.metadata, model.metadata)) return known;
  const network = new NetworkPolicy(name, model);
  networks.set(name, network);
  return network;
}

/** The entry point of the pool's threads. */
export default async function work({ spec, task }: { spec: AgentSpec; task: Task }): Promise<ResultOf<Task>> {
  return runTask(spec.kind === 'model' ? buildAgent(spec, networkOf(spec)) : await startAgent(spec), task);
}
