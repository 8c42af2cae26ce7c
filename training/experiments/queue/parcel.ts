import { mkdir, mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { z } from 'zod';
import { codeOf, InputError } from '../../../input/errors.js';
import { validate } from '../../../input/validate.js';
import { replaceFile } from '../../../io/atomic-file.js';
import { readDocument } from '../../../io/documents.js';
import { MODEL_FILE } from '../../../models/model.js';
import { CHECKPOINT_FILE } from '../../run/checkpoint.js';
import { CONFIG_FILE } from '../../run/folder.js';
import { EVENTS_FILE, METRICS_FILE } from '../../run/metrics.js';
import { GRADE_FILE } from '../exam.js';

const LARGEST_FILE = 512 * 1024 * 1024;

/** All that resuming needs. A checkpoint is read first, so the logs read after it reach at least as far. */
export const PROGRESS_FILES = [CHECKPOINT_FILE, METRICS_FILE, EVENTS_FILE];

/** Each comes after those that it refers to, so that a crash while writing them leaves a sound run. */
const ORDER = [METRICS_FILE, EVENTS_FILE, CHECKPOINT_FILE, MODEL_FILE, CONFIG_FILE, GRADE_FILE];

const fileName = z
  .string()
  .refine((name) => ORDER.includes(name) || /^\w[\w.-]*\.bin$/.test(name), "expected one of a run's files");

/** The files of one folder, each gzipped and in base64, since a job is JSON. */
export const parcelSchema = z
  .array(z.strictObject({ name: fileName, data: z.string() }))
  .max(ORDER.length + 1);
export type Parcel = z.output<typeof parcelSchema>;

/** Packs those of the files that exist. */
export async function packFiles(folder: string, names: readonly string[]): Promise<Parcel> {
  const parcel: Parcel = [];
  for (const name of names) {
    const bytes = await readFile(join(folder, name)).catch((error: unknown) => {
      if (codeOf(error) !== 'ENOENT') throw error;
    });
    if (bytes) parcel.push({ name, data: (await promisify(gzip)(bytes, { level: 1 })).toString('base64') });
  }
  return parcel;
}

const weightsSchema = z.object({ weightsManifest: z.tuple([z.object({ paths: z.tuple([fileName]) })]) });

/** The names of the two files of the model in `folder`. */
export async function modelFiles(folder: string): Promise<[model: string, weights: string]> {
  const path = join(folder, MODEL_FILE);
  const { weightsManifest } = validate(weightsSchema, await readDocument(path), path);
  return [MODEL_FILE, weightsManifest[0].paths[0]];
}

export async function unpackFiles(parcel: Parcel, folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const { name, data } of parcel.toSorted((a, b) => ORDER.indexOf(a.name) - ORDER.indexOf(b.name))) {
    const bytes = await promisify(gunzip)(Buffer.from(data, 'base64'), {
      maxOutputLength: LARGEST_FILE,
    }).catch(() => {
      throw new InputError(`the job's ${name} is damaged, or larger than 512 MB`);
    });
    await replaceFile(join(folder, name), bytes);
  }
}

/** Calls `work` with an empty folder, which is then removed. */
export async function withScratch<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), 'nothanks-job-'));
  return work(folder).finally(() => rm(folder, { recursive: true, force: true }));
}
