import { isDeepStrictEqual } from 'node:util';
import { type Analysis, type AnalysisOptions, analyze } from '../../agents/advice/analysis.js';
import { startAgent } from '../../agents/external/load.js';
import { NetworkPolicy } from '../../agents/network.js';
import { type AgentSpec, buildAgent, type BuiltInSpec, type ModelSpec } from '../../agents/spec.js';
import { type Agent, type Decision, decisionsOf, policyOf } from '../../env/agent.js';
import { readPosition } from '../../env/read-position.js';
import { loadParentEncoders, prepareModel } from '../../models/files/load.js';
import { type Problem, problemOf } from '../http/problem.js';

/** Work too slow for the main thread, as plain data. Its positions have been checked. */
export type Task =
  | { kind: 'search'; positions: readonly unknown[]; temperature: number; seed: number }
  | {
      kind: 'analyze';
      position: unknown;
      options: Pick<AnalysisOptions, 'exact' | 'objective' | 'names'>;
      opponents?: readonly (BuiltInSpec | null)[];
    };

export type ResultOf<Given extends Task> = Given extends { kind: 'search' } ? Decision[] : Analysis;

/** By served name. */
const networks = new Map<string, NetworkPolicy>();

function networkOf({ name, model }: ModelSpec): NetworkPolicy {
  const known = networks.get(name);
  if (known && isDeepStrictEqual(known.model, model)) return known;
  const network = new NetworkPolicy(name, model);
  networks.set(name, network);
  return network;
}

function build(spec: BuiltInSpec): Agent {
  return buildAgent(spec, spec.kind === 'model' ? networkOf(spec) : undefined);
}

export function runTask(agent: Agent, task: Task): Decision[] | Analysis {
  if (task.kind === 'analyze') {
    const opponents = task.opponents?.map((spec) => spec && build(spec));
    return analyze(task.position, { ...task.options, agent, opponents });
  }
  const positions = task.positions.map((position) => readPosition(position));
  return decisionsOf(policyOf(agent), positions, task.temperature, task.seed);
}

/** A failure comes as data, since an error loses its class and its name on the way out of a thread. */
export type TaskOutcome = { result: ResultOf<Task> } | Pick<Problem, 'code' | 'message' | 'cause'>;

/** The entry point of the pool's threads. */
export default async function work({
  spec,
  task,
  timeout,
}: {
  spec: AgentSpec;
  task: Task;
  timeout: number;
}): Promise<TaskOutcome> {
  try {
    await loadParentEncoders();
    for (const one of [spec, ...(task.kind === 'analyze' ? (task.opponents ?? []) : [])])
      if (one?.kind === 'model') await prepareModel(one.model);
    const agent = spec.kind === 'model' ? build(spec) : await startAgent(spec, { ask: 'sync', timeout });
    try {
      return { result: runTask(agent, task) };
    } finally {
      await agent.close?.();
    }
  } catch (error) {
    const { code, message, cause } = problemOf(error);
    return { code, message, cause };
  }
}
