import { readBody, reply } from '../http/formats.js';
import type { Handler, ServerMetrics } from '../http/monitoring.js';
import { openApiDocument } from './openapi.js';
import { LIMITS } from './schemas.js';
import type { AgentService } from './service.js';

export interface Route {
  method: 'GET' | 'POST';
  path: string;
  /** Whether it answers without the token. */
  open?: boolean;
  handle: Handler;
}

/** The server's routes. Those that need the agents wait for `ready`. */
export function routesOf(ready: Promise<AgentService>, metrics: ServerMetrics, secured: boolean): Route[] {
  const post = (path: string, answer: 'act' | 'batch' | 'analyze'): Route => ({
    method: 'POST',
    path,
    async handle(request, response) {
      const body = await readBody(request, response);
      reply(request, response, await (await ready)[answer](body, response));
    },
  });
  return [
    post('/v1/act', 'act'),
    post('/v1/act/batch', 'batch'),
    post('/v1/analyze', 'analyze'),
    {
      method: 'GET',
      path: '/v1/agents',
      async handle(request, response) {
        const { registry } = await ready;
        reply(request, response, { default: registry.defaultName, agents: registry.list(), limits: LIMITS });
      },
    },
    {
      method: 'GET',
      path: '/healthz',
      open: true,
      async handle(request, response) {
        await ready;
        reply(request, response, { status: 'ok' });
      },
    },
    {
      method: 'GET',
      path: '/openapi.json',
      open: true,
      handle(request, response) {
        response.json(openApiDocument(request.baseUrl, secured));
      },
    },
    {
      method: 'GET',
      path: '/metrics',
      async handle(_request, response) {
        const text = await metrics.registry.metrics();
        response.setHeader('Content-Type', metrics.registry.contentType).end(text);
      },
    },
  ];
}
