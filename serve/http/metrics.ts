import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';

/** One app's Prometheus metrics. No label takes its value from a request, so the series cannot multiply. */
export class ServerMetrics {
  readonly registry = new Registry();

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

  constructor() {
    collectDefaultMetrics({ register: this.registry });
  }

  countRequest(route: string, status: number, seconds: number): void {
    this.requests.inc({ route, status });
    this.durations.observe({ route }, seconds);
  }

  countReload(agent: string, result: 'loaded' | 'refused'): void {
    this.reloads.inc({ agent, result });
  }
}
