import express, { type Request, type Response } from 'express';
import { decodeText } from '../../input/bytes.js';
import { codeOf, InputError, isError, messageOf, quote } from '../../input/errors.js';
import { DOCUMENT_LIMIT } from '../../io/documents.js';
import { parseJson, parseMsgpack } from './parse.js';
import { withProblemCode, Problem } from './problem.js';

/** After decompression. */
export const MAX_BODY_BYTES = DOCUMENT_LIMIT;

const MSGPACK_TYPE = /^application\/(x-|vnd\.)?msgpack\b/i;

// Any type is read, because `curl -d` calls its JSON a form, and `fetch` calls it text.
const readBytes = express.raw({ type: () => true, limit: MAX_BODY_BYTES });

export function sentMsgpack(request: Request): boolean {
  return MSGPACK_TYPE.test(request.headers['content-type'] ?? '');
}

function readingProblem(error: unknown, request: Request): Problem {
  const type = isError(error) && 'type' in error ? error.type : undefined;
  const encoding = quote(request.headers['content-encoding']);
  if (type === 'entity.too.large') {
    return new Problem(
      'body_too_large',
      `the body is larger than the limit of ${MAX_BODY_BYTES / 2 ** 20} MB`,
    );
  }
  if (type === 'encoding.unsupported') {
    return new Problem(
      'unsupported_encoding',
      `Content-Encoding is ${encoding}, expected gzip, deflate, br or none`,
    );
  }
  const compressed = request.headers['content-encoding'] && codeOf(error) !== 'ECONNABORTED';
  const step = compressed ? `decompressed as ${encoding}` : 'read';
  return new Problem('unreadable_body', `the body cannot be ${step}: ${messageOf(error)}`);
}

function parse(request: Request): unknown {
  const body: unknown = request.body;
  if (body === undefined) throw new InputError('the body is empty, expected a JSON object');
  if (Buffer.isBuffer(body)) {
    if (sentMsgpack(request)) return parseMsgpack(body);
    if (body[0] === 0x1f && body[1] === 0x8b) {
      throw new InputError('the body looks compressed, which needs Content-Encoding: gzip');
    }
    if (body[0] >> 4 === 0x8 || body[0] === 0xde) {
      throw new InputError('the body looks like MessagePack, which needs Content-Type: application/msgpack');
    }
    return parseJson(decodeText(body, 'the body'));
  }
  // From here on, a parser of the app that this one is mounted in has been first.
  if (typeof body === 'string') return parseJson(body);
  if (request.is('urlencoded')) {
    throw new InputError('the body was read as a form: send it with Content-Type: application/json');
  }
  return body;
}

/** The request's body, from JSON or MessagePack, compressed or not. */
export async function readBody(request: Request, response: Response): Promise<unknown> {
  const failure = await new Promise<unknown>((resolve) => readBytes(request, response, resolve));
  if (failure) throw readingProblem(failure, request);
  return withProblemCode('unreadable_body', () => parse(request));
}
