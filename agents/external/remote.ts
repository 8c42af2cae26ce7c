// A bot behind HTTP: a server that answers `POST /v1/act`, and perhaps `/v1/act/batch`.
import { unescape } from 'node:querystring';
import { type Action, actionOf } from '../../env/action.js';
import { AgentError, readAnswer } from '../../env/agent.js';
import type { Position } from '../../env/position.js';
import { codeOf, InputError, messageOf, quote } from '../../input/errors.js';
import { readSecret } from '../../io/secrets.js';
import { botSeed, OutsideAgent, type OutsideOptions, timedOut } from './outside.js';

const BATCH = 100;
/** Requests at a time on the single route. Python's `http.server` queues only five. */
const SINGLE_REQUESTS = 4;
const REPLY_LIMIT = 8 * 1024 * 1024;
const DETAIL_LIMIT = 300;
const TOKEN_VARIABLE = 'NOTHANKS_AGENT_TOKEN';

/** The open agents that hold a token which names no server. They must all be on the same one. */
const bearers = new Set<RemoteAgent>();

function parseUrl(url: string): URL {
  // The name is printed and recorded, so it must hold no secret. Nor may this message.
  if (/^[^/]*\/\/[^/?#]*@/.test(url))
    throw new InputError(
      `an agent's URL cannot hold a user or a password: put a bearer token in ${TOKEN_VARIABLE}`,
    );
  if (!URL.canParse(url)) throw new InputError(`agent ${quote(url)} is not a valid URL`);
  return new URL(url);
}

/** The variable's tokens: a bare one, or any number of `SERVER=TOKEN`. No message shows any of it. */
function readTokens(): { origin?: string; token: string }[] {
  const text = readSecret(TOKEN_VARIABLE)?.trim();
  if (!text) return [];
  return text.split(/[\s,]+(?=https?:\/\/)/i).map((entry, _, { length }) => {
    const [, server = '', token] = /^(https?:\/\/[^=]+)=([!-~]+)$/i.exec(entry) ?? [];
    if (URL.canParse(server)) return { origin: new URL(server).origin, token };
    if (length === 1 && /^[!-~]+$/.test(entry) && !entry.includes('://')) return { token: entry };
    throw new InputError(
      `${TOKEN_VARIABLE} cannot be read, expected the bare token, or SERVER=TOKEN for each server as in "https://a.example=abc https://b.example=xyz"`,
    );
  });
}

/** One field of a value that a server sent. */
function fieldOf(value: unknown, key: string): unknown {
  return (Object(value) as Record<string, unknown>)[key];
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

async function readText({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > REPLY_LIMIT) throw new Error('it is larger than the limit of 8 MB');
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

export class RemoteAgent extends OutsideAgent {
  private readonly url: URL;
  /** Hidden from `console.log` too. */
  readonly #token?: string;
  private takesBatches = true;

  constructor({ name, url }: { name: string; url: string }, options: Required<OutsideOptions>) {
    super(name, options);
    const { origin } = (this.url = parseUrl(url));
    const own = readTokens().find((entry) => (entry.origin ?? origin) === origin);
    this.#token = own?.token;
    if (!own || own.origin) return;
    const other = [...bearers].find((agent) => agent.#token === own.token && agent.url.origin !== origin);
    if (other) {
      throw new InputError(
        `${TOKEN_VARIABLE} does not say whether it is for ${other.url.origin} or ${origin}: name its server, as in ${TOKEN_VARIABLE}="${origin}=TOKEN"`,
      );
    }
    bearers.add(this);
  }

  close(): Promise<void> {
    bearers.delete(this);
    return Promise.resolve();
  }

  /** A request has one seed, so the positions count on from the first one's, however they are split into requests. */
  protected async ask(positions: readonly Position[], seeds: readonly number[]): Promise<Action[]> {
    // Hashed again, since that game's next seed is this one plus 1.
    const seed = botSeed(seeds[0]);
    const actions: Action[] = [];
    for (let from = 0; from < positions.length; from = actions.length) {
      const answers = this.takesBatches
        ? this.askBatch(positions.slice(from, from + BATCH), seed + from)
        : this.askSingly(positions.slice(from, from + SINGLE_REQUESTS), seed + from);
      actions.push(...(await answers));
    }
    return actions;
  }

  /**
   * A batch may fail because the route is missing, or because it is too much work at once. A real fault shows on the
   * single route too, and there with the position that is its cause.
   */
  private async askBatch(positions: readonly Position[], seed: number): Promise<Action[]> {
    const reply = await this.post('/v1/act/batch', { positions, seed }, positions[0]).catch(() => undefined);
    const decisions = fieldOf(reply, 'decisions');
    if (Array.isArray(decisions) && decisions.length === positions.length)
      return positions.map((position, index) => this.readDecision(decisions[index], position));
    this.takesBatches = false;
    return [];
  }

  private askSingly(positions: readonly Position[], seed: number): Promise<Action[]> {
    return Promise.all(
      positions.map(async (position, index) =>
        this.readDecision(await this.post('/v1/act', { position, seed: seed + index }, position), position),
      ),
    );
  }

  /** Gives the JSON of a 2xx reply. An error shows `position`. */
  private async post(route: string, fields: object, position: Position): Promise<unknown> {
    const { timeout, temperature } = this.options;
    const url = new URL(this.url);
    url.pathname = url.pathname.replace(/(\/v1\/act(\/batch)?)?\/*$/, route);
    const agent = unescape(url.hash.slice(1));
    const signal = AbortSignal.timeout(Math.ceil(1000 * timeout));
    const unanswered = (error: unknown): never => {
      const cause = fieldOf(error, 'cause') ?? error;
      // A refusal on both IPv4 and IPv6 comes as an error with a code and no message.
      const problem = `gave no usable reply: ${messageOf(cause).trim() || codeOf(cause)}`;
      throw new AgentError(this.name, signal.aborted ? timedOut(timeout) : problem, position);
    };
    const request: RequestInit = {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        ...(this.#token && { authorization: `Bearer ${this.#token}` }),
      },
      body: JSON.stringify({ ...fields, agent: agent || undefined, temperature: temperature || undefined }),
      // The positions and the token go nowhere else.
      redirect: 'manual',
      signal,
    };
    // A server may have closed an idle connection while this thread was busy, and `fetch` learns that by using it.
    const response = await fetch(url, request)
      .catch(() => fetch(url, request))
      .catch(unanswered);
    const text = await readText(response).catch(unanswered);
    const body = parseJson(text);
    if (response.ok && body !== undefined) return body;
    const detail = fieldOf(body, 'detail');
    const words = this.printable(typeof detail === 'string' ? detail : (JSON.stringify(body) ?? text)).trim();
    const hint = response.status === 401 && !this.#token ? ` (set ${TOKEN_VARIABLE} to send it a token)` : '';
    const answer = response.ok ? 'with no JSON' : `HTTP ${response.status}`;
    throw new AgentError(this.name, `answered ${answer}${words && `: ${words}`}${hint}`, position);
  }

  private readDecision(decision: unknown, position: Position): Action {
    const action = fieldOf(decision, 'action');
    if (action === 'take' || action === 'pass') return action;
    if (action === undefined) throw new AgentError(this.name, 'answered with no "action" field', position);
    const answer = typeof action === 'string' ? this.printable(action) : action;
    return actionOf(readAnswer(this.name, answer, position));
  }

  /** A server's words, fit to print: one short line, without the token, which some servers echo. */
  private printable(text: string): string {
    const hidden = this.#token ? text.replaceAll(this.#token, '[token]') : text;
    const line = hidden.replace(/[\s\p{Cc}]+/gu, ' ');
    return line.length > DETAIL_LIMIT ? `${line.slice(0, DETAIL_LIMIT)}…` : line;
  }
}
