import type { Express, Request, Response } from 'express';
import type { Handler } from './observe.js';

/** How express enters an app. Only an outer app passes `next`. */
type Dispatch = (request: Request, response: Response, next?: (error?: unknown) => void) => void;

/**
 * Leaves the requests that no route of `app` took to the app that it is mounted in, and to `fallback` when there
 * is none. A catch-all route could not tell the two apart, and would hide routes that the caller adds later.
 *
 * Returns a test of whether a request came through an outer app, in which `app` has no prefix of its own.
 */
export function deferToHost(
  app: Express,
  fallback: (error: unknown) => Handler,
): (request: Request) => boolean {
  const atHostRoot = new WeakSet<Request>();
  const dispatcher = app as Express & { handle: Dispatch };
  const dispatch = dispatcher.handle.bind(app);
  dispatcher.handle = (request, response, next) => {
    if (next && !request.baseUrl) atHostRoot.add(request);
    dispatch(request, response, next ?? ((error) => void fallback(error)(request, response)));
  };
  return (request) => atHostRoot.has(request);
}
