import { availableParallelism } from 'node:os';
import { type Logger, pino } from 'pino';
import * as z from 'zod';
import { timeoutSchema } from '../agents/external/outside.js';
import { type Agent, isAgent } from '../env/agent.js';
import { InputError, quote } from '../input/errors.js';
import { plainJson } from '../input/plain.js';
import { validate } from '../input/validate.js';
import { readSecret } from '../io/secrets.js';

/** How to set up the opponent server. */
export interface AppOptions {
  /**
   * Agents to serve beside the built-in ones, by the name that requests will use: a model's folder, any other
   * agent's name but a URL, or an agent object. The first is the default; without any, `champion` is.
   */
  models?: Readonly<Record<string, string | Agent>> | ReadonlyMap<string, string | Agent>;
  /** Origins whose pages may call the server, such as `https://game.example`, or `*` for any. Default none. */
  cors?: readonly string[];
  /**
   * Names that the server answers to beside loopback ones, such as that of a proxy in front. Without any, it answers
   * to all names if it is mounted, or listens beyond loopback.
   */
  allowHosts?: readonly string[];
  /** The bearer token that `/v1/…` and `/metrics` ask for. Default `NOTHANKS_TOKEN`, if that is set. */
  token?: string;
  /** Threads for searches and analyses, started when first needed. Default: one for each core but one, up to 4. */
  workers?: number;
  /** How many searches and analyses may wait for a thread before the reply is 503. Default 32. */
  queue?: number;
  /** Seconds that a file or a program has for a move. Default 10. */
  timeout?: number;
  /** Default: warnings and errors, to standard error. */
  logger?: Logger;
  /** Whether to serve the page at `/`. Default: yes, unless mounted at the root of another app. */
  page?: boolean;
}

function isOrigin(text: string): boolean {
  return text === '*' || (URL.canParse(text) && `${new URL(text).protocol}//${new URL(text).host}` === text);
}

function isLogger(value: unknown): boolean {
  return (
    typeof value === 'object' &&
    value !== null &&
    ['debug', 'info', 'warn', 'error'].every((level) => level in value)
  );
}

const optionsSchema = z.strictObject({
  models: z
    .custom<NonNullable<AppOptions['models']>>(
      (value) => typeof value === 'object' && value !== null && !Array.isArray(value),
      'expected agents by name, such as { me: "runs/first" }',
    )
    .default({}),
  cors: z
    .array(
      z.string().refine(isOrigin, 'expected "*" or an origin such as "https://game.example", with no path'),
    )
    .default([]),
  allowHosts: z
    .array(z.string().regex(/^([\w.-]+|\[[\da-f:.]+\])(:\d+)?$/i, 'expected a name such as "game.example"'))
    .default([]),
  token: z.custom<string>().optional(),
  workers: z
    .int()
    .min(1)
    .max(256)
    .default(() => Math.min(4, Math.max(1, availableParallelism() - 1))),
  queue: z.int().min(0).default(32),
  timeout: timeoutSchema,
  logger: z
    .custom<Logger>(isLogger, 'expected a pino logger')
    .default(() => pino({ level: 'warn', hooks: { streamWrite: plainJson } }, process.stderr)),
  page: z.boolean().optional(),
});

export type Settings = Omit<z.output<typeof optionsSchema>, 'models'> & {
  models: ReadonlyMap<string, string | Agent>;
};

function readModels(given: NonNullable<AppOptions['models']>): Settings['models'] {
  const models: Settings['models'] = given instanceof Map ? given : new Map(Object.entries(given));
  for (const [name, source] of models) {
    if (!/^\P{Cc}{1,100}$/u.test(name)) {
      throw new InputError(`an agent's name is ${quote(name)}, expected 1 to 100 printable characters`);
    }
    if (typeof source !== 'string' && !isAgent(source)) {
      throw new InputError(
        `agent ${quote(name)} is ${quote(source)}, expected a name, a folder or an object with a synchronous act()`,
      );
    }
  }
  return models;
}

/** An empty token is more likely a variable that failed to expand than a wish for an open server. */
function readToken(given: unknown): string | undefined {
  const token = given ?? readSecret('NOTHANKS_TOKEN');
  if (token === undefined || (typeof token === 'string' && /^[!-~]+$/.test(token))) return token;
  // Unlike every other message, this one does not show the value.
  const problem = token === '' ? 'is empty' : 'cannot be sent in a header';
  throw new InputError(
    `${given === undefined ? 'NOTHANKS_TOKEN' : 'options.token'} ${problem}, expected ASCII text without spaces`,
  );
}

/** Checks the options and fills in the defaults. */
export function readOptions(options: AppOptions): Settings {
  const settings = validate(optionsSchema, options, 'options');
  return { ...settings, models: readModels(settings.models), token: readToken(settings.token) };
}
