import { Validator } from '@seriousme/openapi-schema-validator';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { describe, expect, it } from 'vitest';
import { scratch } from '../cli.js';
import { POSITION as position, serve, writeModel } from './fixtures.js';

const folder = scratch();
writeModel(folder, 0.2);
const { post, send } = await serve({ models: { me: folder } });
const { body: document } = await send('/openapi.json');

/** Replies may gain fields, so the document leaves them open. Here, one that it does not list is a fault. */
const closed = JSON.parse(JSON.stringify(document), (_, value) =>
  value?.type === 'object' && value.properties ? { ...value, additionalProperties: false } : value,
);
const ajv = new Ajv2020({ strict: false });
function faults(schema: object, value: unknown) {
  const check = ajv.compile({ ...schema, components: closed.components });
  return check(value) ? [] : check.errors;
}

describe('/openapi.json', () => {
  it('is valid OpenAPI 3.1, with and without a token', async () => {
    const secured = (await (await serve({ models: { me: 'advice' }, token: 'secret' })).send('/openapi.json'))
      .body;
    expect(secured.security).toEqual([{ token: [] }]);
    for (const given of [document, secured]) {
      const validator = new Validator();
      expect(await validator.validate(structuredClone(given))).toEqual({ valid: true });
      expect(validator.version).toBe('3.1');
    }
  });

  const guessed = { ...position, history: undefined, chips: [0, null, null] };
  it.each<[string, number, object?]>([
    ['/v1/act', 200, { position, seed: 1, temperature: 0.5 }],
    ['/v1/act', 404, { position, agent: 'nobody' }],
    ['/v1/act/batch', 200, { positions: [position, guessed] }],
    ['/v1/analyze', 200, { position: guessed }],
    ['/v1/analyze', 200, { position, agent: 'advice', objective: 'score' }],
    ['/v1/analyze', 422, { position, exact: true }],
    ['/v1/agents', 200],
    ['/healthz', 200],
  ])('describes the request to %s and its reply of %d', async (path, status, body) => {
    const operation = document.paths[path][body ? 'post' : 'get'];
    const reply = body ? await post(path, body) : await send(path);
    expect(reply.status).toBe(status);
    if (body)
      expect(
        faults(operation.requestBody.content['application/json'].schema, JSON.parse(JSON.stringify(body))),
      ).toEqual([]);
    expect(
      faults(operation.responses[status].content[reply.headers.get('content-type')!].schema, reply.body),
    ).toEqual([]);
  });

  it('rules out what the server does', () => {
    const schema = { $ref: '#/components/schemas/ActRequest' };
    expect(faults(schema, { position: { ...position, hands: [] } })).toMatchObject([{ keyword: 'minItems' }]);
  });

  it('lists only routes that answer, with examples that work', async () => {
    expect(Object.keys(document.paths)).toHaveLength(7);
    for (const [path, item] of Object.entries(document.paths as Record<string, typeof document>)) {
      const example = item.post?.requestBody.content['application/json'].example;
      expect((example ? await post(path, example) : await send(path)).status).toBe(200);
    }
  });
});
