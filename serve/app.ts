import express, { type Express, type Request } from 'express';
import { didYouMean, quote } from '../input/errors.js';
import { SearchPool } from './api/pool.js';
import { AgentRegistry } from './api/registry.js';
import { watchModels } from './api/reload.js';
import { type Route, routesOf } from './api/routes.js';
import { AgentService } from './api/service.js';
import { Access, serverOf } from './http/access.js';
import { type Handler, monitored, POLLED, ServerMetrics } from './http/monitoring.js';
import { staticPage } from './http/page.js';
import { Problem } from './http/problem.js';
import { type AppOptions, readOptions, type Settings } from './options.js';

/** The opponent server: an express app, to mount in another or to listen with. */
export interface App extends Express {
  /**
   * Stops watching the models' folders, and ends its threads and bots once their work is done. A process can end
   * without it.
   */
  close(): Promise<void>;
}

function unknownRoute({ method, path }: Request, routes: readonly Route[]): Problem {
  const paths = routes.map((route) => route.path);
  const hint = didYouMean(path, paths) || ` Expected one of: ${paths.join(', ')}.`;
  return new Problem('unknown_route', `there is no route for ${method} ${quote(path)}.${hint}`);
}

function addRoutes(app: Express, routes: readonly Route[], settings: Settings, metrics: ServerMetrics): void {
  const access = new Access(settings);
  let isMounted = false;
  app.on('mount', () => (isMounted = true));
  /** Otherwise the paths that no route takes are a host's. A router does not say when it mounts an app. */
  const isAlone = (request: Request): boolean =>
    !isMounted && !request.baseUrl && (serverOf(request)?.listeners('request').includes(app) ?? true);

  for (const { method, path, open, handle } of routes) {
    const allowed = method === 'GET' ? ['GET', 'HEAD'] : [method];
    const guarded: Handler = (request, response) => {
      const refusal = access.refusal(request, response, () => isAlone(request), POLLED.has(path));
      if (refusal) throw refusal;
      if (!allowed.includes(request.method)) {
        response.setHeader('Allow', allowed.join(', '));
        throw new Problem('method_not_allowed', `${path} takes ${method}, not ${request.method}`);
      }
      if (!open) access.checkToken(request);
      return handle(request, response);
    };
    app.route(path).all(access.allowOrigins, monitored(path, guarded, settings.logger, metrics));
  }

  const page = staticPage();
  app.use((request, response, next) =>
    isAlone(request) ? access.allowOrigins(request, response, next) : next(),
  );
  app.use((request, response, next) => {
    const alone = isAlone(request);
    const refuse = (problem: Problem): void =>
      void monitored('other', () => Promise.reject(problem), settings.logger, metrics)(request, response);
    const refusal = alone && access.refusal(request, response, () => alone);
    if (refusal) return refuse(refusal);
    const hasMoreRoutes = app.router.stack.length > ownLayers;
    const passOn = (): void => (alone && !hasMoreRoutes ? refuse(unknownRoute(request, routes)) : next());
    if (settings.page ?? (alone || request.baseUrl)) page(request, response, passOn);
    else passOn();
  });
  const ownLayers = app.router.stack.length;
}

/** The app, on agents that may still be loading. */
export function assembleApp(settings: Settings, loading: Promise<AgentRegistry>): App {
  const { logger } = settings;
  const metrics = new ServerMetrics();
  const pool = new SearchPool(settings, metrics.searches);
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
  addRoutes(app, routesOf(ready, metrics, settings.token !== undefined), settings, metrics);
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
  const app = assembleApp(settings, loading);
  const loaded = (): App => {
    // A promise cannot resolve to something that has a `then`.
    Reflect.deleteProperty(app, 'then');
    return app;
  };
  const then: PromiseLike<App>['then'] = (onLoaded, onFailed) =>
    loading.then(loaded).then(onLoaded, onFailed);
  // oxlint-disable-next-line unicorn/no-thenable
  return Object.assign(app, { then });
}
