// A `ProcessAgent` for the callers whose own interface is synchronous: `env.step`, `analyze`, the league's games and
// the `act` of `loadAgent('exec:…')`. Node cannot wait for a pipe under a timeout without its event loop, so the
// caller's thread sleeps while a second one holds the process. Whatever can wait asks the `ProcessAgent` itself.
import { once } from 'node:events';
import {
  MessageChannel,
  type MessagePort,
  parentPort,
  receiveMessageOnPort,
  Worker,
  workerData,
} from 'node:worker_threads';
import type { Action } from '../../env/action.js';
import {
  AgentError,
  type AsyncAgent,
  type ClosableAgent,
  Policy,
  type RandomSource,
  shownPosition,
} from '../../env/agent.js';
import type { Position } from '../../env/position.js';
import type { Random } from '../../env/random.js';
import type { Table } from '../../env/table.js';
import { InputError, messageOf } from '../../input/errors.js';
import { packageFile } from '../../io/package-files.js';
import type { ModuleSpec, ProgramSpec } from '../spec.js';
import { type OutsideOptions, START_SECONDS } from './outside.js';

interface Setup {
  readonly spec: ModuleSpec | ProgramSpec;
  readonly options: Required<OutsideOptions>;
  /** Carries a `Request` one way, as JSON, which crosses faster than so many small arrays, and a `Reply` back. */
  readonly port: MessagePort;
  /** Set to 1 when a reply has been posted. */
  readonly replied: Int32Array;
}

type Request = [positions: readonly Position[], seeds?: readonly number[]];
type Reply = Action[] | Pick<AgentError, 'problem' | 'position'>;

/** The second thread. Its first message says why the bot did not start, or is empty. */
async function relay({ spec, options, port, replied }: Setup): Promise<void> {
  const { ProcessAgent } = await import('./process-agent.js');
  const agent = await ProcessAgent.start(spec, options).catch(messageOf);
  if (typeof agent === 'string') return parentPort?.postMessage(agent);
  const answer = async (request: string): Promise<void> => {
    const reply: Reply = await agent
      .actBatch(...(JSON.parse(request) as Request))
      .catch(({ problem, position }: AgentError) => ({ problem, position }));
    port.postMessage(reply);
    Atomics.store(replied, 0, 1);
    Atomics.notify(replied, 0);
  };
  port.on('message', (request: string) => void answer(request)).on('close', () => void agent.close());
  parentPort?.postMessage('');
}

const { relaySetup } = Object(workerData) as { relaySetup?: Setup };
if (relaySetup) void relay(relaySetup);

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

/** It never keeps Node from exiting. */
export class BlockingAgent implements ClosableAgent, AsyncAgent {
  readonly name: string;
  readonly policy: Policy = new ProcessPolicy((positions, randoms) =>
    this.ask(positions, this.seedsFrom(randoms)),
  );

  private constructor(
    private readonly setup: Setup,
    private readonly thread: Worker,
  ) {
    this.name = setup.spec.name;
  }

  static async start(spec: Setup['spec'], options: Setup['options']): Promise<BlockingAgent> {
    const { port1, port2 } = new MessageChannel();
    const setup = { spec, options, port: port1, replied: new Int32Array(new SharedArrayBuffer(4)) };
    const thread = new Worker(packageFile('dist', 'agents', 'external', 'blocking-agent.js'), {
      workerData: { relaySetup: { ...setup, port: port2 } },
      transferList: [port2],
      execArgv: [],
    });
    const [problem] = (await once(thread, 'message')) as [string];
    if (problem) throw new InputError(problem);
    thread.unref();
    return new BlockingAgent(setup, thread);
  }

  act(position: Position, random?: RandomSource): Action {
    return this.ask([position], this.seedsFrom(random && [random]))[0];
  }

  /** With this, the arena plays its games side by side, and so shows it no deck ahead. */
  async actBatch(positions: readonly Position[], seeds?: readonly number[]): Promise<Action[]> {
    return this.ask(positions, seeds);
  }

  /** A program seeds its own coin tosses. */
  private seedsFrom(randoms?: readonly RandomSource[]): number[] | undefined {
    if (this.setup.spec.kind === 'program') return undefined;
    return randoms?.map((random) => Math.floor(random.next() * 2 ** 30));
  }

  private ask(positions: readonly Position[], seeds?: readonly number[]): Action[] {
    const { options, port, replied } = this.setup;
    if (this.thread.threadId < 0) throw new AgentError(this.name, 'has been closed', positions[0]);
    Atomics.store(replied, 0, 0);
    port.postMessage(JSON.stringify([positions, seeds] satisfies Request));
    // The second thread enforces the timeout. This is in case that thread is itself gone.
    const deadline = performance.now() + 1000 * (options.timeout + START_SECONDS) * (positions.length + 2);
    // A wake-up may be a late one from the move before.
    while (Atomics.wait(replied, 0, 0, deadline - performance.now()) === 'ok');
    const reply = receiveMessageOnPort(port)?.message as Reply | undefined;
    if (Array.isArray(reply)) return reply;
    throw new AgentError(this.name, reply?.problem ?? 'is gone', reply?.position ?? positions[0]);
  }

  async close(): Promise<void> {
    if (this.thread.threadId < 0) return;
    this.thread.ref();
    this.setup.port.close();
    await once(this.thread, 'exit');
  }
}
