// The entry point of the threads in threads.ts.
import { workerData } from 'piscina';
import { buildAgent, type BuiltInSpec } from '../agents/spec.js';
import { loadParentEncoders } from '../models/files/encoders.js';
import { type DealRange, playDeals, type RangeResult } from './deal-range.js';

await loadParentEncoders();
const agents = (workerData as (BuiltInSpec | undefined)[]).map((spec) => spec && buildAgent(spec));

/** A task with no range only shows that the thread is ready. */
export default function play(range: DealRange | undefined): RangeResult | undefined {
  return range && playDeals(range, agents);
}
