import { InputError } from '../../../input/errors.js';
import { readSecret } from '../../../io/secrets.js';

/** Where a Redis server is, and how to log in. */
export interface Address {
  readonly host: string;
  readonly port: number;
  readonly db: number;
  readonly username?: string;
  readonly password?: string;
  readonly isSecure: boolean;
  /** The URL without its user and password. Messages hold only this. */
  readonly shown: string;
}

function read(text: string): Address | undefined {
  const { protocol, host, hostname, port, pathname, username, password, search, hash } = new URL(text);
  // A password with a bare "/", "?" or "#" spills into these parts, and its start into the host.
  if (!/^rediss?:$/.test(protocol) || !hostname || !/^(\/\d*)?$/.test(pathname) || search || hash)
    return undefined;
  return {
    host: hostname.replace(/^\[|\]$/g, ''),
    port: Number(port || 6379),
    db: Number(pathname.slice(1)),
    username: decodeURIComponent(username) || undefined,
    password: decodeURIComponent(password) || readSecret('NOTHANKS_QUEUE_PASSWORD') || undefined,
    isSecure: protocol === 'rediss:',
    shown: `${protocol}//${host}${pathname}`,
  };
}

/** The error never quotes the URL, since there is no telling where the password of a bad one lies. */
export function parseAddress(url: unknown): Address {
  try {
    const address = typeof url === 'string' && read(url);
    if (address) return address;
  } catch {
    // Node's own error holds the URL.
  }
  throw new InputError(
    'the queue is not a URL of the form redis://[USER:PASSWORD@]HOST[:PORT][/DATABASE], or rediss:// for TLS. ' +
      'In a password, write / ? # % as %2F %3F %23 %25.',
  );
}
