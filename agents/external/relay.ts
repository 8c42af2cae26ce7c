// A bot that one thread holds, for callers on another whose own interface is synchronous. Node cannot wait for a pipe
// under a timeout without its event loop, so the caller's thread sleeps while the holder's waits.
import { MessageChannel, type MessagePort, receiveMessageOnPort } from 'node:worker_threads';
import type { Action } from '../../env/action.js';
import {
  type Agent,
  AgentError,
  type AsyncAgent,
  Policy,
  type RandomSource,
  shownPosition,
} from '../../env/agent.js';
import type { Position } from '../../env/position.js';
import type { Random } from '../../env/random.js';
import type { Table } from '../../env/table.js';

/** One end of a line between two threads. */
export interface Line {
  /** Carries a `Call` one way, as JSON, which crosses faster than so many small arrays, and a `Reply` back. */
  readonly port: MessagePort;
  /** Set to 1 when a reply has been posted. */
  readonly replied: Int32Array;
}

type Call = Parameters<AsyncAgent['actBatch']>;
type Reply = Action[] | Pick<AgentError, 'problem' | 'position'>;

export function openLine(): [Line, Line] {
  const { port1, port2 } = new MessageChannel();
  const replied = new Int32Array(new SharedArrayBuffer(4));
  return [
    { port: port1, replied },
    { port: port2, replied },
  ];
}

/** The holder's side. */
export function answerCalls({ port, replied }: Line, actBatch: AsyncAgent['actBatch']): void {
  const answer = async (call: string): Promise<void> => {
    const reply: Reply = await actBatch(...(JSON.parse(call) as Call)).catch(
      ({ problem, position }: AgentError) => ({ problem, position }),
    );
    port.postMessage(reply);
    Atomics.store(replied, 0, 1);
    Atomics.notify(replied, 0);
  };
  port.on('message', (call: string) => void answer(call));
}

class ProcessPolicy extends Policy {
  override readonly batched = true;
  override readonly microseconds = 100;

  constructor(private readonly ask: (positions: Position[], randoms: readonly Random[]) => Action[]) {
    super();
  }

  takeChance(table: Table, random: Random): number {
    return this.takeChances([table], [random])[0];
  }

  override takeChances(tables: readonly Table[], randoms: readonly Random[]): number[] {
    return this.ask(tables.map(shownPosition), randoms).map((action) => Number(action === 'take'));
  }
}

/** The caller's side. */
export class RelayedAgent implements Agent {
  readonly policy: Policy = new ProcessPolicy((positions, randoms) =>
    this.ask(positions, this.seedsFrom(randoms)),
  );

  /** The holder enforces the timeout. `patience`, in seconds a move, is in case its thread is gone. */
  constructor(
    readonly name: string,
    protected readonly line: Line,
    private readonly patience = Infinity,
  ) {}

  act(position: Position, random?: RandomSource): Action {
    return this.ask([position], this.seedsFrom(random && [random]))[0];
  }

  protected seedsFrom(randoms?: readonly RandomSource[]): number[] | undefined {
    return randoms?.map((random) => Math.floor(random.next() * 2 ** 30));
  }

  protected ask(positions: readonly Position[], seeds?: readonly number[]): Action[] {
    const { port, replied } = this.line;
    Atomics.store(replied, 0, 0);
    port.postMessage(JSON.stringify([positions, seeds] satisfies Call));
    const deadline = performance.now() + 1000 * this.patience * (positions.length + 2);
    // A wake-up may be a late one from the move before.
    while (Atomics.wait(replied, 0, 0, deadline - performance.now()) === 'ok');
    const reply = receiveMessageOnPort(port)?.message as Reply | undefined;
    if (Array.isArray(reply)) return reply;
    throw new AgentError(this.name, reply?.problem ?? 'is gone', reply?.position ?? positions[0]);
  }
}
