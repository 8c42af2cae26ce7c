import express, { type Express, type Request, type RequestHandler } from 'express';
import { didYouMean, quote } from '../input/errors.js';
import { SearchPool } from './api/pool.js';
import { AgentRegistry } from './api/registry.js';
import { watchModels } from './api/reload.js';
import { type Route, routesOf } from './api/routes.js';
import { AgentService } from './api/service.js';
import { allowOrigins, tokenCheck } from './http/access.js';
import { type Handler, monitored, ServerMetrics } from './http/monitoring.js';
import { deferToHost } from './http/mounting.js';
import { Problem } from './http/problem.js';
import { staticPage } from './http/static-page.js';
import { type AppOptions, readOptions, type Settings } from './options.js';

/** The opponent server: an express app, to mount in another or to listen with. */
export interface App extends Express {
  /**
   * Stops watching the models' folders, and ends its threads and programs once their work is done. A process can end
   * without it.
   */
  close(): Promise<void>;
}

/** A route's handler, behind the checks of the method and the token. */
function guarded({ method, path, open, handle }: Route, checkToken?: (request: Request) => void): Handler {
  const allowed = method === 'GET' ? ['GET', 'HEAD'] : [method];
  return (request, response) => {
    if (!allowed.includes(request.method)) {
      response.setHeader('Allow', allowed.join(', '));
      throw new Problem('method_not_allowed', `${path} takes ${method}, not ${request.method}`);
    }
    if (!open) checkToken?.(request);
    return handle(request, response);
  };
}

/** For a request that no route took, or that express itself failed with `error`. */
function fallback(routes: readonly Route[], error: unknown): Handler {
  const paths = routes.map(({ path }) => path);
  return ({ method, originalUrl }) => {
    if (error) throw error;
    const [path] = originalUrl.split('?');
    const hint = didYouMean(path, paths) || ` Expected one of: ${paths.join(', ')}.`;
    throw new Problem('unknown_route', `there is no route for ${method} ${quote(path)}.${hint}`);
  };
}

/** A view of `app` that can also be awaited. It resolves to the app itself, which has no `then`, once `loading` has. */
function awaitable(app: App, loading: Promise<unknown>): App & PromiseLike<App> {
  const then: PromiseLike<App>['then'] = (onLoaded, onFailed) =>
    loading.then(() => app).then(onLoaded, onFailed);
  const get = (target: App, key: PropertyKey): unknown => (key === 'then' ? then : Reflect.get(target, key));
  return new Proxy(app, { get }) as App & PromiseLike<App>;
}

/** The app, on agents that may still be loading. */
export function assembleApp(settings: Settings, loading: Promise<AgentRegistry>): App {
  const { cors, token, workers, queue, timeout, logger } = settings;
  const metrics = new ServerMetrics();
  const pool = new SearchPool(workers, queue, timeout, metrics.searches);
  const closing = new AbortController();
  const ready = loading.then(
    (registry) => {
      watchModels(registry, logger, metrics, closing.signal);
      return new AgentService(registry, pool, metrics);
    },
    (cause: unknown) => {
      throw new Problem('unavailable', "the agents did not load: see the server's log", { cause });
    },
  );
  ready.catch(({ cause }: Problem) => logger.error({ err: cause }, 'the agents did not load'));

  const app = express().disable('x-powered-by');
  const routes = routesOf(ready, metrics, token !== undefined);
  const checkToken = token === undefined ? undefined : tokenCheck(token);
  const before: RequestHandler[] = cors.length > 0 ? [allowOrigins(cors)] : [];
  for (const route of routes) {
    app.route(route.path).all(...before, monitored(route.path, guarded(route, checkToken), logger, metrics));
  }
  const sharesRoot = deferToHost(app, (error) =>
    monitored('other', fallback(routes, error), logger, metrics),
  );
  const page = staticPage();
  app.use((request, response, next) => {
    if (settings.page ?? !sharesRoot(request)) page(request, response, next);
    else next();
  });

  const close = async (): Promise<void> => {
    closing.abort();
    await pool.close();
    await loading.then(
      (registry) => registry.close(),
      () => undefined,
    );
  };
  return Object.assign(app, { close });
}

/**
 * Creates the opponent server. It can be mounted or listened with at once, and requests wait while its agents load.
 * With `await`, it comes once they have loaded, and one that cannot load is thrown.
 */
export function createApp(options: AppOptions = {}): App & PromiseLike<App> {
  const settings = readOptions(options);
  const loading = AgentRegistry.load(settings);
  return awaitable(assembleApp(settings, loading), loading);
}
