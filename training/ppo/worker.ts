// The entry point of the threads in cpu-learner.ts. An error ends the thread, and reaches its owner that way.
import { on } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { loadParentEncoders } from '../../models/files/load.js';
import type { TrainerState } from '../state.js';
import { Replica } from './replica.js';
import type { Team } from './team.js';

const port = parentPort as MessagePort;
const { state, team } = workerData as { state: TrainerState; team: Team };
port.postMessage('loaded');
await loadParentEncoders();
const replica = await Replica.start(state, team);
port.postMessage('started');
for await (const [{ method, args }] of on(port, 'message') as AsyncIterable<
  [{ method: keyof Replica; args: unknown[] }]
>)
  port.postMessage(await Reflect.apply(replica[method], replica, args));
