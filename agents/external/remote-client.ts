import * as http from 'node:http';
import * as https from 'node:https';
import { codeOf, InputError, messageOf, quote } from '../../input/errors.js';
import { timedOut } from './outside.js';

const TOKEN_VARIABLE = 'NOTHANKS_AGENT_TOKEN';
const REPLY_LIMIT = 8 * 1024 * 1024;
const DETAIL_LIMIT = 300;

/** The JSON of a 2xx reply, or else what went wrong, in words that follow the agent's name. */
export type Reply = { body: unknown } | { problem: string; status?: number; late?: boolean };

function parseUrl(name: string): URL {
  // The name is printed and recorded, so it must hold no secret. Nor may this message.
  if (/^[^/]*\/\/[^/?#]*@/.test(name))
    throw new InputError(
      `an agent's URL cannot hold a user or a password: put a bearer token in ${TOKEN_VARIABLE}`,
    );
  if (!URL.canParse(name)) throw new InputError(`agent ${quote(name)} is not a valid URL`);
  return new URL(name);
}

function readToken(): string | undefined {
  const token = process.env[TOKEN_VARIABLE]?.trim();
  if (!token) return undefined;
  if (/^[!-~]+$/.test(token)) return token;
  throw new InputError(
    `${TOKEN_VARIABLE} holds a space or a character outside ASCII, expected the bare token`,
  );
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** One field of a value that a server sent. */
export function fieldOf(value: unknown, key: string): unknown {
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>)[key] : undefined;
}

/** Posts JSON to one server. It follows no redirect, so the token goes nowhere else. */
export class RemoteClient {
  readonly url: URL;
  readonly #token = readToken();
  readonly #connections: http.Agent;

  constructor(
    name: string,
    private readonly timeout: number,
  ) {
    this.url = parseUrl(name);
    this.#connections = new (this.url.protocol === 'https:' ? https : http).Agent({ keepAlive: true });
  }

  async post(route: string, body: object): Promise<Reply> {
    const signal = AbortSignal.timeout(Math.ceil(1000 * this.timeout));
    try {
      const response = await this.send(route, JSON.stringify(body), signal);
      const chunks: Buffer[] = [];
      let size = 0;
      for await (const chunk of response as AsyncIterable<Buffer>) {
        chunks.push(chunk);
        size += chunk.length;
        if (size > REPLY_LIMIT) return { problem: 'sent a reply larger than the limit of 8 MB' };
      }
      return this.read(response.statusCode ?? 0, new TextDecoder().decode(Buffer.concat(chunks)));
    } catch (error) {
      if (signal.aborted) return { problem: timedOut(this.timeout), late: true };
      // A refusal on both IPv4 and IPv6 comes as an error with a code and no message.
      return { problem: `gave no reply: ${messageOf(error).trim() || codeOf(error)}` };
    }
  }

  /** A server's words, fit to print: one short line, without the token, which some servers echo. */
  printable(text: string): string {
    const hidden = this.#token ? text.replaceAll(this.#token, '[token]') : text;
    const line = hidden.replace(/[\s\p{Cc}]+/gu, ' ');
    return line.length > DETAIL_LIMIT ? `${line.slice(0, DETAIL_LIMIT)}…` : line;
  }

  close(): void {
    this.#connections.destroy();
  }

  private send(route: string, json: string, signal: AbortSignal): Promise<http.IncomingMessage> {
    const url = new URL(this.url);
    url.pathname = url.pathname.replace(/(\/v1\/act(\/batch)?)?\/*$/, route);
    const headers = {
      'content-type': 'application/json',
      'content-length': Buffer.byteLength(json),
      ...(this.#token && { authorization: `Bearer ${this.#token}` }),
    };
    return new Promise((resolve, reject) => {
      let answered = false;
      const request = http.request(url, { method: 'POST', headers, agent: this.#connections, signal });
      request.on('response', (response) => {
        answered = true;
        resolve(response);
      });
      request.on('error', (error) => {
        // A server may drop an idle connection just as it is used again.
        const stale = request.reusedSocket && !answered && codeOf(error) === 'ECONNRESET';
        if (stale) resolve(this.send(route, json, signal));
        else reject(error);
      });
      request.end(json);
    });
  }

  private read(status: number, text: string): Reply {
    const body = parseJson(text);
    const ok = status >= 200 && status < 300;
    if (ok && body !== undefined) return { body };
    const detail = fieldOf(body, 'detail');
    const words = this.printable(typeof detail === 'string' ? detail : (JSON.stringify(body) ?? text)).trim();
    const hint = status === 401 && !this.#token ? ` (set ${TOKEN_VARIABLE} to send a bearer token)` : '';
    return {
      problem: `answered ${ok ? 'with no JSON' : `HTTP ${status}`}${words && `: ${words}`}${hint}`,
      status,
    };
  }
}
