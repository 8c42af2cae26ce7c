import type { Request, Response } from 'express';
import type { Logger } from 'pino';
import type { ServerMetrics } from './metrics.js';
import { type Problem, problemOf } from './problem.js';
import { replyProblem } from './reply.js';

/** What nginx logs for a client that left before its reply. */
const CLIENT_LEFT = 499;
/** Machines poll these, and would drown the log. */
const POLLED = new Set(['/healthz', '/metrics']);

export type Handler = (request: Request, response: Response) => void | Promise<void>;

/** Gives `handler` its line in the log and its metrics, and turns whatever it throws into a problem reply. */
export function observed(route: string, handler: Handler, logger: Logger, metrics: ServerMetrics): Handler {
  const usualLevel = POLLED.has(route) ? 'debug' : 'info';
  return async (request, response) => {
    const start = performance.now();
    let problem: Problem | undefined;
    try {
      await handler(request, response);
    } catch (error) {
      problem = problemOf(error);
    }
    const left = problem !== undefined && request.socket.destroyed;
    if (problem && !response.headersSent) replyProblem(response, problem);

    const ms = performance.now() - start;
    const status = left ? CLIENT_LEFT : response.statusCode;
    metrics.countRequest(route, status, ms / 1000);
    const line = { method: request.method, route, status, ms: Math.round(100 * ms) / 100 };
    if (!problem) return logger[usualLevel](line, 'request');
    const failedLevel = status === 503 ? 'warn' : 'error';
    const { code, message: detail, cause: err } = problem;
    logger[status < 500 ? 'info' : failedLevel]({ ...line, code, detail, err }, 'request');
  };
}
