// The entry point of the threads in threads.ts.
import { workerData } from 'piscina';
import { loadPolicyAgent } from '../agents/local.js';
import { NetworkPolicy } from '../agents/network.js';
import type { Policy } from '../env/agent.js';
import { type Outcome, playStretch, type Stretch } from './stretch.js';
import type { PortableAgent } from './threads.js';

/** Nothing if the files have changed since the caller read them. */
async function samePolicy({ name, checksum, model }: PortableAgent): Promise<Policy | undefined> {
  if (model) return new NetworkPolicy(name, model);
  const agent = await loadPolicyAgent(name).catch(() => undefined);
  return agent?.policy.checksum === checksum ? agent?.policy : undefined;
}

const agents = workerData as (PortableAgent | undefined)[];
const policies = await Promise.all(agents.map(async (agent) => agent && samePolicy(agent)));

export default function play(stretch: Stretch | undefined): Outcome | undefined {
  if (!stretch) return undefined;
  const { agent, opponents } = stretch.match;
  return [agent, ...opponents].every((place) => policies[place]) ? playStretch(stretch, policies) : undefined;
}
