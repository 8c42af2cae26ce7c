// Where the opponents and the coach run: on a server, or in this browser.
import * as z from 'zod';
import type { Analysis } from '../../agents/advice/analysis.js';
import { type Action, ACTIONS } from '../../env/action.js';
import type { Position } from '../../env/position.js';
import { rulesChoiceSchema } from '../../env/rules.js';
import type { Company } from '../review.js';
import { sentence } from '../wording.js';

const rosterSchema = z.object({
  default: z.string(),
  agents: z.array(
    z.object({
      name: z.string(),
      description: z.string().optional(),
      players: z.array(z.int()).optional(),
      rules: z.array(rulesChoiceSchema).optional(),
      houseRules: z.boolean().optional(),
    }),
  ),
});

/** The agents on offer. */
export type Roster = z.output<typeof rosterSchema>;

export interface Backend {
  agents(): Promise<Roster>;
  act(position: Position, agent: string, seed: number): Promise<Action>;
  analyze(position: Position, agent: string, company: Company): Promise<Analysis>;
}

/** A request that failed, in words for the player. */
export class RequestError extends Error {
  override readonly name = 'RequestError';

  constructor(
    message: string,
    /** `refused` will fail again however often it is made. */
    readonly kind: 'failed' | 'refused' | 'needs token' = 'failed',
  ) {
    super(message);
  }
}

/** Whether `agent` plays at such a table. Only the backend knows its every name, such as `threshold:7`, and its rules. */
export async function plays(backend: Backend, agent: string, position: Position): Promise<boolean> {
  try {
    await backend.act(position, agent, 0);
    return true;
  } catch (error) {
    if (error instanceof RequestError && error.kind === 'refused') return false;
    throw error;
  }
}

const TIMEOUT_MS = 30_000;
const REFUSALS = [400, 404, 422];

// Only the fields that the page reads: the full schemas would bring the agents into the bundle.
const decisionSchema = z.object({ action: z.enum(ACTIONS) });
const outlookSchema = z.object({ winShares: z.array(z.number()) });
const analysisSchema = decisionSchema.extend({
  reason: z.string(),
  close: z.boolean(),
  margin: z.number(),
  exact: z.boolean(),
  strangers: z.boolean().optional(),
  profiled: z.boolean().optional(),
  take: outlookSchema,
  pass: outlookSchema.nullable(),
});
const problemSchema = z.object({ detail: z.string() });

/** The server's public routes. */
export class ServerBackend implements Backend {
  /** The bearer token, for a server that wants one. */
  token = '';

  agents(): Promise<Roster> {
    return this.request('v1/agents', rosterSchema);
  }

  async act(position: Position, agent: string, seed: number): Promise<Action> {
    return (await this.request('v1/act', decisionSchema, { position, agent, seed })).action;
  }

  analyze(position: Position, agent: string, company: Company): Promise<Analysis> {
    return this.request('v1/analyze', analysisSchema, { position, agent, ...company });
  }

  private async request<Body>(route: string, schema: z.ZodType<Body>, body?: object): Promise<Body> {
    const response = await fetch(route, {
      headers: {
        accept: 'application/json',
        ...(body && { 'content-type': 'application/json' }),
        ...(this.token && { authorization: `Bearer ${this.token}` }),
      },
      signal: AbortSignal.timeout(TIMEOUT_MS),
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    }).catch(() => {
      throw new RequestError('The server cannot be reached.');
    });
    const { ok, status } = response;
    const reply: unknown = await response.json().catch(() => undefined);
    if (status === 401) {
      throw new RequestError(
        this.token ? 'The server refused that token.' : 'This server needs a token.',
        'needs token',
      );
    }
    if (!ok) {
      const detail = problemSchema.safeParse(reply).data?.detail ?? `status ${status}`;
      throw new RequestError(
        sentence(`the server answered: ${detail}`),
        REFUSALS.includes(status) ? 'refused' : 'failed',
      );
    }
    const { data } = schema.safeParse(reply);
    if (data === undefined) throw new RequestError("The server's reply could not be read.");
    return data;
  }
}

/** A message to the worker, which its `Reply` answers under the same `id`. */
export interface Call {
  id: number;
  method: keyof Backend;
  args: unknown[];
}

export interface Reply {
  id: number;
  result?: unknown;
  error?: { message: string; refused: boolean };
}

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
