import { isDeepStrictEqual } from 'node:util';
import { type Analysis, type AnalysisOptions, analyze } from '../../agents/advice/analysis.js';
import { type Line, RelayedAgent } from '../../agents/external/relay.js';
import { NetworkPolicy } from '../../agents/network.js';
import { buildAgent, type BuiltInSpec, type ModelSpec } from '../../agents/spec.js';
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

/** A task with its agent, which is built here, or is a user's bot at the other end of a line. */
export interface Job {
  agent: BuiltInSpec | { name: string; line: Line };
  task: Task;
}

/** Loads all that a job with these agents needs. */
export async function prepare(specs: readonly (BuiltInSpec | null)[]): Promise<void> {
  await loadParentEncoders();
  for (const spec of specs) if (spec?.kind === 'model') await prepareModel(spec.model);
}

export default function work({ agent, task }: Job): TaskOutcome {
  try {
    return {
      result: runTask('kind' in agent ? build(agent) : new RelayedAgent(agent.name, agent.line), task),
    };
  } catch (error) {
    const { code, message, cause } = problemOf(error);
    return { code, message, cause };
  }
}
