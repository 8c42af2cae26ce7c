import { once } from 'node:events';
import { isIP } from 'node:net';
import type { Redis, RedisOptions } from 'ioredis';
import { codeOf, InputError, messageOf } from '../../input/errors.js';
import { readSecret } from '../../io/secrets.js';

export const QUEUE_NAME = 'nothanks';

/** Where a Redis server is, and how to log in. */
export interface Address {
  /** The URL without its user and password. Messages hold only this. */
  readonly shown: string;
  readonly login: Pick<RedisOptions, 'username' | 'password' | 'tls'>;
}

/** The error never quotes the URL, as Node's own would: there is no telling where the password of a bad one lies. */
export function parseAddress(url: unknown): Address {
  try {
    const { protocol, host, hostname, pathname, username, password, search, hash } = new URL(url as string);
    const shown = `${protocol}//${host}${pathname}`;
    // A password with a bare "/", "?" or "#" spills into the parts after the host, and its start into the host.
    if (!/^rediss?:\/\/[^/]+(\/\d*)?$/.test(shown) || search || hash) throw new Error();
    // Hosted servers share an address, and are told apart by this name (SNI).
    const servername = isIP(hostname.replace(/[[\]]/g, '')) ? undefined : hostname;
    const login = {
      username: decodeURIComponent(username) || undefined,
      password: decodeURIComponent(password) || readSecret('NOTHANKS_QUEUE_PASSWORD') || undefined,
      tls: protocol === 'rediss:' ? { servername } : undefined,
    };
    return { shown, login };
  } catch {
    throw new InputError(
      'the queue is not a URL of the form redis://[USER:PASSWORD@]HOST[:PORT][/DATABASE], or rediss:// for TLS. ' +
        'In a password, write / ? # % as %2F %3F %23 %25.',
    );
  }
}

/** What went wrong with Redis. A server's error may repeat the command that it refused, password and all. */
export function problemOf(error: unknown, { login: { password } }: Address): string {
  const message = messageOf(error) || `${codeOf(error)}`;
  return password ? message.replaceAll(password, '***') : message;
}

/**
 * Does what the queue's own commands do, a write to several keys from a script, but changes nothing: the keys never
 * exist. It fails on a replica, on a cluster, and under an ACL that is too narrow.
 */
export async function checkWritable(redis: Redis): Promise<void> {
  const keys = ['a', 'b'].map((name) => `bull:${QUEUE_NAME}:probe:${name}`);
  await redis.eval("return redis.call('DEL', unpack(KEYS))", keys.length, ...keys);
}

/** Refusals that pass, as after a failover. Nothing was written, so it is safe to try again. */
const PASSING = /\b(READONLY|MASTERDOWN|NOREPLICAS|LOADING|OOM)\b/;

/** The options that BullMQ's classes take for their connection. */
export interface Connection {
  connection: Redis;
  /** BullMQ asks INFO for the version and the eviction policy, and fails where an ACL forbids that. */
  skipVersionCheck: boolean;
}

/**
 * Connects, or fails within seconds. Later, a connection that breaks or a write that is refused is reported as an
 * `error` event and tried again every second. Commands wait meanwhile: for good, or until `commandTimeout`.
 */
export async function connect(address: Address, commandTimeout?: number): Promise<Connection> {
  const { Redis } = await import('ioredis');
  const options = { ...address.login, enableReadyCheck: false, disconnectTimeout: 0 };
  const probe = new Redis(address.shown, {
    ...options,
    connectTimeout: 5000,
    socketTimeout: 5000,
    retryStrategy: null,
  });
  let skipVersionCheck: boolean;
  try {
    // A command would only say that the connection is closed, where the event says why.
    await Promise.race([
      once(
        probe.on('error', () => undefined),
        'end',
      ),
      checkWritable(probe),
    ]);
    skipVersionCheck = !(await probe.info('server').catch(() => undefined));
  } catch (error) {
    throw new Error(`cannot use Redis at ${address.shown}: ${problemOf(error, address)}`);
  } finally {
    probe.disconnect();
  }
  const connection: Redis = new Redis(address.shown, {
    ...options,
    commandTimeout,
    maxRetriesPerRequest: null,
    retryStrategy: () => 1000,
    // A server that owes a reply for this long has probably vanished, and another may have taken over its address.
    socketTimeout: 60_000,
    // A new connection reaches the new primary. The value 2 has the command sent again on it.
    reconnectOnError: (error) => PASSING.test(error.message) && connection.emit('error', error) && 2,
  });
  return { connection, skipVersionCheck };
}
