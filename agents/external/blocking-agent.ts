import { once } from 'node:events';
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import type { Action } from '../../env/action.js';
import { AgentError, type ClosableAgent } from '../../env/agent.js';
import type { Position } from '../../env/position.js';
import { InputError } from '../../input/errors.js';
import { packageFile } from '../../io/package-files.js';
import type { ProgramSpec } from '../spec.js';
import { isForced, type OutsideOptions } from './outside.js';

export interface RelaySetup {
  readonly spec: ProgramSpec;
  readonly options: OutsideOptions;
  /** Carries a position as JSON one way, and a `RelayReply` back. */
  readonly port: MessagePort;
  /** Set to 1 when a reply has been posted. */
  readonly replied: Int32Array;
}

export type RelayReply = { action: Action } | { problem: string };

/** The relay enforces the timeout. This much later, it must itself be gone. */
const RELAY_SLACK = 60;

/**
 * A program, for callers that need each move at once, as training does. The caller's thread
 * sleeps while a second one, blocking-relay.ts, talks to the process. It never keeps Node from exiting.
 */
export class BlockingAgent implements ClosableAgent {
  private constructor(
    readonly name: string,
    private readonly relay: Worker,
    private readonly port: MessagePort,
    private readonly setup: RelaySetup,
  ) {}

  static async start(spec: ProgramSpec, options: OutsideOptions): Promise<BlockingAgent> {
    const { port1, port2 } = new MessageChannel();
    const setup = { spec, options, port: port2, replied: new Int32Array(new SharedArrayBuffer(4)) };
    const relay = new Worker(packageFile('dist', 'agents', 'external', 'blocking-relay.js'), {
      workerData: setup,
      transferList: [port2],
      execArgv: [],
    });
    const [problem] = (await once(relay, 'message')) as [string | undefined];
    if (problem) throw new InputError(problem);
    relay.unref();
    return new BlockingAgent(spec.name, relay, port1, setup);
  }

  act(position: Position): Action {
    if (isForced(position)) return 'take';
    const { replied, options } = this.setup;
    if (this.relay.threadId < 0) throw new AgentError(this.name, 'has been closed', position);
    Atomics.store(replied, 0, 0);
    // JSON crosses threads faster than a structured clone of so many small arrays.
    this.port.postMessage(JSON.stringify(position));
    const deadline = performance.now() + 1000 * (options.timeout + RELAY_SLACK);
    // A wake-up may be a late one from the move before.
    while (Atomics.wait(replied, 0, 0, deadline - performance.now()) === 'ok');
    const reply = receiveMessageOnPort(this.port)?.message as RelayReply | undefined;
    if (!reply || 'problem' in reply) throw new AgentError(this.name, reply?.problem ?? 'is gone', position);
    return reply.action;
  }

  async close(): Promise<void> {
    if (this.relay.threadId < 0) return;
    this.relay.ref();
    this.port.close();
    await once(this.relay, 'exit');
  }
}
