import type { Express, Request, Response } from 'express';
import type { Handler } from './monitoring.js';

/** The method by which every caller enters an express app: a server, an outer app, a router or a serverless adapter. */
interface Handles {
  handle(request: Request, response: Response, next?: (error?: unknown) => void): void;
}

/**
 * Leaves the requests that no route of `app` took to the app or router that it is mounted in, and to `fallback` when
 * there is none. Only the entry to the app can tell the two apart, by whether it is given a `next`. A catch-all route
 * could not, and would hide the routes that are added after it.
 *
 * Returns a test of whether a request came through a host, in which `app` has no prefix of its own.
 */
export function deferToHost(
  app: Express,
  fallback: (error: unknown) => Handler,
): (request: Request) => boolean {
  const atHostRoot = new WeakSet<Request>();
  const entry = app as Express & Handles;
  const handle = entry.handle.bind(app);
  entry.handle = (request, response, next) => {
    if (!next) return handle(request, response, (error) => void fallback(error)(request, response));
    if (!request.baseUrl) atHostRoot.add(request);
    // These carry an app's settings and locals. express swaps in this app's, and a router never swaps them back.
    const prototypes = [request, response].map(Reflect.getPrototypeOf);
    handle(request, response, (error) => {
      Object.setPrototypeOf(request, prototypes[0]);
      Object.setPrototypeOf(response, prototypes[1]);
      next(error);
    });
  };
  return (request) => atHostRoot.has(request);
}
