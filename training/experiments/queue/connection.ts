import { isIP } from 'node:net';
import { Redis } from 'ioredis';
import { codeOf, isError, messageOf } from '../../../input/errors.js';
import type { Address } from './address.js';

export const QUEUE_NAME = 'nothanks';

const CONNECT_MS = 5000;
const RETRY_MS = 1000;
/** A server that owes a reply for this long has probably vanished, and another may have taken over its address. */
const SILENCE_MS = 60_000;

/** Refusals that pass, by the word that Redis's reply starts with. Nothing was written, so it is safe to try again. */
const REFUSALS: Record<string, string> = {
  READONLY: 'it is a read-only replica',
  MASTERDOWN: 'it is a replica that has lost its primary',
  NOREPLICAS: 'it has too few replicas to accept writes',
  LOADING: 'it is still loading its data',
  OOM: 'it has reached its maxmemory',
};
/** Before Redis 7, the word comes later in the reply to a script. */
const REFUSAL = new RegExp(`\\b(${Object.keys(REFUSALS).join('|')})\\b`);

const UNREACHABLE: Record<string, string> = {
  ECONNREFUSED: 'nothing is listening there',
  ENOTFOUND: 'there is no such host',
  WRONGPASS: 'the user or the password is wrong',
  NOAUTH: 'it needs a password',
};

function isReply(error: unknown): error is Error {
  return isError(error) && error.name === 'ReplyError';
}

/** Why Redis refuses writes for the moment, if that is what `error` says. */
export function refusalOf(error: unknown): string | undefined {
  return isReply(error) ? REFUSALS[REFUSAL.exec(error.message)?.[1] ?? ''] : undefined;
}

/** Why a server that can be reached and logged in to cannot hold the queue, if that is what `error` says. */
function unfitnessOf(error: unknown): string | undefined {
  if (!isReply(error)) return undefined;
  if (/^(CROSSSLOT|CLUSTERDOWN|MOVED)|in cluster mode/.test(error.message))
    return 'it is a cluster, and the queue needs a server with cluster mode off';
  if (/^NOPERM|ACL failure/.test(error.message))
    return `its ACL forbids what the queue needs: give the user "+@all -@dangerous ~bull:${QUEUE_NAME}:*"`;
  return refusalOf(error);
}

/** What went wrong with Redis. A server's error may repeat the command that it refused, password and all. */
export function problemOf(error: unknown, { password }: Address): string {
  const message = messageOf(error);
  if (message === 'Command timed out') return 'it has stopped answering';
  const problem = unfitnessOf(error) ?? UNREACHABLE[codeOf(error) ?? message.split(' ')[0]];
  return problem ?? (password ? message.replaceAll(password, '***') : message);
}

/**
 * Does what the queue's own commands do, a write to several keys from a script, but changes nothing: the keys never
 * exist. It fails on a replica, on a cluster, and under an ACL that is too narrow.
 */
export async function checkWritable(redis: Redis): Promise<void> {
  const keys = ['a', 'b'].map((name) => `bull:${QUEUE_NAME}:probe:${name}`);
  await redis.eval("return redis.call('DEL', unpack(KEYS))", keys.length, ...keys);
}

/** The options that BullMQ's classes take for their connection. */
export interface Connection {
  connection: Redis;
  /** BullMQ asks INFO for the version and the eviction policy, and fails where an ACL forbids that. */
  skipVersionCheck: boolean;
}

/**
 * Connects, or fails within seconds. Later, a connection that breaks or a write that is refused is reported as an
 * `error` event and tried again every second. Commands wait meanwhile: for good, or until they fail after `timeoutMs`.
 */
export async function connect(address: Address, timeoutMs?: number): Promise<Connection> {
  const { host, port, db, username, password, isSecure, shown } = address;
  const redis: Redis = new Redis({
    host,
    port,
    db,
    username,
    password,
    // Hosted servers share an address, and are told apart by this name (SNI).
    tls: isSecure ? { servername: isIP(host) ? undefined : host } : undefined,
    lazyConnect: true,
    enableReadyCheck: false,
    maxRetriesPerRequest: null,
    retryStrategy: () => RETRY_MS,
    // After a failover, a new connection reaches the new primary. The value 2 has the command sent again on it.
    reconnectOnError(error) {
      if (!refusalOf(error)) return false;
      redis.emit('error', error);
      return 2;
    },
    commandTimeout: timeoutMs,
    socketTimeout: SILENCE_MS,
    disconnectTimeout: 0,
  });
  async function open(): Promise<Connection> {
    await redis.connect();
    await checkWritable(redis);
    const info = await redis.info('server').catch(() => undefined);
    return { connection: redis, skipVersionCheck: info === undefined };
  }
  let timer: NodeJS.Timeout | undefined;
  try {
    return await new Promise((resolve, reject) => {
      timer = setTimeout(() => reject(new Error(`no answer within ${CONNECT_MS / 1000} s`)), CONNECT_MS);
      redis.on('error', reject);
      open().then(resolve, reject);
    });
  } catch (error) {
    redis.disconnect();
    const verb = unfitnessOf(error) ? 'use' : 'reach';
    throw new Error(`cannot ${verb} Redis at ${shown}: ${problemOf(error, address)}`);
  } finally {
    clearTimeout(timer);
  }
}
