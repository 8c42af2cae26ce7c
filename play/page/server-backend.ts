import { z } from 'zod';
import type { Analysis } from '../../agents/advice/analysis.js';
import { type Action, ACTIONS } from '../../env/action.js';
import type { Position } from '../../env/position.js';
import { type Backend, RequestError } from './backend.js';
import { type Roster, rosterSchema } from './roster.js';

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

  analyze(position: Position, agent: string, opponents?: readonly string[]): Promise<Analysis> {
    return this.request('v1/analyze', analysisSchema, { position, agent, opponents });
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
        `The server answered: ${detail.replace(/[^.?]$/, '$&.')}`,
        REFUSALS.includes(status) ? 'refused' : 'failed',
      );
    }
    const { data } = schema.safeParse(reply);
    if (data === undefined) throw new RequestError("The server's reply could not be read.");
    return data;
  }
}
