import type { RequestListener } from 'node:http';
import express from 'express';
import { pino } from 'pino';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { pack } from '../../io/msgpack.js';
import { createApp } from '../../serve/app.js';
import { expectProblem, listen, POSITION as position, serve } from './fixtures.js';

const models = { me: 'threshold:23' };
afterEach(() => void vi.unstubAllEnvs());

describe('createApp', () => {
  it.each<[string, express.RequestHandler[]]>([
    ['no parser', []],
    ['a JSON parser', [express.json()]],
    ['a parser of all text', [express.text({ type: 'application/json' })]],
    ['a parser of all bytes', [express.raw({ type: '*/*' })]],
  ])('mounts at once under a prefix, behind %s', async (_, parsers) => {
    const { post, send } = await listen(express().use('/games/:game', ...parsers, createApp({ models })));
    expect((await post('/games/7/v1/act', { position })).body.action).toBe('take');
    const headers = { 'content-type': 'application/msgpack', accept: 'application/json' };
    expect((await post('/games/7/v1/act', pack({ position }), headers)).body.action).toBe('take');
    expectProblem(await post('/games/7/v1/act', {}), 422, 'invalid_request', 'position is missing');
    expect((await send('/games/7/openapi.json')).body.servers).toEqual([{ url: '/games/7' }]);
  });

  it("explains JSON that the host's form parser has mangled", async () => {
    const { post } = await listen(express().use(express.urlencoded(), createApp({ models })));
    const reply = await post(
      '/v1/act',
      { position },
      { 'content-type': 'application/x-www-form-urlencoded' },
    );
    expectProblem(reply, 400, 'unreadable_body', 'Content-Type: application/json');
  });

  it.each(['app', 'router'])(
    "leaves the host's routes, bodies and 404s alone at the root of its %s",
    async (kind) => {
      const app = createApp({ models, token: 'secret', cors: ['*'] });
      const host = express().use(kind === 'app' ? app : express.Router().use(app));
      host.get('/', (_, response) => void response.send('home'));
      host.post('/v1/scores', express.json(), (request, response) => void response.json(request.body));
      host.use((_, response) => void response.status(404).send('ours'));
      const { post, send } = await listen(host);
      expect((await send('/')).body).toBe('home');
      expect((await send('/nowhere')).body).toBe('ours');
      const scores = await post('/v1/scores', { best: 3 }, { origin: 'https://a.example' });
      expect(scores.body).toEqual({ best: 3 });
      expect(scores.headers.has('access-control-allow-origin')).toBe(false);
      expect((await send('/healthz')).body).toEqual({ status: 'ok' });
    },
  );

  it.each(['app', 'router'])(
    "leaves the settings and locals to the host's routes after its %s",
    async (kind) => {
      const app = createApp({ models });
      const host = express().set('trust proxy', true).set('json spaces', 1);
      host.locals.title = 'ours';
      host.use(kind === 'app' ? app : express.Router().use(app));
      host.get('/me', (request, response) => void response.json([request.ip, request.app.locals.title]));
      const reply = await (await listen(host)).send('/me', { headers: { 'x-forwarded-for': '203.0.113.7' } });
      expect(reply.bytes.toString()).toBe('[\n "203.0.113.7",\n "ours"\n]');
    },
  );

  it('stands alone behind a serverless adapter, which calls handle()', async () => {
    const app = createApp({ models }) as unknown as { handle: RequestListener };
    const { send } = await listen((request, response) => app.handle(request, response));
    expect((await send('/')).body).toContain('<title>No Thanks!');
    expectProblem(await send('/nowhere'), 404, 'unknown_route', 'no route');
  });

  it('serves the page alone and under a prefix, unless told not to', async () => {
    const alone = await (await serve({ models })).send('/');
    expect(alone.body).toContain('<title>No Thanks!');
    expect(alone.headers.get('content-security-policy')).toBe("default-src 'self'; base-uri 'none'");
    const { send } = await listen(express().use('/table', createApp({ models })));
    expect((await send('/table')).body).toBe(alone.body);
    expect((await send(`/table/${/src="\.\/(.*?)"/.exec(alone.body)![1]}`)).status).toBe(200);
    expect((await (await serve({ models, page: false })).send('/')).status).toBe(404);
  });

  it('takes routes that are added to it, before or after it is awaited', async () => {
    const loading = createApp({ models });
    loading.get('/early', (_, response) => void response.send('early'));
    const app = await loading;
    app.get('/late', (_, response) => void response.send('late'));
    expect((await (await listen(app)).send('/early')).body).toBe('early');
    expect((await (await listen(loading)).send('/late')).body).toBe('late');
    expect(await loading.then((again) => again === app)).toBe(true);
  });

  it('throws an agent that cannot load to whoever waits, and is unhealthy for whoever does not', async () => {
    const options = { models: { me: 'advise' }, logger: pino({ level: 'silent' }) };
    await expect(Promise.resolve(createApp(options))).rejects.toThrow('Did you mean "advice"?');
    expectProblem(
      await (await listen(createApp(options))).send('/healthz'),
      503,
      'unavailable',
      'did not load',
    );
  });

  it.each<[object, string]>([
    [{ model: {} }, 'Did you mean "models"?'],
    [{ models: ['runs/a'] }, 'expected agents by name'],
    [{ models: { me: Promise.resolve() } }, 'agent "me" is a promise'],
    [{ cors: ['https://a.example/'] }, 'with no path'],
    [{ token: '' }, 'options.token is empty'],
    [{ workers: 0 }, 'options.workers is 0'],
  ])('refuses the options %j', (options, message) => {
    expect(() => createApp(options)).toThrow(message);
  });
});

describe('access', () => {
  it('asks for the token of NOTHANKS_TOKEN, except for health and the description', async () => {
    vi.stubEnv('NOTHANKS_TOKEN', 's3cret');
    const { post, send, log } = await serve({ models });
    for (const path of ['/v1/act', '/v1/act/batch', '/v1/analyze', '/V1/ACT/']) {
      expectProblem(await post(path, { position }), 401, 'unauthorized', 'Authorization: Bearer');
    }
    for (const path of ['/v1/agents', '/metrics'])
      expect((await send(path)).headers.get('www-authenticate')).toBe('Bearer');
    for (const path of ['/healthz', '/openapi.json']) expect((await send(path)).status).toBe(200);
    expectProblem(
      await post('/v1/act', { position }, { authorization: 'Bearer s3cre' }),
      401,
      'unauthorized',
      'wrong',
    );
    expect((await post('/v1/act', { position }, { authorization: 'bearer s3cret' })).status).toBe(200);
    expect(JSON.stringify(log)).not.toContain('s3cre');
  });

  it('lets no other origin in until it is named', async () => {
    const closed = await serve({ models });
    const open = await serve({ models, cors: ['https://a.example'], token: 'secret' });
    const allowed = (reply: { headers: Headers }) => reply.headers.get('access-control-allow-origin');
    expect(allowed(await closed.post('/v1/act', { position }, { origin: 'https://a.example' }))).toBeNull();
    expect(allowed(await open.post('/v1/act', { position }, { origin: 'https://b.example' }))).toBeNull();
    expect(allowed(await open.post('/v1/act', '{', { origin: 'https://a.example' }))).toBe(
      'https://a.example',
    );

    const headers = { origin: 'https://a.example', 'access-control-request-headers': 'authorization' };
    const preflight = await open.send('/v1/act', { method: 'OPTIONS', headers });
    expect([preflight.status, allowed(preflight)]).toEqual([204, 'https://a.example']);
    expect(preflight.headers.get('access-control-allow-headers')).toBe('authorization');
  });
});
