// The entry point of the thread in blocking-agent.ts.
import { parentPort, workerData } from 'node:worker_threads';
import { AgentError } from '../../env/agent.js';
import type { Position } from '../../env/position.js';
import { messageOf } from '../../input/errors.js';
import type { RelayReply, RelaySetup } from './blocking-agent.js';
import { ProcessAgent } from './process-agent.js';

const { spec, options, port, replied } = workerData as RelaySetup;
let agent: ProcessAgent | undefined;

/** A program that has failed is started again for the next move, so that a server outlives one bad position. */
async function play(position: Position): Promise<RelayReply> {
  try {
    agent ??= await ProcessAgent.start(spec, options);
    const [action] = await agent.actBatch([position]);
    return { action };
  } catch (error) {
    await agent?.close();
    agent = undefined;
    return { problem: error instanceof AgentError ? error.problem : `failed: ${messageOf(error)}` };
  }
}

async function relay(request: string): Promise<void> {
  port.postMessage(await play(JSON.parse(request) as Position));
  Atomics.store(replied, 0, 1);
  Atomics.notify(replied, 0);
}

try {
  agent = await ProcessAgent.start(spec, options);
  port.on('message', (request: string) => void relay(request)).on('close', () => void agent?.close());
  parentPort?.postMessage(undefined);
} catch (error) {
  parentPort?.postMessage(messageOf(error));
}
