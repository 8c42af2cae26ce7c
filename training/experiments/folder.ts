import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { InputError, quote } from '../../input/errors.js';
import { loadModel } from '../../models/files/load.js';
import type { TrainConfig } from '../config.js';
import { readCheckpoint, writeCheckpoint } from '../run/checkpoint.js';
import { claimEmpty, holdsRun } from '../run/folder.js';
import { FolderLock } from '../run/lock.js';
import { flatten } from '../settings.js';
import { initialState } from '../state.js';
import { type Manifest, MANIFEST_FILE, readManifest, writeManifest } from './manifest.js';
import type { PlannedRun } from './plan.js';
import { showSetting } from './variants.js';

/** The first setting in which a run differs from the one that was planned, in words. */
export function firstDifference(found: Record<string, unknown>, planned: TrainConfig): string | undefined {
  const [was, is] = [flatten(found, 'config'), flatten(planned, 'config')];
  const key = [...was.keys(), ...is.keys()].find((path) => !isDeepStrictEqual(was.get(path), is.get(path)));
  return key && `${key} ${showSetting(was.get(key))}, not ${showSetting(is.get(key))}`;
}

/** Results of other settings must never pass for those of the file. */
async function checkUnchanged(folder: string, run: PlannedRun, manifest: Manifest): Promise<void> {
  // A finished run needs no checkpoint. One that is damaged fails by itself, later, and does not stop the sweep.
  const config = await readCheckpoint(folder)
    .then(
      ({ state }) => state.config,
      async () => (await loadModel(folder)).metadata.config,
    )
    .catch(() => undefined);
  if (!config) return;
  const before = manifest.runs[run.name]?.checksums ?? run.checksums;
  const model = Object.keys(before).find((name) => before[name] !== run.checksums[name]);
  const difference = firstDifference(config, run.config) ?? (model && `other weights of ${quote(model)}`);
  if (!difference) return;
  throw new InputError(
    `${folder} holds a run with ${difference}: rename its variant, or give the sweep another folder with --out`,
  );
}

/** Calls `work` with the sweep's id, while no other sweep can use its folder. */
export async function withSweepFolder<Result>(
  folder: string,
  runs: readonly PlannedRun[],
  work: (id: string) => Promise<Result>,
): Promise<Result> {
  const lock = existsSync(join(folder, MANIFEST_FILE)) ? new FolderLock(folder) : await claimEmpty(folder);
  try {
    const manifest = (await readManifest(folder)) ?? { formatVersion: 1, id: randomUUID(), runs: {} };
    for (const run of runs) await checkUnchanged(join(folder, run.name), run, manifest);
    for (const { name, variant, checksums } of runs) manifest.runs[name] = { variant, checksums };
    await writeManifest(folder, manifest);
    return await work(manifest.id);
  } finally {
    lock.release();
  }
}

/**
 * Saves a new run at step 0. The checkpoint holds every model that the config names, so from here on any
 * machine can carry the run out by resuming it.
 */
export async function prepareRun(folder: string, config: TrainConfig): Promise<void> {
  if (holdsRun(folder)) return;
  const state = await initialState(config);
  const lock = await claimEmpty(folder);
  try {
    await writeCheckpoint(folder, { state, logs: { seconds: 0, metricsBytes: 0, eventsBytes: 0 } });
  } finally {
    lock.release();
  }
}
