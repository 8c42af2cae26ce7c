import type { ServerResponse } from 'node:http';
import type { Request, Response } from 'express';
import { pack } from '../../io/msgpack.js';
import { sentMsgpack } from './body.js';
import type { Problem } from './problem.js';

export const JSON_TYPE = 'application/json';
export const MSGPACK_TYPE = 'application/msgpack';
export const PROBLEM_TYPE = 'application/problem+json';
export const CHECKSUM_HEADER = 'Model-Checksum';

const MSGPACK_TYPES = [MSGPACK_TYPE, 'application/x-msgpack', 'application/vnd.msgpack'];

/** `Accept` decides. Where it leaves the choice open, the reply takes the request's format. */
function replyType(request: Request): string {
  const { accept = '*/*' } = request.headers;
  const offers = sentMsgpack(request) ? [...MSGPACK_TYPES, JSON_TYPE] : [JSON_TYPE, ...MSGPACK_TYPES];
  if (accept === '*/*') return offers[0];
  // An offer without a charset would not match "application/json; charset=utf-8". One with it matches either way.
  const accepted = request.accepts(offers.map((type) => `${type};charset=utf-8`));
  return accepted ? accepted.split(';')[0] : JSON_TYPE;
}

// `response.send` would also hash the body for an ETag, which no client of a POST can use.
function send(response: ServerResponse, status: number, type: string, body: string | Buffer): void {
  response.statusCode = status;
  response.setHeader('Content-Type', type);
  response.setHeader('Content-Length', Buffer.byteLength(body));
  response.setHeader('X-Content-Type-Options', 'nosniff');
  response.end(body);
}

/** AgentService 200 with `value`, in the format that the client asked for. */
export function reply(request: Request, response: Response, value: unknown): void {
  const type = replyType(request);
  if (request.method !== 'POST') response.vary('Accept');
  send(response, 200, type, type === JSON_TYPE ? JSON.stringify(value) : pack(value));
}

/** Errors are JSON in either format, so that a person or a proxy can read them. */
export function replyProblem(response: ServerResponse, { details }: Problem): void {
  if (details.status === 401) response.setHeader('WWW-Authenticate', 'Bearer');
  if (details.status === 415) response.setHeader('Accept-Encoding', 'gzip, deflate, br');
  if (details.status === 503) response.setHeader('Retry-After', '1');
  send(response, details.status, PROBLEM_TYPE, JSON.stringify(details));
}
