// A bot behind HTTP: a server that answers `POST /v1/act`, and perhaps `/v1/act/batch`.
import { unescape } from 'node:querystring';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Action, actionOf } from '../../env/action.js';
import { AgentError, readAnswer } from '../../env/agent.js';
import type { Position } from '../../env/position.js';
import { codeOf, InputError, messageOf, quote } from '../../input/errors.js';
import { readSecret, withoutQuery } from '../../io/secrets.js';
import { botSeed, OutsideAgent, type OutsideOptions, timedOut } from './outside.js';

const BATCH = 100;
/** Requests at a time on the single route. Python's `http.server` queues only five. */
const SINGLE_REQUESTS = 4;
const REPLY_LIMIT = 8 * 1024 * 1024;
const DETAIL_LIMIT = 300;
const TOKEN_VARIABLE = 'NOTHANKS_AGENT_TOKEN';
/** The servers that get a token which names none. A name under `.localhost` may be looked up, so it is not one. */
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
/** The statuses of a server that is busy, and the first pause before it is asked again. */
const BUSY = [429, 503];
const PAUSE_MS = 100;
/** A value in a query that is shorter is no key, and hiding it would garble a server's words. */
const SHORTEST_KEY = 4;

/** The open agents that hold a token which names no server. They must all be on the same one. */
const bearers = new Set<RemoteAgent>();

