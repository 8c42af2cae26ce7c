import { once } from 'node:events';
import {
  createServer,
  IncomingMessage,
  type Server,
  type ServerOptions as HttpOptions,
  ServerResponse,
} from 'node:http';
import { type AddressInfo, isIPv6, type Socket } from 'node:net';
import { destination, pino, stdTimeFunctions } from 'pino';
import * as z from 'zod';
import { START_SECONDS } from '../agents/external/outside.js';
import type { Position } from '../env/position.js';
import { codeOf, InputError, quote } from '../input/errors.js';
import { plainJson } from '../input/plain.js';
import { validate } from '../input/validate.js';
import { SEARCH_SECONDS } from './api/pool.js';
import { examplePosition, AgentRegistry } from './api/registry.js';
import { type App, assembleApp } from './app.js';
import { isLoopback } from './http/access.js';
import { type AppOptions, readOptions } from './options.js';

/** Longer than the minute for which load balancers reuse a connection, so that they are the ones to close it. */
const KEEP_ALIVE_MS = 65_000;

const listenSchema = z.object({
  host: z.string().min(1, 'expected an address, such as 127.0.0.1'),
  port: z.int().min(0).max(65_535),
  requestTimeout: z.int().min(1).max(3600),
  logLevel: z.enum(['debug', 'info', 'warn', 'error', 'silent']),
});

export type ServerOptions = z.input<typeof listenSchema> &
  Pick<AppOptions, 'models' | 'cors' | 'allowHosts' | 'workers' | 'queue'>;

export interface RunningServer {
  /** Where a client on this machine reaches it. */
  url: string;
  defaultAgent: string;
  /** One that the default agent plays. */
  examplePosition: Position;
  /** Whether requests need the token. */
  secured: boolean;
  /** Takes no more requests, finishes those in flight, and frees everything. */
  stop(): Promise<void>;
}

async function listen(server: Server, host: string, port: number): Promise<AddressInfo> {
  try {
    await once(server.listen(port, host), 'listening');
    return server.address() as AddressInfo;
  } catch (error) {
    switch (codeOf(error)) {
      case 'EADDRINUSE':
        throw new InputError(
          `port ${port} is already in use on ${host}: choose another, or 0 for any free one`,
        );
      case 'EACCES':
        throw new InputError(`permission to listen on port ${port} is denied: choose another, from 1024 up`);
      case 'EADDRNOTAVAIL':
      case 'ENOTFOUND':
      case 'EAI_AGAIN':
      case 'EINVAL':
        throw new InputError(`host ${quote(host)} is not an address of this machine`);
      default:
        throw error;
    }
  }
}

function urlOf({ address, port }: AddressInfo): string {
  const host = address === '0.0.0.0' || address === '::' ? '127.0.0.1' : address;
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

/**
 * Classes whose requests and responses are born with the app's prototypes. express would otherwise swap those in,
 * after which V8 runs all of Node's HTTP code on its slow paths.
 */
function messageClasses(app: App): Pick<HttpOptions, 'IncomingMessage' | 'ServerResponse'> {
  class Request extends IncomingMessage {}
  class Response extends ServerResponse {}
  app.request = Object.setPrototypeOf(Request.prototype, app.request) as App['request'];
  app.response = Object.setPrototypeOf(Response.prototype, app.response) as App['response'];
  return { IncomingMessage: Request, ServerResponse: Response as typeof ServerResponse };
}

/** Gives a function that closes `server` once the requests in flight are answered, or cut off after `seconds`. */
function drainer(server: Server): (seconds: number) => Promise<void> {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  return async (seconds) => {
    // `close` would wait for a connection that is kept alive after its reply, or that a browser opened in advance.
    server.keepAliveTimeout = server.maxRequestsPerSocket = 1;
    for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
    const deadline = setTimeout(() => server.closeAllConnections(), 1000 * seconds);
    await once(server.close(), 'close');
    clearTimeout(deadline);
  };
}

/** Runs the app as a server of its own, with logs on standard error and time limits on its clients. */
export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { host, port, requestTimeout, logLevel } = validate(listenSchema, options, 'options');
  const { models, cors, allowHosts, workers, queue } = options;
  // Lines are written in blocks, off the main thread.
  const stream = destination({
    dest: 2,
    sync: false,
    minLength: 4096,
    maxLength: 2 ** 22,
    periodicFlush: 100,
  });
  const logger = pino(
    {
      level: logLevel,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      hooks: { streamWrite: plainJson },
    },
    stream,
  );
  const settings = readOptions({ models, cors, allowHosts, workers, queue, logger });
  const secured = settings.token !== undefined;
  const registry = await AgentRegistry.load(settings);
  const app = assembleApp(settings, Promise.resolve(registry));

  const server = createServer(
    {
      ...messageClasses(app),
      headersTimeout: 1000 * requestTimeout,
      requestTimeout: 1000 * requestTimeout,
      connectionsCheckingInterval: 500,
      keepAliveTimeout: KEEP_ALIVE_MS,
    },
    app,
  );
  const longestRequest = requestTimeout + Math.max(SEARCH_SECONDS, settings.timeout + START_SECONDS) + 1;
  // This one catches a client that does not read its reply.
  server.setTimeout(1000 * longestRequest);
  const drain = drainer(server);
  const address = await listen(server, host, port).catch(async (error: unknown) => {
    await app.close();
    throw error;
  });

  logger.info({ address: address.address, port: address.port }, 'listening');
  if (!isLoopback(address.address) && !secured) {
    logger.warn('other machines can reach this server, and NOTHANKS_TOKEN is not set');
  }
  return {
    url: urlOf(address),
    defaultAgent: registry.defaultName,
    examplePosition: examplePosition(registry.list().find(({ name }) => name === registry.defaultName)),
    secured,
    async stop() {
      logger.info('stopping');
      await drain(longestRequest);
      await app.close();
      logger.info('stopped');
    },
  };
}
