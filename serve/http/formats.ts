// Bodies and replies, in JSON and in MessagePack.
import type { ServerResponse } from 'node:http';
import express, { type Request, type Response } from 'express';
import { decodeText } from '../../input/bytes.js';
import { InputError, messageOf, quote } from '../../input/errors.js';
import { isRecord } from '../../input/normalize.js';
import { checkSize } from '../../input/validate.js';
import { DOCUMENT_LIMIT } from '../../io/documents.js';
import { pack, unpackUntrusted } from '../../io/msgpack.js';
import { Problem, withProblemCode } from './problem.js';

export const JSON_TYPE = 'application/json';
export const MSGPACK_TYPE = 'application/msgpack';
export const PROBLEM_TYPE = 'application/problem+json';
export const CHECKSUM_HEADER = 'Model-Checksum';

const MSGPACK_TYPES = [MSGPACK_TYPE, 'application/x-msgpack', 'application/vnd.msgpack'];

/** After decompression. */
export const MAX_BODY_BYTES = DOCUMENT_LIMIT;
/** The deepest request, a batch, nests six lists and objects. */
const MAX_DEPTH = 16;

// Any type is read, because `curl -d` calls its JSON a form, and `fetch` calls it text. `express.json` would also
// refuse the charset that Java gives it, and round a 64-bit seed.
const readBytes = express.raw({ type: () => true, limit: MAX_BODY_BYTES });

function sentMsgpack(request: Request): boolean {
  return /^application\/(x-|vnd\.)?msgpack\b/i.test(request.headers['content-type'] ?? '');
}

function readingProblem(error: unknown, request: Request): Problem {
  switch ((error as { type?: string }).type) {
    case 'entity.too.large':
      return new Problem(
        'body_too_large',
        `the body is larger than the limit of ${MAX_BODY_BYTES / 2 ** 20} MB`,
      );
    case 'encoding.unsupported':
      return new Problem(
        'unsupported_encoding',
        `Content-Encoding is ${quote(request.headers['content-encoding'])}, expected gzip, deflate, br or none`,
      );
    default:
      return new Problem('unreadable_body', `the body cannot be read: ${messageOf(error)}`);
  }
}

/** `JSON.parse` rounds a 64-bit seed to a double, which would give a thousand neighbouring seeds the same draws. */
function parseJson(text: string): unknown {
  const body: unknown = JSON.parse(text);
  if (!isRecord(body) || typeof body.seed !== 'number' || Number.isSafeInteger(body.seed)) return body;
  const digits = /"seed"\s*:\s*(-?\d{16,20})\s*[,}]/.exec(text)?.[1];
  return digits ? { ...body, seed: BigInt(digits) } : body;
}

/** A parser of the app that this one is mounted in may have been first, and have left text or an object. */
function parse(request: Request): unknown {
  const body: unknown = request.body ?? '';
  if (typeof body !== 'string' && !Buffer.isBuffer(body)) {
    if (!request.is('urlencoded')) return body;
    throw new InputError('the body was read as a form: send it with Content-Type: application/json');
  }
  if (body.length === 0) throw new InputError('the body is empty, expected a JSON object');
  const isMsgpack = typeof body !== 'string' && sentMsgpack(request);
  try {
    if (isMsgpack) return unpackUntrusted(body);
    return parseJson(typeof body === 'string' ? body : decodeText(body, 'it'));
  } catch (error) {
    const format = isMsgpack ? 'MessagePack' : 'JSON';
    throw new InputError(`the body is not valid ${format}, which its headers say it is: ${messageOf(error)}`);
  }
}

/** The request's body, compressed or not. */
export async function readBody(request: Request, response: Response): Promise<unknown> {
  const failure = await new Promise<unknown>((resolve) => readBytes(request, response, resolve));
  if (failure) throw readingProblem(failure, request);
  return withProblemCode('unreadable_body', () => {
    const body = parse(request);
    checkSize(body, 'the body', { depth: MAX_DEPTH, values: MAX_BODY_BYTES });
    return body;
  });
}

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

/** Answers 200 with `value`, in the format that the client asked for. */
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
