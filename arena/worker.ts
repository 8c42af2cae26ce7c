// The entry point of the threads in scheduler.ts.
import { workerData } from 'piscina';
import { buildAgent, type BuiltInSpec } from '../agents/spec.js';
import { AgentError } from '../env/agent.js';
import { loadParentEncoders, prepareModel } from '../models/files/load.js';
import { type DealRange, playDeals, type RangeResult } from './deal-range.js';

const specs = workerData as (BuiltInSpec | undefined)[];
await loadParentEncoders();
for (const spec of specs) if (spec?.kind === 'model') await prepareModel(spec.model);
const agents = specs.map((spec) => spec && buildAgent(spec));

/** An agent's failure comes as data, since an error loses its class and its fields on the way out of a thread. */
export type RangeOutcome = RangeResult | Pick<AgentError, 'agent' | 'problem' | 'position'>;

/** A task with no range only shows that the thread is ready. */
export default function play(range: DealRange | undefined): RangeOutcome | undefined {
  try {
    return range && playDeals(range, agents);
  } catch (error) {
    if (!(error instanceof AgentError)) throw error;
    return { agent: error.agent, problem: error.problem, position: error.position };
  }
}
