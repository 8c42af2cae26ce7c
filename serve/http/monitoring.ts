import type { Request, Response } from 'express';
import type { Logger } from 'pino';
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import { type Problem, problemOf } from './problem.js';
import { replyProblem } from './formats.js';

/** Node's own metrics, which all apps share, because nothing can stop their timer and their observer. */
let processMetrics: Registry | undefined;

function withProcessMetrics(): Registry {
  if (!processMetrics) collectDefaultMetrics({ register: (processMetrics = new Registry()) });
  return Registry.merge([processMetrics]);
}

/** One app's Prometheus metrics. No label takes its value from a request, so the series cannot multiply. */
export class ServerMetrics {
  readonly registry = withProcessMetrics();

  private readonly requests = new Counter({
    name: 'nothanks_requests_total',
    help: 'Requests answered.',
    labelNames: ['route', 'status'],
    registers: [this.registry],
  });

  private readonly durations = new Histogram({
    name: 'nothanks_request_duration_seconds',
    help: 'Time from the end of the headers to the end of the reply.',
    labelNames: ['route'],
    buckets: [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30],
    registers: [this.registry],
  });

  readonly decisions = new Counter({
    name: 'nothanks_decisions_total',
    help: 'Positions answered with a move.',
    registers: [this.registry],
  });

  readonly searches = new Gauge({
    name: 'nothanks_searches_pending',
    help: 'Searches and analyses that are running or waiting for a worker.',
    registers: [this.registry],
  });

  private readonly reloads = new Counter({
    name: 'nothanks_model_reloads_total',
    help: 'Changed model folders, loaded or refused.',
    labelNames: ['agent', 'result'],
    registers: [this.registry],
  });

  countRequest(route: string, status: number, seconds: number): void {
    this.requests.inc({ route, status });
    this.durations.observe({ route }, seconds);
  }

  countReload(agent: string, result: 'loaded' | 'refused'): void {
    this.reloads.inc({ agent, result });
  }
}

/** What nginx logs for a client that left before its reply. */
const CLIENT_LEFT = 499;
/** Machines poll these: by the address of each copy, and so often that they would drown the log. */
export const POLLED: ReadonlySet<string> = new Set(['/healthz', '/metrics']);

export type Handler = (request: Request, response: Response) => void | Promise<void>;

/** Gives `handler` its line in the log and its metrics, and turns whatever it throws into a problem reply. */
export function monitored(route: string, handler: Handler, logger: Logger, metrics: ServerMetrics): Handler {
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
