// A `ProcessAgent` for the callers whose own interface is synchronous: `env.step`, `analyze`, the league's games and
// the `act` of `loadAgent('exec:…')`. A second thread holds the process. Whatever can wait asks the `ProcessAgent`.
import { once } from 'node:events';
import { parentPort, Worker, workerData } from 'node:worker_threads';
import type { Action } from '../../env/action.js';
import { AgentError, type AsyncAgent, type ClosableAgent, type RandomSource } from '../../env/agent.js';
import type { Position } from '../../env/position.js';
import { InputError, messageOf } from '../../input/errors.js';
import { packageFile } from '../../io/package-files.js';
import type { ModuleSpec, ProgramSpec } from '../spec.js';
import { type OutsideOptions, START_SECONDS } from './outside.js';
import { answerCalls, type Line, openLine, RelayedAgent } from './relay.js';

interface Setup {
  readonly spec: ModuleSpec | ProgramSpec;
  readonly options: Required<OutsideOptions>;
  readonly line: Line;
}

/** The second thread. Its first message says why the bot did not start, or is empty. */
async function hold({ spec, options, line }: Setup): Promise<void> {
  const { ProcessAgent } = await import('./process-agent.js');
  const agent = await ProcessAgent.start(spec, options).catch(messageOf);
  if (typeof agent === 'string') return parentPort?.postMessage(agent);
  answerCalls(line, (...call) => agent.actBatch(...call));
  line.port.on('close', () => void agent.close());
  parentPort?.postMessage('');
}

const { relaySetup } = Object(workerData) as { relaySetup?: Setup };
if (relaySetup) void hold(relaySetup);

/** It never keeps Node from exiting. */
export class BlockingAgent extends RelayedAgent implements ClosableAgent, AsyncAgent {
  private readonly isProgram: boolean;

  private constructor(
    { spec, options, line }: Setup,
    private readonly thread: Worker,
  ) {
    super(spec.name, line, options.timeout + START_SECONDS);
    this.isProgram = spec.kind === 'program';
  }

  static async start(spec: Setup['spec'], options: Setup['options']): Promise<BlockingAgent> {
    const [near, far] = openLine();
    const thread = new Worker(packageFile('dist', 'agents', 'external', 'blocking-agent.js'), {
      workerData: { relaySetup: { spec, options, line: far } satisfies Setup },
      transferList: [far.port],
      execArgv: [],
    });
    const [problem] = (await once(thread, 'message')) as [string];
    if (problem) throw new InputError(problem);
    thread.unref();
    return new BlockingAgent({ spec, options, line: near }, thread);
  }

  /** With this, the arena plays its games side by side, and so shows it no deck ahead. */
  async actBatch(positions: readonly Position[], seeds?: readonly number[]): Promise<Action[]> {
    return this.ask(positions, seeds);
  }

  async close(): Promise<void> {
    if (this.thread.threadId < 0) return;
    this.thread.ref();
    this.line.port.close();
    await once(this.thread, 'exit');
  }

  /** A program seeds its own coin tosses. */
  protected override seedsFrom(randoms?: readonly RandomSource[]): number[] | undefined {
    return this.isProgram ? undefined : super.seedsFrom(randoms);
  }

  protected override ask(positions: readonly Position[], seeds?: readonly number[]): Action[] {
    if (this.thread.threadId < 0) throw new AgentError(this.name, 'has been closed', positions[0]);
    return super.ask(positions, seeds);
  }
}
