import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { messageOf } from '../../input/errors.js';
import { MODEL_FILE } from '../../models/model.js';
import type { ServerMetrics } from '../http/metrics.js';
import type { Roster } from './roster.js';

const POLL_MS = 500;

/** Changes whenever the model's files do. A run's other files, which change all the time, don't count. */
async function fingerprint(folder: string): Promise<string> {
  try {
    const names = (await readdir(folder)).filter((name) => name === MODEL_FILE || name.endsWith('.bin'));
    const stats = await Promise.all(names.map((name) => stat(join(folder, name))));
    return stats.map(({ ino, size, ctimeMs }, index) => `${names[index]} ${ino} ${size} ${ctimeMs}`).join();
  } catch (error) {
    return messageOf(error);
  }
}

/**
 * Keeps the roster's models in step with their folders until `signal` aborts, without holding the process open.
 * It polls, because file events get lost when a folder or a link to it is replaced, and on network drives.
 */
export function watchModels(
  roster: Roster,
  logger: Logger,
  metrics: ServerMetrics,
  signal: AbortSignal,
): void {
  async function watch(agent: string, folder: string): Promise<void> {
    let loaded: string | undefined;
    let complaint: string | undefined;
    for (;;) {
      await sleep(POLL_MS, undefined, { ref: false });
      if (signal.aborted) return;
      const found = await fingerprint(folder);
      if (found === loaded && complaint === undefined) continue;
      try {
        if (await roster.reload(agent, folder)) {
          metrics.countReload(agent, 'loaded');
          logger.info({ agent, folder, checksum: roster.find(agent).policy.checksum }, 'model reloaded');
        }
        loaded = found;
        complaint = undefined;
      } catch (error) {
        if (messageOf(error) === complaint) continue;
        complaint = messageOf(error);
        metrics.countReload(agent, 'refused');
        logger.error({ agent, folder, reason: complaint }, 'model refused: the old one keeps serving');
      }
    }
  }
  for (const [agent, folder] of roster.folders) void watch(agent, folder);
}
