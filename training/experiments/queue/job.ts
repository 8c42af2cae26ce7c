import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { splitSearch } from '../../../agents/spec.js';
import { InputError } from '../../../input/errors.js';
import { validate } from '../../../input/validate.js';
import { loadModel } from '../../../models/files/load.js';
import { MODEL_FILE, WEIGHTS_FILE } from '../../../models/model.js';
import { readCheckpoint } from '../../run/checkpoint.js';
import { FolderLock } from '../../run/lock.js';
import type { TrainerState } from '../../state.js';
import { checkBuiltIn, modelBehind } from '../agent-names.js';
import { type Exam, examSchema } from '../exam.js';
import { firstDifference } from '../folder.js';
import type { PlannedRun } from '../plan.js';
import {
  modelFiles,
  packFiles,
  type Parcel,
  parcelSchema,
  PROGRESS_FILES,
  unpackFiles,
  withScratch,
} from './parcel.js';

const jobSchema = z.strictObject({
  formatVersion: z.literal(1, 'expected 1: run the same version of nothanks-rl on every machine'),
  /** The run as far as it has got. Its checkpoint holds the config and every model that training needs. */
  run: parcelSchema,
  evaluation: examSchema,
  /** For each opponent of the evaluation, its model, if it is one. */
  models: z.array(parcelSchema.nullable()),
});

/** A job's data. The worker replaces `run` as it goes, and so sends the finished run back. */
export type JobData = z.output<typeof jobSchema>;

export function readJob(data: unknown): JobData {
  return validate(jobSchema, data, 'job');
}

/** An opponent that comes with its model is never looked up, so its name is only a label. So is `config.start`. */
export function checkPortable({ members, judges }: TrainerState): void {
  for (const { kind, name } of [...members, ...judges]) if (kind !== 'model') checkBuiltIn(name);
}

/** Packs an exam's models. An opponent that cannot travel is an error. */
export async function packOpponents({ against }: Exam): Promise<JobData['models']> {
  const models = [];
  for (const name of against) {
    const folder = modelBehind(name);
    if (!folder) checkBuiltIn(name);
    models.push(folder ? await packFiles(folder, await modelFiles(folder)) : null);
  }
  return models;
}

export async function packJob(folder: string, evaluation: Exam, models: JobData['models']): Promise<JobData> {
  return { formatVersion: 1, run: await packFiles(folder, PROGRESS_FILES), evaluation, models };
}

/** Unpacks a job's models into `folder`, and gives the names under which its opponents then load. */
export async function unpackOpponents({ evaluation, models }: JobData, folder: string): Promise<string[]> {
  const names = [];
  for (const [index, name] of evaluation.against.entries()) {
    const [model, path] = [models[index], join(folder, `opponent-${index}`)];
    if (model) await unpackFiles(model, path);
    else checkBuiltIn(name);
    names.push(model ? path + name.slice(splitSearch(name).base.length) : name);
  }
  return names;
}

/** Unpacks a run from the queue, whoever wrote it, and checks that resuming it would load nothing from outside it. */
export async function unpackRun(run: Parcel, folder: string): Promise<TrainerState> {
  await unpackFiles(run, folder);
  const { state } = await readCheckpoint(folder);
  checkPortable(state);
  return state;
}

interface Returned {
  readonly run: Parcel;
  readonly steps: number;
  readonly hasModel: boolean;
}

/** Checks that the run in a job is sound, and is the one that went out. */
export function checkReturned(data: unknown, planned: PlannedRun): Promise<Returned> {
  return withScratch(async (scratch) => {
    const { run } = readJob(data);
    const { config, steps } = await unpackRun(run, scratch);
    const difference = firstDifference(config, planned.config);
    if (difference) throw new InputError(`the queue returned a run with ${difference}`);
    const hasModel = run.some(({ name }) => name === MODEL_FILE);
    if (hasModel) await loadModel(scratch);
    return { run, steps, hasModel };
  });
}

/** Puts a run from the queue in the place of the one in `folder`, unless that one has got further. */
export async function receiveRun({ run, steps, hasModel }: Returned, folder: string): Promise<void> {
  const lock = new FolderLock(folder);
  try {
    if (!hasModel && steps <= (await readCheckpoint(folder)).state.steps) return;
    await unpackFiles(run, folder);
    for (const file of hasModel ? await readdir(folder) : []) {
      const isStale = WEIGHTS_FILE.test(file) && !run.some(({ name }) => name === file);
      if (isStale) await rm(join(folder, file));
    }
  } finally {
    lock.release();
  }
}
