import { z } from 'zod';
import type { Analysis } from '../../agents/advice/analysis.js';
import { type Action, ACTIONS } from '../../env/action.js';
import type { Position } from '../../env/position.js';
import { type Roster, rosterSchema } from './roster.js';

const TIMEOUT_MS = 30_000;

// Only the fields that the page reads: the server's own schemas would bring Node's modules into the bundle.
const decisionSchema = z.object({ action: z.enum(ACTIONS) });
const outlookSchema = z.object({ winShares: z.array(z.number()) });
const analysisSchema = decisionSchema.extend({
  reason: z.string(),
  close: z.boolean(),
  margin: z.number(),
  exact: z.boolean(),
  take: outlookSchema,
  pass: outlookSchema.nullable(),
});
const problemSchema = z.object({ detail: z.string() });

/** A request that failed, in words for the player. `status` is absent when no reply came. */
export class ServerError extends Error {
  override readonly name = 'ServerError';

  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }
}

/** The server's public routes. */
export class Api {
  /** The bearer token, for a server that wants one. */
  token = '';

  agents(): Promise<Roster> {
    return this.request('v1/agents', rosterSchema);
  }

  async act(position: Position, agent: string, seed: number): Promise<Action> {
    return (await this.request('v1/act', decisionSchema, { position, agent, seed })).action;
  }

  analyze(position: Position, agent: string): Promise<Analysis> {
    return this.request('v1/analyze', analysisSchema, { position, agent });
  }

  private async request<Reply>(route: string, schema: z.ZodType<Reply>, body?: object): Promise<Reply> {
    const response = await fetch(route, {
      headers: {
        accept: 'application/json',
        ...(body && { 'content-type': 'application/json' }),
        ...(this.token && { authorization: `Bearer ${this.token}` }),
      },
      signal: AbortSignal.timeout(TIMEOUT_MS),
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    }).catch(() => {
      throw new ServerError('The server cannot be reached.');
    });
    const { ok, status } = response;
    const reply: unknown = await response.json().catch(() => undefined);
    if (status === 401) {
      throw new ServerError(
        this.token ? 'The server refused that token.' : 'This server needs a token.',
        status,
      );
    }
    if (!ok) {
      const detail = problemSchema.safeParse(reply).data?.detail ?? `status ${status}`;
      throw new ServerError(`The server answered: ${detail.replace(/[^.?]$/, '$&.')}`, status);
    }
    const { data } = schema.safeParse(reply);
    if (data === undefined) throw new ServerError("The server's reply could not be read.", status);
    return data;
  }
}
