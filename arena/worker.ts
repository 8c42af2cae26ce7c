// The entry point of the threads in scheduler.ts.
import { workerData } from 'piscina';
import { buildAgent, type BuiltInSpec } from '../agents/spec.js';
import { loadParentEncoders, prepareModel } from '../models/files/load.js';
import { type DealRange, playDeals, type RangeResult } from './deal-range.js';

const specs = workerData as (BuiltInSpec | undefined)[];
await loadParentEncoders();
for (const spec of specs) if (spec?.kind === 'model') await prepareModel(spec.model);
const agents = specs.map((spec) => spec && buildAgent(spec));

/** A task with no range only shows that the thread is ready. */
export default function play(range: DealRange | undefined): RangeResult | undefined {
  return range && playDeals(range, agents);
}
