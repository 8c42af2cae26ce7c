import { readdir } from 'node:fs/promises';
import { dirname, join, normalize } from 'node:path';
import * as z from 'zod';
import { asBuiltInName } from '../../agents/external/names.js';
import { baseOf, isBuiltIn } from '../../agents/spec.js';
import { InputError, quote } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { remove } from '../../io/atomic-file.js';
import { openModel } from '../../models/files/load.js';
import { PAST_FOLDER, readPast } from '../../models/files/past.js';
import { MODEL_FILE, WEIGHTS_FILE } from '../../models/model.js';
import { partsOf } from '../../training/files.js';
import { readCheckpoint } from '../../training/run/checkpoint.js';
import { FolderLock } from '../../training/run/lock.js';
import { EVENTS_FILE } from '../../training/run/tensorboard.js';
import type { TrainerState } from '../../training/state.js';
import { type EvalSpec, evalSpecSchema, modelBehind } from '../evaluation.js';
import { firstDifference } from '../folder.js';
import type { PlannedRun } from '../plan.js';
import {
  modelFiles,
  packFiles,
  type FileBundle,
  fileBundleSchema,
  packProgress,
  unpackFiles,
  withScratch,
} from './file-bundle.js';

const jobSchema = z.strictObject({
  formatVersion: z.literal(1, 'expected 1: run the same version of nothanks-rl on every machine'),
  /** The run as far as it has got. Its checkpoint holds the config and every model that training needs. */
  run: fileBundleSchema,
  evaluation: evalSpecSchema,
  /** For each opponent of the evaluation, its model, if it is one. */
  models: z.array(fileBundleSchema.nullable()),
});

/** A job's data. The worker replaces `run` as it goes, and so sends the finished run back. */
export type JobData = z.output<typeof jobSchema>;

export function readJob(data: unknown): JobData {
  return validate(jobSchema, data, 'job');
}

function notPortable(kind: string, name: string): InputError {
  return new InputError(
    `the ${kind} ${quote(name)} cannot go through a queue: a job holds what is built in and whole models, never a module, a URL or a path`,
  );
}

function checkBuiltIn(name: string): void {
  if (!isBuiltIn(name)) throw notPortable('agent', name);
}

/**
 * Refuses a run that would make the machine resuming it read a path, run a file or call a server. An agent that comes
 * with its model is never looked up, so its name is only a label. So is `config.start`.
 */
export function checkPortable(state: TrainerState): void {
  for (const { role, name } of partsOf(state)) throw notPortable(role, name);
  if (state.encoder.custom) throw notPortable('encoder', state.encoder.name);
  if (state.response) checkPortable(state.response);
}

/** Packs an evaluation's models. An opponent that cannot travel is an error. */
export async function packOpponents({ against }: EvalSpec): Promise<JobData['models']> {
  const models = [];
  for (const name of against) {
    const { folder, base = '' } = modelBehind(name) ?? {};
    if (!folder) checkBuiltIn(name);
    // A worker would take the end of the folder's name for a suffix.
    if (baseOf(base) !== base)
      throw new InputError(`for a queue, write the opponent ${quote(name)} as ${quote(`${name}/`)}`);
    models.push(folder ? await packFiles(folder, await modelFiles(folder)) : null);
  }
  return models;
}

export async function packJob(
  folder: string,
  evaluation: EvalSpec,
  models: JobData['models'],
): Promise<JobData> {
  return { formatVersion: 1, run: await packProgress(folder), evaluation, models };
}

/** Unpacks a job's models into `folder`, and gives the names under which its opponents then load. */
export async function unpackOpponents({ evaluation, models }: JobData, folder: string): Promise<string[]> {
  const names = [];
  for (const [index, name] of evaluation.against.entries()) {
    const [model, path] = [models[index], join(folder, `opponent-${index}`)];
    if (model) await unpackFiles(model, path);
    else checkBuiltIn(name);
    names.push(model ? path + name.slice(baseOf(name).length) : asBuiltInName(name));
  }
  return names;
}

/** Unpacks a run from the queue, whoever wrote it, and checks that resuming it would load nothing from outside it. */
export async function unpackRun(run: FileBundle, folder: string): Promise<TrainerState> {
  await unpackFiles(run, folder);
  const { state } = await readCheckpoint(folder);
  checkPortable(state);
  return state;
}

interface ReturnedRun {
  readonly run: FileBundle;
  readonly steps: number;
  readonly hasModel: boolean;
}

/** Checks that the run in a job is sound, and is the one that went out. */
export function checkReturned(data: unknown, planned: PlannedRun): Promise<ReturnedRun> {
  return withScratch(async (scratch) => {
    const { run } = readJob(data);
    const { config, steps } = await unpackRun(run, scratch);
    const difference = firstDifference(config, planned.config);
    if (difference) throw new InputError(`the queue returned a run with ${difference}`);
    const hasModel = run.some(({ name }) => name === MODEL_FILE);
    if (hasModel) await openModel(scratch);
    readPast(scratch);
    return { run, steps, hasModel };
  });
}

/** Removes the weights, the events and the past models that `folder` held before `run` was unpacked over it. */
async function removeReplaced(folder: string, run: FileBundle, hasModel: boolean): Promise<void> {
  const own = (await readdir(folder)).filter(
    (name) => EVENTS_FILE.test(name) || (hasModel && WEIGHTS_FILE.test(name)),
  );
  const past = await readdir(join(folder, PAST_FOLDER), { recursive: true }).catch(() => []);
  const kept = new Set(run.flatMap(({ name }) => [normalize(name), normalize(dirname(name))]));
  for (const path of [...own, ...past.map((name) => join(PAST_FOLDER, name))]) {
    if (!kept.has(path)) await remove(join(folder, path));
  }
}

/** Puts a run from the queue in the place of the one in `folder`, unless that one has got further. */
export async function receiveRun({ run, steps, hasModel }: ReturnedRun, folder: string): Promise<void> {
  const lock = new FolderLock(folder);
  try {
    if (!hasModel && steps <= (await readCheckpoint(folder)).state.steps) return;
    await unpackFiles(run, folder);
    await removeReplaced(folder, run, hasModel);
  } finally {
    lock.release();
  }
}
