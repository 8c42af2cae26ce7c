import { sentence } from '../wording.js';
import { type Backend, RequestError } from './backend.js';
import type { Call, Reply } from './worker.js';

/** The backend of a static site. It thinks in a worker, so that the page never freezes. */
export class WorkerBackend implements Backend {
  readonly agents = this.remote('agents');
  readonly act = this.remote('act');
  readonly analyze = this.remote('analyze');
  private worker?: Worker;
  private calls = 0;
  private readonly waiting = new Map<
    number,
    { resolve(result: unknown): void; reject(error: Error): void }
  >();

  private remote<Method extends keyof Backend>(method: Method): Backend[Method] {
    return ((...args: unknown[]) =>
      new Promise((resolve, reject) => {
        const id = this.calls++;
        this.waiting.set(id, { resolve, reject });
        (this.worker ??= this.start()).postMessage({ id, method, args } satisfies Call);
      })) as Backend[Method];
  }

  private start(): Worker {
    const worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
    worker.addEventListener('error', () => this.fail('The opponents could not be loaded.'));
    worker.addEventListener('message', ({ data: { id, result, error } }: MessageEvent<Reply>) => {
      if (error && !error.refused) return this.fail(`The opponents could not be loaded: ${error.message}`);
      if (error) this.waiting.get(id)?.reject(new RequestError(sentence(error.message), 'refused'));
      else this.waiting.get(id)?.resolve(result);
      this.waiting.delete(id);
    });
    return worker;
  }

  /** A browser remembers that a module failed to load, so a retry needs a new worker. */
  private fail(message: string): void {
    this.worker?.terminate();
    this.worker = undefined;
    for (const call of this.waiting.values()) call.reject(new RequestError(sentence(message)));
    this.waiting.clear();
  }
}
