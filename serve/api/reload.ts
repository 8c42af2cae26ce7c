import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { readName } from '../../agents/external/names.js';
import { messageOf } from '../../input/errors.js';
import { MODEL_FILE } from '../../models/model.js';
import type { ServerMetrics } from '../http/monitoring.js';
import type { AgentRegistry } from './registry.js';

const POLL_MS = 500;

/** Changes whenever the model's files do. A run's other files, which change all the time, don't count. */
async function fingerprint(source: string): Promise<string> {
  // Looked up each time, since `RUN@best` moves.
  const found = readName(source);
  const folder = found.kind === 'folder' ? found.folder : source;
  const names = (await readdir(folder)).filter((name) => name === MODEL_FILE || name.endsWith('.bin'));
  // A save may remove the old weights at any moment.
  const stats = await Promise.all(names.map((name) => stat(join(folder, name)).catch(() => undefined)));
  return stats.map((file, index) => [names[index], file?.ino, file?.size, file?.ctimeMs]).join();
}

/**
 * Keeps the registry's models in step with their folders until `signal` aborts, without holding the process open.
 * It polls, because file events get lost when a folder or a link to it is replaced, and on network drives.
 */
export function watchModels(
  registry: AgentRegistry,
  logger: Logger,
  metrics: ServerMetrics,
  signal: AbortSignal,
): void {
  async function watch(agent: string, folder: string): Promise<void> {
    let loaded: string | undefined;
    let lastError: string | undefined;
    for (;;) {
      await sleep(POLL_MS, undefined, { ref: false });
      if (signal.aborted) return;
      try {
        const found = await fingerprint(folder);
        if (found === loaded && lastError === undefined) continue;
        if (await registry.reload(agent, folder)) {
          metrics.countReload(agent, 'loaded');
          logger.info({ agent, folder, checksum: registry.find(agent).policy?.checksum }, 'model reloaded');
        }
        loaded = found;
        lastError = undefined;
      } catch (error) {
        if (messageOf(error) === lastError) continue;
        lastError = messageOf(error);
        metrics.countReload(agent, 'refused');
        logger.error({ agent, folder, reason: lastError }, 'model refused: the old one keeps serving');
      }
    }
  }
  for (const [agent, folder] of registry.sources) void watch(agent, folder);
}
