// The entry point of the threads in threads.ts.
import { workerData } from 'piscina';
import { buildAgent, type BuiltInSpec } from '../agents/spec.js';
import { type DealRange, playDeals, type RangeResult } from './deal-range.js';

const policies = (workerData as (BuiltInSpec | undefined)[]).map((spec) => spec && buildAgent(spec).policy);

/** A task with no range only shows that the thread is ready. */
export default function play(range: DealRange | undefined): RangeResult | undefined {
  return range && playDeals(range, policies);
}
