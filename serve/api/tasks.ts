import { type Analysis, type AnalysisOptions, analyze } from '../../agents/advice/analysis.js';
import { type Agent, type Decision, decisionOf, policyOf } from '../../env/agent.js';
import { Random } from '../../env/random.js';
import { readPosition } from '../../env/read-position.js';

/** Work too slow for the main thread, as plain data. Its positions have been checked. */
export type Task =
  | { kind: 'search'; positions: readonly unknown[]; temperature: number; seed: number }
  | { kind: 'analyze'; position: unknown; options: Omit<AnalysisOptions, 'agent'> };

export type ResultOf<Given extends Task> = Given extends { kind: 'search' } ? Decision[] : Analysis;

export function runTask(agent: Agent, task: Task): Decision[] | Analysis {
  if (task.kind === 'analyze') return analyze(task.position, { ...task.options, agent });
  const policy = policyOf(agent);
  return task.positions.map((position, index) =>
    decisionOf(policy, readPosition(position), task.temperature, new Random(task.seed + index, 'agent')),
  );
}