function parseUrl(url: string): URL {
  // The name is printed and recorded, so it must hold no secret. Nor may this message.
  if (/^[^/]*\/\/[^/?#]*@/.test(url))
    throw new InputError(
      `an agent's URL cannot hold a user or a password: put a bearer token in ${TOKEN_VARIABLE}`,
    );
  if (!URL.canParse(url)) throw new InputError(`agent ${quote(withoutQuery(url))} is not a valid URL`);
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

/** The milliseconds that `Retry-After` asks for, in seconds or as a date. */
function retryAfter({ headers }: Response): number {
  const text = headers.get('retry-after') ?? '';
  const now = Date.parse(headers.get('date') ?? '') || Date.now();
  return (/^[\d.]+$/.test(text) ? 1000 * Number(text) : Date.parse(text) - now) || 0;
}

/** A server asked for a pause that the time limit has no room for, so no other request may follow. */
class BusyError extends AgentError {}

/** A server's move, with its probability of taking if it gave one. */
export interface RemoteDecision {
  readonly action: Action;
  readonly take?: number;
}

export class RemoteAgent extends OutsideAgent {
  // These two are hidden from `console.log` too.
  readonly #url: URL;
  readonly #token?: string;
  private takesBatches = true;

  constructor({ name, url }: { name: string; url: string }, options: Required<OutsideOptions>) {
    super(withoutQuery(name), options);
    const { origin, hostname } = (this.#url = parseUrl(url));
    const own = readTokens().find((entry) =>
      entry.origin ? entry.origin === origin : LOOPBACK.test(hostname),
    );
    this.#token = own?.token;
    if (!own || own.origin) return;
    const other = [...bearers].find((agent) => agent.#token === own.token && agent.#url.origin !== origin);
    if (other) {
      throw new InputError(
        `${TOKEN_VARIABLE} does not say whether it is for ${other.#url.origin} or ${origin}: name its server, as in ${TOKEN_VARIABLE}="${origin}=TOKEN"`,
      );
    }
    bearers.add(this);
  }

  close(): Promise<void> {
    bearers.delete(this);
    return Promise.resolve();
  }

  protected async ask(positions: readonly Position[], seeds: readonly number[]): Promise<Action[]> {
    return (await this.decide(positions, seeds)).map(({ action }) => action);
  }

  /** A request has one seed, so the positions count on from the first one's, however they are split into requests. */
  async decide(positions: readonly Position[], seeds: readonly number[]): Promise<RemoteDecision[]> {
    // Hashed again, since that game's next seed is this one plus 1.
    const seed = botSeed(seeds[0]);
    const decisions: RemoteDecision[] = [];
    for (let from = 0; from < positions.length; from = decisions.length) {
      const answers = this.takesBatches
        ? this.askBatch(positions.slice(from, from + BATCH), seed + from)
        : this.askSingly(positions.slice(from, from + SINGLE_REQUESTS), seed + from);
      decisions.push(...(await answers));
    }
    return decisions;
  }

  /**
   * A batch may fail because the route is missing, or because it is too much work at once. A real fault shows on the
   * single route too, and there with the position that is its cause.
   */
  private async askBatch(positions: readonly Position[], seed: number): Promise<RemoteDecision[]> {
    const reply = await this.post('/v1/act/batch', { positions, seed }, positions[0]).catch(
      (error: unknown) => {
        if (error instanceof BusyError) throw error;
      },
    );
    const decisions = fieldOf(reply, 'decisions');
    if (Array.isArray(decisions) && decisions.length === positions.length)
      return positions.map((position, index) => this.readDecision(decisions[index], position));
    this.takesBatches = false;
    return [];
  }

  private askSingly(positions: readonly Position[], seed: number): Promise<RemoteDecision[]> {
    return Promise.all(
      positions.map(async (position, index) =>
        this.readDecision(await this.post('/v1/act', { position, seed: seed + index }, position), position),
      ),
    );
  }

  /** Gives the JSON of a 2xx reply, and asks a busy server again while there is time. An error shows `position`. */
  private async post(route: string, fields: object, position: Position): Promise<unknown> {
    const { timeout, temperature } = this.options;
    const url = new URL(this.#url);
    url.pathname = url.pathname.replace(/(\/v1\/act(\/batch)?)?\/*$/, route);
    const agent = unescape(url.hash.slice(1));
    const deadline = performance.now() + 1000 * timeout;
    const signal = AbortSignal.timeout(Math.ceil(1000 * timeout));
    const unanswered = (error: unknown): never => {
      const cause = fieldOf(error, 'cause') ?? error;
      // A refusal on both IPv4 and IPv6 comes as an error with a code and no message.
      const problem = `gave no usable reply: ${this.printable(messageOf(cause)).trim() || codeOf(cause)}`;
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
    for (let pause = PAUSE_MS; ; pause *= 2) {
      // A server may have closed an idle connection while this thread was busy, and `fetch` learns that by using it.
      const response = await fetch(url, request)
        .catch(() => fetch(url, request))
        .catch(unanswered);
      const text = await readText(response).catch(unanswered);
      const body = parseJson(text);
      if (response.ok && body !== undefined) return body;
      const problem = this.problemOf(response, body, text);
      if (!BUSY.includes(response.status)) throw new AgentError(this.name, problem, position);
      const [asked, left] = [retryAfter(response), deadline - performance.now()];
      if (asked > 0 && asked >= left) {
        const limit = `and asks for a pause of ${asked / 1000} s, which would pass the timeout of ${timeout} s`;
        throw new BusyError(this.name, `${problem}, ${limit}`, position);
      }
      if (pause >= left) throw new AgentError(this.name, problem, position);
      await sleep(Math.max(asked, pause));
    }
  }

  private problemOf({ ok, status }: Response, body: unknown, text: string): string {
    const detail = fieldOf(body, 'detail');
    const words = this.printable(typeof detail === 'string' ? detail : (JSON.stringify(body) ?? text)).trim();
    const needsToken = (status === 401 || status === 403) && !this.#token;
    const hint = needsToken ? ` (set ${TOKEN_VARIABLE}="${this.#url.origin}=TOKEN" to send it a token)` : '';
    return `answered ${ok ? 'with no JSON' : `HTTP ${status}`}${words && `: ${words}`}${hint}`;
  }

  private readDecision(decision: unknown, position: Position): RemoteDecision {
    const action = this.readAction(fieldOf(decision, 'action'), position);
    const take = fieldOf(fieldOf(decision, 'probabilities'), 'take');
    return typeof take === 'number' && take >= 0 && take <= 1 ? { action, take } : { action };
  }

  private readAction(action: unknown, position: Position): Action {
    if (action === 'take' || action === 'pass') return action;
    if (action === undefined) throw new AgentError(this.name, 'answered with no "action" field', position);
    const answer = typeof action === 'string' ? this.printable(action) : action;
    return actionOf(readAnswer(this.name, answer, position));
  }

  /** A server's words, fit to print: one short line, without the token or the query, which some servers echo. */
  private printable(text: string): string {
    const { search, searchParams } = this.#url;
    const sent = search
      .slice(1)
      .split('&')
      .map((field) => field.replace(/^[^=]*=/, ''));
    const hidden = [...sent, ...searchParams.values()]
      .filter((value) => value.length >= SHORTEST_KEY)
      .reduce(
        (rest, key) => rest.replaceAll(key, '…'),
        this.#token ? text.replaceAll(this.#token, '[token]') : text,
      );
    const line = hidden.replace(/[\s\p{Cc}]+/gu, ' ');
    return line.length > DETAIL_LIMIT ? `${line.slice(0, DETAIL_LIMIT)}…` : line;
  }
}
