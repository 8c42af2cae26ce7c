// Who may call the server: by token, by the origin of a browser's page, and by the name that the server is called.
import { createHash, timingSafeEqual } from 'node:crypto';
import { type AddressInfo, isIP, type Server } from 'node:net';
import cors from 'cors';
import type { Request, RequestHandler, Response } from 'express';
import { quote } from '../../input/errors.js';
import type { Settings } from '../options.js';
import { CHECKSUM_HEADER } from './formats.js';
import { Problem } from './problem.js';

/** Whether a name or an address can only mean this machine. */
export function isLoopback(host: string): boolean {
  return /^((.+\.)?localhost\.?|(::ffff:)?127(\.\d+){3}|::1|\[::1\])$/.test(host);
}

/** A serverless adapter's requests have none. */
export function serverOf(request: Request): Server | undefined {
  return (request.socket as { server?: Server }).server;
}

/** The name in a `Host` header. */
function hostName(host: string): string {
  return host.replace(/:\d*$/, '').toLowerCase();
}

/** Digests have one length, so that comparing them takes the same time for any guess. */
function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}

export class Access {
  /** Lets pages from the named origins read a route's replies, and answers their preflights. */
  readonly allowOrigins: RequestHandler;
  private readonly token?: Buffer;
  /** Each with the port that it was given, and without. */
  private readonly hosts: ReadonlySet<string>;

  constructor({ cors: origins, allowHosts, token }: Settings) {
    this.token = token === undefined ? undefined : digest(token);
    this.hosts = new Set(allowHosts.flatMap((host) => [host.toLowerCase(), hostName(host)]));
    const allowOrigins = cors({
      origin: origins.includes('*') ? '*' : (origin, allow) => allow(null, origins.includes(origin ?? '')),
      methods: ['GET', 'POST'],
      exposedHeaders: [CHECKSUM_HEADER, 'Retry-After'],
      maxAge: 600,
    });
    this.allowOrigins = origins.length > 0 ? allowOrigins : (_request, _response, next) => next();
  }

  /**
   * Why a request may be the work of a stranger's page in the user's browser, if it may. Such a page can post to any
   * address, and can read the reply too once its own name resolves to this machine. `isAlone` says that the server's
   * names are this app's to guard, and not a host's. `byAddress` admits a caller that uses no name at all.
   */
  refusal(
    request: Request,
    response: Response,
    isAlone: () => boolean,
    byAddress = false,
  ): Problem | undefined {
    const { host, origin } = request.headers;
    const name = hostName(host ?? 'localhost');
    if (!isLoopback(name) && !this.hosts.has(name) && !(byAddress && isIP(name.replace(/^\[|\]$/g, '')))) {
      const listening = serverOf(request)?.address() as AddressInfo | undefined | null;
      // A server that is closing has no address, and one on a Unix socket has a path.
      const address = listening === null ? request.socket.localAddress : listening?.address;
      if (this.hosts.size > 0 || (isLoopback(address ?? '') && isAlone()))
        return new Problem(
          'forbidden_host',
          `this server does not answer to the name ${quote(name)}, unless --allow-host gives it`,
        );
    }
    if (origin === undefined) return undefined;
    // A host's own CORS middleware counts too.
    if (['*', origin].includes(String(response.getHeader('Access-Control-Allow-Origin')))) return undefined;
    // A proxy may have rewritten `Host`, and then only the browser or the operator knows the page's own name.
    const page = origin.replace(/^https?:\/\//, '');
    const site = request.headers['sec-fetch-site'];
    if (page === host || this.hosts.has(page) || site === 'same-origin') return undefined;
    // Over plain HTTP a browser does not say, and a proxy may pass the name on without its port.
    if (site === undefined && hostName(page) === host) return undefined;
    return new Problem(
      'forbidden_origin',
      `pages from ${quote(origin)} may not call this server, unless --cors names them`,
    );
  }

  checkToken({ headers }: Request): void {
    if (!this.token) return;
    const given = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
    if (given === undefined) {
      throw new Problem(
        'unauthorized',
        'this server needs a token: send the header "Authorization: Bearer TOKEN"',
      );
    }
    if (!timingSafeEqual(digest(given), this.token))
      throw new Problem('unauthorized', 'the bearer token is wrong');
  }
}
