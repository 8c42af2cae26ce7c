import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { createServer as createTlsServer } from 'node:tls';
import { Redis } from 'ioredis';
import { describe, expect, it, onTestFinished } from 'vitest';
import { scratch, startCli } from '../cli.js';
import { findProgram, lacks } from '../needs.js';
import { EVALUATION, TINY, write } from '../experiments/tiny.js';
import { freePort, PASSWORD, REDIS_SERVER, startRedis, until } from './redis.js';

async function redisWith(...flags: string[]) {
  const server = await startRedis(undefined, ...flags);
  const admin = new Redis(server.url).on('error', () => {});
  onTestFinished(() => {
    admin.disconnect();
    return server.stop();
  });
  return { ...server, admin };
}

function start(args: string[], queue: string, env?: object) {
  const command = startCli([...args, '--queue', queue], { cwd: scratch(), env });
  onTestFinished(() => void command.child.kill('SIGKILL'));
  return { ...command, says: (text: string) => until(() => command.output.stderr.includes(text)) };
}
const startWorker = (queue: string, env?: object) => start(['worker', '--workers', '1'], queue, env);
function startSweep(queue: string, env?: object, settings: object = TINY) {
  const plan = write(scratch(), 'plan.json', { settings, seeds: [1], evaluation: EVALUATION });
  return start(['sweep', plan], queue, env);
}

async function expectSuccess({ done }: ReturnType<typeof start>) {
  const { code, stderr } = await done;
  expect(code, stderr).toBe(0);
}

/** Has `server` stand in front of Redis, as a provider's endpoint does. `route` picks the port for each connection. */
async function endpoint(server: Server, event: string, route: (client: Socket) => number | undefined) {
  server.on(event, (client: Socket) => {
    const port = route(client);
    if (!port) return void client.destroy();
    const redis = connect(port, '127.0.0.1');
    for (const socket of [client, redis])
      socket.on('error', () => [client, redis].map((end) => end.destroy()));
    client.pipe(redis).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

describe.skipIf(lacks('redis-server', REDIS_SERVER))('a queue on a Redis', () => {
  const openssl = findProgram('openssl');

  it.skipIf(lacks('openssl', openssl))('that is found by the name in the TLS handshake', async () => {
    const cwd = scratch();
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert';
    execFileSync(openssl!, [...request.split(' '), '-subj', '/CN=localhost'], { cwd, stdio: 'ignore' });
    const [key, cert] = ['key', 'cert'].map((file) => readFileSync(join(cwd, file)));
    const redis = await redisWith();
    const port = await endpoint(createTlsServer({ key, cert }), 'secureConnection', (client) =>
      Reflect.get(client, 'servername') === 'localhost' ? redis.port : undefined,
    );
    const url = `rediss://:${PASSWORD}@localhost:${port}`;
    expect((await startWorker(url).done).stderr).toMatch(/cannot use .* self.signed certificate/);
    const trust = { NODE_EXTRA_CA_CERTS: join(cwd, 'cert') };
    startWorker(url, trust);
    await expectSuccess(startSweep(url, trust));
  });

  it('that fails over, leaving open connections on a node that no longer hears of the jobs', async () => {
    const [old, next] = [await redisWith(), await redisWith()];
    let primary = old;
    const url = `redis://:${PASSWORD}@127.0.0.1:${await endpoint(createServer(), 'connection', () => primary.port)}`;
    await old.admin.hset('bull:nothanks:meta', 'paused', 1);
    const [worker, sweeping] = [startWorker(url), startSweep(url)];
    await worker.says('Waiting');
    await until(async () => (await old.admin.keys('bull:nothanks:run-*')).length > 0);

    primary = next;
    await old.admin.replicaof('127.0.0.1', await freePort());
    await expectSuccess(sweeping);
  });

  it('whose ACL forbids INFO and all other keys', async () => {
    const { admin, port } = await redisWith();
    await admin.acl('SETUSER', 'narrow', 'on', '>word', '+@all', '-@dangerous', '~bull:nothanks:*');
    const url = `redis://narrow:word@127.0.0.1:${port}`;
    const worker = startWorker(url);
    await expectSuccess(startSweep(url));
    await worker.says('Finished');
    expect(worker.output.stderr).toMatch(/^Waiting .*\nStarted .*\nFinished .*\n$/);
  });

  it('that refuses writes for a while under maxmemory', async () => {
    const { admin, url } = await redisWith();
    const refusals = async () =>
      Number(/errorstat_OOM:count=(\d+)/.exec(await admin.info('errorstats'))?.[1] ?? 0);
    const worker = startWorker(url);
    await worker.says('Waiting');

    await admin.config('SET', 'maxmemory', 1);
    const sweeping = startSweep(
      url,
      {},
      { ...TINY, steps: '150k', evaluation: { ...TINY.evaluation, every: '50k' } },
    );
    await until(async () => (await refusals()) > 0);
    await admin.config('SET', 'maxmemory', 0);

    await worker.says('Started');
    await admin.config('SET', 'maxmemory', 1);
    await until(() => /Started.*OOM/s.test(worker.output.stderr));
    await admin.config('SET', 'maxmemory', 0);
    await expectSuccess(sweeping);
    expect(worker.output.stderr.match(/Started|Failed/g)).toEqual(['Started']);
  });

  it('that cannot hold it is refused, with the reason', async () => {
    const cluster = await redisWith('--cluster-enabled', 'yes', '--cluster-port', `${await freePort()}`);
    await cluster.admin.cluster('ADDSLOTSRANGE', 0, 16_383);
    const replica = await redisWith('--replicaof', '127.0.0.1', `${await freePort()}`);
    const { admin, port } = await redisWith();
    await admin.acl('SETUSER', 'other', 'on', '>word', '+@all', '~other:*');
    for (const [command, reason] of [
      [startSweep(cluster.url), 'CROSSSLOT'],
      [startWorker(`${cluster.url}/1`), 'ERR SELECT is not allowed in cluster mode'],
      [startWorker(replica.url), '.*READONLY'],
      [startWorker(`redis://other:word@127.0.0.1:${port}`), 'NOPERM'],
    ] as const) {
      const { code, stderr } = await command.done;
      expect(stderr).toMatch(new RegExp(`^error: cannot use Redis at \\S+ ${reason}.*\n$`));
      expect(code).toBe(1);
    }
  });
});
