import { mkdir, mkdtemp, readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import * as z from 'zod';
import { codeOf, InputError } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { remove, replaceFile } from '../../io/atomic-file.js';
import { readDocument } from '../../io/documents.js';
import { PAST_FOLDER, PAST_INDEX, pastFolder, readPast } from '../../models/files/past.js';
import { MODEL_FILE } from '../../models/model.js';
import { CHECKPOINT_FILE } from '../../training/run/checkpoint.js';
import { CONFIG_FILE } from '../../training/run/folder.js';
import { METRICS_FILE } from '../../training/run/metrics.js';
import { EVENTS_FILE, eventsFileIn } from '../../training/run/tensorboard.js';
import { EVALUATION_FILE } from '../evaluation.js';

/** A run has 8 files of its own, and 2 for each of up to 23 past models. */
const MAX_FILES = 100;
const MAX_FILE_BYTES = 512 * 1024 * 1024;

/** Each comes after those that it refers to, so that a crash while writing them leaves a sound run. Other files come first. */
const ORDER = [
  `${PAST_FOLDER}/${PAST_INDEX}`,
  METRICS_FILE,
  CHECKPOINT_FILE,
  MODEL_FILE,
  CONFIG_FILE,
  EVALUATION_FILE,
];

const WEIGHTS_NAME = /^\w[\w.-]*\.bin$/;
const PAST_MODEL_NAME = new RegExp(`^${PAST_FOLDER}/\\d{1,16}/(model\\.json|weights-\\w+\\.bin)$`);

const fileName = z
  .string()
  .refine(
    (name) =>
      ORDER.includes(name) ||
      [WEIGHTS_NAME, PAST_MODEL_NAME, EVENTS_FILE].some((pattern) => pattern.test(name)),
    "expected one of a run's files",
  );

/** The files of a run or a model, each gzipped and in base64, since a job is JSON. */
export const fileBundleSchema = z.array(z.strictObject({ name: fileName, data: z.string() })).max(MAX_FILES);
export type FileBundle = z.output<typeof fileBundleSchema>;

/** Packs those of the files that exist. */
export async function packFiles(folder: string, names: readonly string[]): Promise<FileBundle> {
  const bundle: FileBundle = [];
  for (const name of names) {
    const bytes = await readFile(join(folder, name)).catch((error: unknown) => {
      if (codeOf(error) !== 'ENOENT') throw error;
    });
    if (bytes) bundle.push({ name, data: (await promisify(gzip)(bytes, { level: 1 })).toString('base64') });
  }
  return bundle;
}

/**
 * Packs all that resuming a run needs, while it trains. The checkpoint is read first, so the logs and the past models
 * reach at least as far, and resuming drops what lies beyond it.
 */
export async function packProgress(folder: string): Promise<FileBundle> {
  const bundle = await packFiles(folder, [CHECKPOINT_FILE, METRICS_FILE, await eventsFileIn(folder)]);
  for (const { steps } of readPast(folder)) {
    // The run may have dropped this model since the index was read.
    const files = await modelFiles(pastFolder(folder, steps)).catch(() => []);
    bundle.push(
      ...(await packFiles(
        folder,
        files.map((file) => `${PAST_FOLDER}/${steps}/${file}`),
      )),
    );
  }
  return [...bundle, ...(await packFiles(folder, [`${PAST_FOLDER}/${PAST_INDEX}`]))];
}

const weightsSchema = z.object({
  weightsManifest: z.tuple([z.object({ paths: z.tuple([z.string().regex(WEIGHTS_NAME)]) })]),
});

/** The names of the two files of the model in `folder`. */
export async function modelFiles(folder: string): Promise<[model: string, weights: string]> {
  const path = join(folder, MODEL_FILE);
  const { weightsManifest } = validate(weightsSchema, await readDocument(path), path);
  return [MODEL_FILE, weightsManifest[0].paths[0]];
}

export async function unpackFiles(bundle: FileBundle, folder: string): Promise<void> {
  for (const { name, data } of bundle.toSorted((a, b) => ORDER.indexOf(a.name) - ORDER.indexOf(b.name))) {
    const bytes = await promisify(gunzip)(Buffer.from(data, 'base64'), {
      maxOutputLength: MAX_FILE_BYTES,
    }).catch(() => {
      throw new InputError(`the job's ${name} is damaged, or larger than 512 MB`);
    });
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await replaceFile(join(folder, name), bytes);
  }
}

/** Calls `work` with an empty folder, which is then removed. */
export async function withScratch<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), 'nothanks-job-'));
  return work(folder).finally(() => remove(folder));
}
