import * as z from 'zod';
import { analysisSchema } from '../../agents/advice/analysis.js';
import { decisionSchema } from '../../env/agent.js';
import { type Position, positionSchema } from '../../env/position.js';
import { VERSION } from '../../io/package-files.js';
import { PROBLEM_STATUS, type ProblemCode, problemSchema } from '../http/problem.js';
import { CHECKSUM_HEADER, JSON_TYPE, MSGPACK_TYPE, PROBLEM_TYPE } from '../http/formats.js';
import { examplePosition } from './registry.js';
import * as schemas from './schemas.js';

type Json = Record<string, unknown>;

const COMPONENTS = {
  Position: positionSchema,
  ActRequest: schemas.actRequestSchema,
  BatchRequest: schemas.batchRequestSchema,
  AnalyzeRequest: schemas.analyzeRequestSchema,
  Decision: decisionSchema,
  BatchReply: schemas.batchReplySchema,
  Analysis: analysisSchema,
  Agents: schemas.agentsReplySchema,
  Health: schemas.healthReplySchema,
  Problem: problemSchema,
};
type Component = keyof typeof COMPONENTS;

const POST_STATUSES = [400, 404, 413, 415, 422, 500, 503];

const uri = (name: string): string => `#/components/schemas/${name}`;

/** Client generators take a field that has a `default` as required, so its default goes into its description. */
function describeDefault({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  if (jsonSchema.default !== undefined) {
    jsonSchema.description =
      `${jsonSchema.description ?? ''} Default ${JSON.stringify(jsonSchema.default)}.`.trim();
  }
  delete jsonSchema.default;
}

function componentSchemas(): Json {
  const registry = z.registry<{ id: string }>();
  for (const [id, schema] of Object.entries(COMPONENTS)) registry.add(schema, { id });
  const generated = z.toJSONSchema(registry, { io: 'input', uri, override: describeDefault }).schemas;
  // An `$id` would make each schema a document of its own, in which the references lead nowhere.
  return Object.fromEntries(
    Object.entries(generated).map(([name, { $id: _id, $schema: _dialect, ...schema }]) => [name, schema]),
  );
}

function content(name: Component, example?: unknown): Json {
  const schema = { $ref: uri(name) };
  return { [JSON_TYPE]: { schema, example }, [MSGPACK_TYPE]: { schema } };
}

function problems(statuses: readonly number[]): Json {
  const codes = Object.keys(PROBLEM_STATUS) as ProblemCode[];
  const describe = (status: number): Json => ({
    description: `Codes: ${codes.filter((code) => PROBLEM_STATUS[code] === status).join(', ')}.`,
    content: { [PROBLEM_TYPE]: { schema: { $ref: uri('Problem') } } },
    ...(status === 503 && {
      headers: { 'Retry-After': { description: 'Seconds to wait.', schema: { type: 'integer' } } },
    }),
  });
  return Object.fromEntries(statuses.map((status) => [status, describe(status)]));
}

function paths(denied: readonly number[], position: Position): Json {
  const headers = {
    [CHECKSUM_HEADER]: {
      description: 'The weights that answered, if a model did.',
      schema: { type: 'string' },
    },
  };
  const post = (operationId: string, summary: string, body: Json, answer: Component): Json => ({
    post: {
      operationId,
      summary,
      requestBody: { required: true, content: body },
      responses: {
        200: { description: 'The answer.', headers, content: content(answer) },
        ...problems([...POST_STATUSES, ...denied]),
      },
    },
  });
  const get = (
    operationId: string,
    summary: string,
    answer: Json,
    statuses: readonly number[],
    open = false,
  ): Json => ({
    get: {
      operationId,
      summary,
      ...(open && { security: [] }),
      responses: { 200: { description: 'The answer.', content: answer }, ...problems(statuses) },
    },
  });
  const plain = (type: string, kind: string): Json => ({ [type]: { schema: { type: kind } } });
  return {
    '/v1/act': post('act', 'Choose a move', content('ActRequest', { position }), 'Decision'),
    '/v1/act/batch': post(
      'actBatch',
      'Choose a move in each of many positions',
      content('BatchRequest', { positions: [position] }),
      'BatchReply',
    ),
    '/v1/analyze': post('analyze', 'Value both moves', content('AnalyzeRequest', { position }), 'Analysis'),
    '/v1/agents': get('listAgents', 'List the agents and the limits', content('Agents'), [503, ...denied]),
    '/healthz': get('checkHealth', 'Tell whether the server can answer', content('Health'), [503], true),
    '/openapi.json': get('getOpenApi', 'Give this document', plain(JSON_TYPE, 'object'), [], true),
    '/metrics': get('getMetrics', 'Give metrics for Prometheus', plain('text/plain', 'string'), denied),
  };
}

let components: Json | undefined;

/** The OpenAPI 3.1 description of a server that is mounted at `prefix`, with or without a token. */
export function openApiDocument(prefix: string, secured: boolean): Json {
  return {
    openapi: '3.1.0',
    info: {
      title: 'nothanks-rl',
      version: VERSION,
      description:
        'Opponents for the card game No Thanks! The server keeps no state: each request holds its position.',
      license: { name: 'MIT', identifier: 'MIT' },
    },
    servers: [{ url: prefix || '/' }],
    security: secured ? [{ token: [] }] : [],
    paths: paths(secured ? [401, 403] : [403], examplePosition()),
    components: {
      schemas: (components ??= componentSchemas()),
      ...(secured && { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } }),
    },
  };
}
