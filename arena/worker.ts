// The entry point of the threads in threads.ts.
import { workerData } from 'piscina';
import { loadPolicyAgent } from '../agents/local.js';
import { modelPolicy } from '../agents/model-policy.js';
import type { Policy } from '../env/agent.js';
import { type Outcome, playStretch, type Stretch } from './stretch.js';
import type { PortableAgent } from './threads.js';

async function load({ name, model }: PortableAgent): Promise<Policy> {
  return model ? modelPolicy(name, model) : (await loadPolicyAgent(name)).policy;
}

const agents = workerData as (PortableAgent | undefined)[];
const policies = await Promise.all(agents.map(async (agent) => agent && load(agent)));

/** A task with no stretch only shows that the thread is ready. */
export default function play(stretch: Stretch | undefined): Outcome | undefined {
  return stretch && playStretch(stretch, policies);
}
