import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import cors from 'cors';
import express from 'express';
import { pino } from 'pino';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { pack } from '../../io/msgpack.js';
import { createApp } from '../../serve/app.js';
import { expectProblem, listen, POSITION as position, serve } from './fixtures.js';

const models = { me: 'threshold:23' };
afterEach(() => void vi.unstubAllEnvs());

/** `fetch` cannot set `Host`. */
async function statusOf(url: string, headers: Record<string, string>) {
  const [reply] = (await once(get(url, { headers }), 'response')) as [IncomingMessage];
  return reply.resume().statusCode;
}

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

  it("leaves the settings and locals to the host's routes", async () => {
    const host = express().set('trust proxy', true).set('json spaces', 1);
    host.locals.title = 'ours';
    host.use(createApp({ models })).use(express.Router().use('/opponents', createApp({ models })));
    host.get('/me', (request, response) => void response.json([request.ip, request.app.locals.title]));
    const reply = await (await listen(host)).send('/me', { headers: { 'x-forwarded-for': '203.0.113.7' } });
    expect(reply.bytes.toString()).toBe('[\n "203.0.113.7",\n "ours"\n]');
  });

  it.each(['/seed=7&vs=easy&vs=easy', '/%23seed=7&vs=easy&vs=easy'])('mends the link %s', async (path) => {
    const { send } = await listen(express().use('/table', createApp({ models })));
    const { status, headers } = await send(`/table${path}`, { redirect: 'manual' });
    expect([status, headers.get('location')]).toEqual([302, './#seed=7&vs=easy&vs=easy']);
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

  it.each(['/', '/service-worker.js'])('has a browser revalidate %s by its content alone', async (path) => {
    const { url, send } = await serve({ models });
    const { bytes, headers } = await send(path);
    const etag = `"${createHash('sha256').update(bytes).digest('base64url')}"`;
    expect([headers.get('etag'), headers.get('cache-control')]).toEqual([etag, 'public, max-age=0']);
    expect(await statusOf(url + path, { 'if-none-match': etag })).toBe(304);
    expect(await statusOf(url + path, { 'if-modified-since': 'Fri, 01 Jan 2100 00:00:00 GMT' })).toBe(200);
  });

  it('takes routes that are added to it, before or after it is awaited', async () => {
    const loading = createApp({ models });
    loading.get('/early', (_, response) => void response.send('early'));
    const app = await loading;
    app.get('/late', (_, response) => void response.send('late'));
    expect((await (await listen(app)).send('/early')).body).toBe('early');
    expect((await (await listen(loading)).send('/late')).body).toBe('late');
    expect(await loading).toBe(app);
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
    [{ allowHosts: ['https://a.example'] }, 'expected a name such as'],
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
    for (const origin of ['https://b.example', 'null', 'http://127.0.0.1:1']) {
      for (const { post, send } of [closed, open]) {
        expectProblem(await post('/v1/act', { position }, { origin }), 403, 'forbidden_origin', '--cors');
        const preflight = await send('/v1/act', { method: 'OPTIONS', headers: { origin } });
        expect([preflight.status, allowed(preflight)]).toEqual([403, null]);
      }
    }
    expect((await closed.post('/v1/act', { position }, { origin: closed.url })).status).toBe(200);
    expect(allowed(await open.post('/v1/act', '{', { origin: 'https://a.example' }))).toBe(
      'https://a.example',
    );

    const headers = { origin: 'https://a.example', 'access-control-request-headers': 'authorization' };
    const preflight = await open.send('/v1/act', { method: 'OPTIONS', headers });
    expect([preflight.status, allowed(preflight)]).toEqual([204, 'https://a.example']);
    expect(preflight.headers.get('access-control-allow-headers')).toBe('authorization');
  });

  it("takes the word of a host's own CORS middleware", async () => {
    const { post } = await listen(
      express().use(cors({ origin: 'https://a.example' }), createApp({ models })),
    );
    expect((await post('/v1/act', { position }, { origin: 'https://a.example' })).status).toBe(200);
    expect((await post('/v1/act', { position }, { origin: 'https://b.example' })).status).toBe(403);
  });

  it('on loopback answers only to loopback names, on every path', async () => {
    const { url } = await serve({ models, cors: ['*'] });
    for (const path of ['/v1/agents', '/healthz', '/metrics', '/', '/nowhere']) {
      for (const host of ['other.example:80', 'localhost.other.example', '127.0.0.1.other.example'])
        expect(await statusOf(url + path, { host, origin: `http://${host}` })).toBe(403);
    }
    for (const host of ['localhost', 'LOCALHOST:9', 'game.localhost', '127.0.0.2:1', '[::1]:8080'])
      expect(await statusOf(url, { host })).toBe(200);
  });

  it('answers a proxy whose name it is given, whether that keeps Host or rewrites it', async () => {
    const agents = `${(await serve({ models, allowHosts: ['Game.example'] })).url}/v1/agents`;
    const origin = 'https://game.example';
    expect(await statusOf(agents, { host: 'game.example:443' })).toBe(200);
    expect(await statusOf(agents, { host: 'game.example', origin })).toBe(200);
    expect(await statusOf(agents, { origin })).toBe(200);
    expect(await statusOf(agents, { origin: `${origin}:8443` })).toBe(403);
    expect(await statusOf(agents, { host: 'other.example' })).toBe(403);
  });

  it.each(['192.0.2.7', '192.0.2.7:8080', '[2001:db8::7]:8080'])(
    'is polled at the address %s, where it answers nothing else',
    async (host) => {
      const { url } = await serve({ models, allowHosts: ['game.example'] });
      const paths = ['/healthz', '/metrics', '/v1/agents', '/'];
      const statuses = await Promise.all(paths.map((path) => statusOf(url + path, { host })));
      expect(statuses).toEqual([200, 200, 403, 403]);
    },
  );

  it('serves its page and its routes through a plain proxy on a port of its own', async () => {
    const { url } = await serve({ models, allowHosts: ['game.example', 'other.example:8081'] });
    const page = { host: 'game.example', origin: 'http://game.example:8081' };
    for (const path of ['/manifest.webmanifest', '/v1/agents']) {
      expect(await statusOf(url + path, page)).toBe(200);
      expect(await statusOf(url + path, { origin: 'http://other.example:8081' })).toBe(200);
      expect(await statusOf(url + path, { ...page, host: 'game.example:8080' })).toBe(403);
      expect(await statusOf(url + path, { ...page, 'sec-fetch-site': 'same-site' })).toBe(403);
      expect(await statusOf(url + path, { ...page, origin: 'http://a.game.example:8081' })).toBe(403);
    }
  });

  it.each(['https://a.example', '*'])(
    'lets a page that %s allows read that it mistyped a route',
    async (allowed) => {
      const { post, send } = await serve({ models, cors: [allowed] });
      const headers = { origin: 'https://a.example' };
      expect((await send('/v1/akt', { method: 'OPTIONS', headers })).status).toBe(204);
      const reply = await post('/v1/akt', { position }, headers);
      expectProblem(reply, 404, 'unknown_route', 'Did you mean "/v1/act"?');
      expect(reply.headers.get('access-control-allow-origin')).toBe(allowed);
    },
  );

  it('leaves the names to the app that it is mounted in', async () => {
    const { url } = await listen(express().use('/opponents', createApp({ models })));
    expect(await statusOf(`${url}/opponents/healthz`, { host: 'game.example' })).toBe(200);
  });
});
