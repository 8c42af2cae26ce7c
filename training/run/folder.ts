import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, messageOf } from '../../input/errors.js';
import { makeFolder, removeLeftovers, replaceJson, targetOf } from '../../io/atomic-file.js';
import { readDocument } from '../../io/documents.js';
import { writeModel } from '../../models/files/save.js';
import type { TrainConfig } from '../config.js';
import { differences, storedConfig } from '../settings.js';
import { modelOf } from '../state.js';
import { type Checkpoint, CHECKPOINT_FILE, writeCheckpoint } from './checkpoint.js';
import { FolderLock, LOCK_FILE } from './lock.js';

export const CONFIG_FILE = 'config.json';

/** Makes a new folder under `runs/`, named for the time. */
export async function newRunFolder(): Promise<string> {
  const stamp = new Date().toISOString().slice(0, 19).replaceAll(':', '').replace('T', '-');
  for (let attempt = 1; ; attempt++) {
    const folder = join('runs', attempt === 1 ? stamp : `${stamp}-${attempt}`);
    if (await makeFolder(folder)) return folder;
  }
}

export function holdsRun(folder: string): boolean {
  return existsSync(join(folder, CHECKPOINT_FILE));
}

/** Locks a folder for a new run. One that holds anything is refused, so no run or file is ever overwritten. */
export async function claimEmpty(folder: string): Promise<FolderLock> {
  await makeFolder(folder);
  const lock = new FolderLock(folder);
  if ((await readdir(folder)).every((file) => file === LOCK_FILE || targetOf(file))) return lock;
  lock.release();
  throw new InputError(
    holdsRun(folder)
      ? `${folder} already holds a run: continue it with --resume, or choose another folder`
      : `${folder} is not empty: choose a new or empty folder`,
  );
}

export function claimRun(folder: string): FolderLock {
  if (!holdsRun(folder))
    throw new InputError(`there is no run to resume in ${folder}: it has no ${CHECKPOINT_FILE}`);
  return new FolderLock(folder);
}

/** Refuses a `config.json` with a setting that is neither the one `saved` nor the one that the run is `resumed` with. */
export async function checkConfigFile(
  folder: string,
  saved: TrainConfig,
  resumed: TrainConfig,
): Promise<void> {
  const path = join(folder, CONFIG_FILE);
  if (!existsSync(path)) return;
  let problem: string;
  try {
    const found = storedConfig(await readDocument(path), 'config');
    const unasked = differences(found, resumed);
    problem = [...differences(found, saved)]
      .flatMap(([key, words]) => (unasked.has(key) ? words : []))
      .join('; ');
  } catch (error) {
    problem = messageOf(error);
  }
  if (!problem) return;
  throw new InputError(
    `${path} differs from the run's settings (${problem}). A resumed run takes only --steps and --backend anew: undo the edit or delete the file, or give it to --config for a new run`,
  );
}

export function writeConfigFile(lock: FolderLock, config: TrainConfig): Promise<void> {
  return replaceJson(join(lock.renew(), CONFIG_FILE), config);
}

/** The checkpoint goes first: the model and the config can be made again from it, and resuming does so. */
export async function saveRun(lock: FolderLock, checkpoint: Checkpoint): Promise<void> {
  const { state } = checkpoint;
  await removeLeftovers(lock.renew());
  await writeCheckpoint(lock.renew(), checkpoint);
  await writeModel(lock.renew(), modelOf(state, state.weights, state.steps));
  if (!existsSync(join(lock.folder, CONFIG_FILE))) await writeConfigFile(lock, state.config);
}
