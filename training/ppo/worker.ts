// The entry point of the threads in worker-group.ts.
import { once } from 'node:events';
import { type MessagePort, workerData } from 'node:worker_threads';
import { loadParentEncoders } from '../../models/files/encoders.js';
import { type Assignment, carryOut, type Request, Shards } from './shards.js';
import { poll } from './worker-group.js';

const { assignment, port } = workerData as { assignment: Assignment; port: MessagePort };
await loadParentEncoders();
const shards = await Shards.create(assignment);
port.postMessage('ready');
for (;;) {
  const request: unknown = poll(port)?.message ?? (await once(port, 'message'))[0];
  port.postMessage(await carryOut(shards, request as Request));
}
