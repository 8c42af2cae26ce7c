import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import type { MessagePort } from 'node:worker_threads';
import { Piscina } from 'piscina';
import type { Gauge } from 'prom-client';
import { answerCalls, openLine } from '../../agents/external/relay.js';
import type { BuiltInSpec } from '../../agents/spec.js';
import type { AsyncAgent } from '../../env/agent.js';
import { packageFile } from '../../io/package-files.js';
import { Problem } from '../http/problem.js';
import type { Settings } from '../options.js';
import type { Job, ResultOf, Task, TaskOutcome } from './worker.js';

/** How long a search or an analysis may take, its wait for a thread included. */
export const SEARCH_SECONDS = 30;
/** How long work that nobody waits for may go on. Only ending its thread can stop it, and a new one starts cold. */
const GRACE_MS = 2000;

/** A user's bot. It stays with this thread, so that a thread which is ended leaves no process behind. */
export type Bot = Pick<AsyncAgent, 'name' | 'actBatch'>;

/** One thread, which starts with its first job, and again with the next job after it has ended. */
function lazyThread(): Piscina {
  const thread = new Piscina({
    filename: packageFile('dist', 'serve', 'api', 'worker.js'),
    minThreads: 0,
    maxThreads: 1,
    idleTimeout: Infinity,
    recordTiming: false,
    // By default each thread would keep some 50 MB for short-lived objects.
    resourceLimits: { maxYoungGenerationSizeMb: 12 },
    // Some of the host's flags, such as --input-type, stop a thread from starting.
    execArgv: [],
    // Plain moves come first when cores are short. Elsewhere this would lower the whole process.
    niceIncrement: process.platform === 'linux' ? 5 : 0,
  });
  // A thread that dies at work fails its task. One that dies idle must not end the process.
  return thread.on('error', () => {});
}

async function runOn(
  thread: Piscina,
  agent: BuiltInSpec | Bot,
  task: Task,
  stopper: AbortController,
): Promise<TaskOutcome> {
  const { signal } = stopper;
  const specs = ['kind' in agent ? agent : null, ...((task.kind === 'analyze' && task.opponents) || [])];
  // This is never stopped: an impatient client would keep the thread cold for good, and Node 20 can abort the whole
  // process if a thread is ended while it loads its modules.
  await thread.run(specs, { name: 'prepare' });
  signal.throwIfAborted();
  const ender = new AbortController();
  let grace: NodeJS.Timeout | undefined;
  signal.addEventListener('abort', () => (grace = setTimeout(() => ender.abort(), GRACE_MS).unref()));
  const run = (job: Job, transferList: MessagePort[] = []): Promise<TaskOutcome> =>
    thread.run(job, { signal: ender.signal, transferList }).finally(() => clearTimeout(grace));
  if ('kind' in agent) return run({ agent, task });
  const [near, line] = openLine();
  answerCalls(near, (...call) =>
    agent.actBatch(...call).catch((error: unknown) => {
      stopper.abort(error);
      throw error;
    }),
  );
  return run({ agent: { name: agent.name, line }, task }, [line.port]).finally(() => near.port.close());
}

/** Threads for searches and analyses, behind a bounded queue. They never hold the process open. */
export class SearchPool {
  /** The last to be freed is the next to be used, so that no more start than are needed. */
  private readonly free: Piscina[];
  private readonly waiting = new Set<(thread: Piscina) => void>();
  private pending = 0;
  private closed?: Promise<void>;

  constructor(
    private readonly settings: Pick<Settings, 'workers' | 'queue'>,
    private readonly gauge: Gauge,
  ) {
    this.free = Array.from({ length: settings.workers }, lazyThread);
  }

  /** Runs `task` with the given agent. It fails at the time limit, or when `client` closes. */
  async run<Given extends Task>(
    agent: BuiltInSpec | Bot,
    task: Given,
    client: ServerResponse,
  ): Promise<ResultOf<Given>> {
    const { workers, queue } = this.settings;
    if (this.closed) throw new Problem('unavailable', 'the server is shutting down');
    if (this.pending >= workers + queue) {
      throw new Problem(
        'overloaded',
        `the queue of searches is full, with ${this.pending} running or waiting`,
      );
    }
    if (client.closed) throw new Problem('unavailable', 'the client left before its search began');
    const stopper = new AbortController();
    const stopped = once(stopper.signal, 'abort').then(() => Promise.reject(stopper.signal.reason));
    const leave = (): void => stopper.abort(new Problem('unavailable', 'the client left during its search'));
    const timer = setTimeout(
      () =>
        stopper.abort(
          new Problem('overloaded', `the search did not finish within ${SEARCH_SECONDS} seconds`),
        ),
      1000 * SEARCH_SECONDS,
    );
    client.once('close', leave);
    this.gauge.set(++this.pending);
    try {
      const work = this.take(stopper.signal).then((thread) =>
        runOn(thread, agent, task, stopper).finally(() => this.give(thread)),
      );
      const outcome = await Promise.race([work, stopped]);
      if ('result' in outcome) return outcome.result as ResultOf<Given>;
      throw new Problem(outcome.code, outcome.message, { cause: outcome.cause });
    } finally {
      this.gauge.set(--this.pending);
      clearTimeout(timer);
      client.off('close', leave);
    }
  }

  /** Lets the tasks that it has finish, and ends the threads. */
  close(): Promise<void> {
    const endAll = async (): Promise<void> => {
      for (let left = this.settings.workers; left > 0; left--) await (await this.take()).destroy();
    };
    return (this.closed ??= endAll());
  }

  /** A thread, in the order of asking. Whoever gives up waiting gets none. */
  private take(signal?: AbortSignal): Promise<Piscina> {
    const thread = this.free.pop();
    if (thread) return Promise.resolve(thread);
    return new Promise((resolve) => {
      this.waiting.add(resolve);
      signal?.addEventListener('abort', () => this.waiting.delete(resolve));
    });
  }

  private give(thread: Piscina): void {
    const [next] = this.waiting;
    if (this.waiting.delete(next)) next(thread);
    else this.free.push(thread);
  }
}
