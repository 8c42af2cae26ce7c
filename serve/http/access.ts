import { createHash, timingSafeEqual } from 'node:crypto';
import cors from 'cors';
import type { Request, RequestHandler } from 'express';
import { Problem } from './problem.js';
import { CHECKSUM_HEADER } from './reply.js';

/** Digests have one length, so that comparing them takes the same time for any guess. */
function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}

/** Returns a check that throws unless a request carries `token`. */
export function tokenCheck(token: string): (request: Request) => void {
  const expected = digest(token);
  return ({ headers }) => {
    const given = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
    if (given === undefined) {
      throw new Problem(
        'unauthorized',
        'this server needs a token: send the header "Authorization: Bearer TOKEN"',
      );
    }
    if (!timingSafeEqual(digest(given), expected))
      throw new Problem('unauthorized', 'the bearer token is wrong');
  };
}

/** Lets pages from `origins` call a route and read its replies. It answers their preflights. */
export function allowOrigins(origins: readonly string[]): RequestHandler {
  return cors({
    origin: origins.includes('*') ? '*' : [...origins],
    methods: ['GET', 'POST'],
    exposedHeaders: [CHECKSUM_HEADER, 'Retry-After'],
    maxAge: 600,
  });
}
