import { Redis } from 'ioredis';
import { codeOf, messageOf } from '../../../input/errors.js';
import type { Address } from './address.js';

export const QUEUE_NAME = 'nothanks';

const CONNECT_MS = 5000;
const RETRY_MS = 1000;

const PROBLEMS: Record<string, string> = {
  ECONNREFUSED: 'nothing is listening there',
  ENOTFOUND: 'there is no such host',
  WRONGPASS: 'the user or the password is wrong',
  NOAUTH: 'it needs a password',
};

/** What went wrong with Redis. A server's error may repeat the command that it refused, password and all. */
export function problemOf(error: unknown, { password }: Address): string {
  const message = messageOf(error);
  if (message === 'Command timed out') return 'it has stopped answering';
  const problem = PROBLEMS[codeOf(error) ?? message.split(' ')[0]];
  return problem ?? (password ? message.replaceAll(password, '***') : message);
}

/**
 * Connects, or fails within seconds. A connection that breaks later is tried again every second, and commands
 * wait for it: for good, or until they fail after `patienceMs`.
 */
export async function connect(address: Address, patienceMs?: number): Promise<Redis> {
  const { host, port, db, username, password, isSecure, shown } = address;
  const redis = new Redis({
    host,
    port,
    db,
    username,
    password,
    tls: isSecure ? {} : undefined,
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: () => RETRY_MS,
    commandTimeout: patienceMs,
    disconnectTimeout: 0,
  });
  let timer: NodeJS.Timeout | undefined;
  try {
    await new Promise((resolve, reject) => {
      timer = setTimeout(() => reject(new Error(`no answer within ${CONNECT_MS / 1000} s`)), CONNECT_MS);
      redis
        .on('error', reject)
        .connect()
        .then(() => redis.ping())
        .then(resolve, reject);
    });
    return redis;
  } catch (error) {
    redis.disconnect();
    throw new Error(`cannot reach Redis at ${shown}: ${problemOf(error, address)}`);
  } finally {
    clearTimeout(timer);
  }
}
