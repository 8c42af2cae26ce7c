// Secrets: in environment variables, which no bot, program or module of the user's needs, and in the queries of URLs.
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';

const SECRETS = ['NOTHANKS_TOKEN', 'NOTHANKS_AGENT_TOKEN', 'NOTHANKS_QUEUE_PASSWORD'] as const;

export function readSecret(name: (typeof SECRETS)[number]): string | undefined {
  return process.env[name] ?? (getEnvironmentData(name) as string | undefined);
}

/** The environment for a child process. */
export function withoutSecrets(): NodeJS.ProcessEnv {
  // Windows ignores the case of a name.
  const isPublic = ([name]: [string, unknown]): boolean => SECRETS.every((one) => one !== name.toUpperCase());
  return Object.fromEntries(Object.entries(process.env).filter(isPublic));
}

/**
 * Takes the secrets out of the environment, so that an imported module and its children inherit none either.
 * Only the command may do this, since the library's environment is its host's.
 */
export function withholdSecrets(): void {
  for (const name of SECRETS) {
    if (process.env[name] !== undefined) setEnvironmentData(name, process.env[name]);
    delete process.env[name];
  }
}

/** The queries that each address has been named with. */
const queries = new Map<string, string[]>();

/**
 * An agent's name as it may be shown. A URL's query, which may hold a key, becomes `?…`, and further queries for the
 * same address `?…2` and so on. A hash would tell them apart too, but would let a weak key be guessed.
 */
export function withoutQuery(name: string): string {
  return name.replace(/^(https?:\/\/[^?#]*)\?([^#]+)/i, (_, address: string, query: string) => {
    const known = [...new Set(queries.get(address)).add(query)];
    queries.set(address, known);
    return `${address}?…${query === known[0] ? '' : known.indexOf(query) + 1}`;
  });
}
