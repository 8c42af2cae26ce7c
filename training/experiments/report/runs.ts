import { existsSync } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { InputError } from '../../../input/errors.js';
import { loadModel } from '../../../models/files/load.js';
import { type PastModel, readPast } from '../../../models/files/past.js';
import { type Model, MODEL_FILE } from '../../../models/model.js';
import { type Metrics, readMetrics } from '../../run/metrics.js';
import { type EvalResult, readEvalResult } from '../evaluation.js';
import { readManifest } from '../folder.js';
import { MAX_RUNS } from '../variants.js';

/** What a report reads of one run. */
export interface Run {
  readonly folder: string;
  readonly model: Model;
  readonly metrics: readonly Metrics[];
  readonly past: readonly PastModel[];
  /** These two are known for the runs of a sweep. */
  readonly variant?: string;
  readonly evalResult?: EvalResult;
}

/** Enough for `runs/SWEEP/RUN`. */
const MAX_DEPTH = 2;

async function runsUnder(folder: string, depth: number): Promise<string[]> {
  if (existsSync(join(folder, MODEL_FILE))) return [folder];
  if (depth === MAX_DEPTH) return [];
  const found = [];
  const names = await readdir(folder).catch(() => []);
  for (const name of names.sort(new Intl.Collator('en', { numeric: true }).compare)) {
    if (name !== 'node_modules') found.push(...(await runsUnder(join(folder, name), depth + 1)));
  }
  return found;
}

/** Reads the runs in and under `folders`, each once. */
export async function readRuns(folders: readonly string[]): Promise<Run[]> {
  const found = new Map<string, string>();
  for (const folder of folders) {
    if (!(await stat(folder).catch(() => undefined))?.isDirectory())
      throw new InputError(`there is no folder ${folder}`);
    const paths = await runsUnder(folder, 0);
    if (paths.length === 0)
      throw new InputError(`there is no run in ${folder}: nothing there has a ${MODEL_FILE}`);
    for (const path of paths) found.set(await realpath(path), path);
  }
  if (found.size > MAX_RUNS) throw new InputError(`found ${found.size} runs, expected at most ${MAX_RUNS}`);
  const runs = [];
  for (const [real, folder] of found) {
    // The folder above a plain run is anybody's, and may hold some other file of the manifest's name.
    const manifest = await readManifest(dirname(real)).catch(() => undefined);
    runs.push({
      folder,
      model: await loadModel(folder),
      metrics: await readMetrics(folder),
      past: readPast(folder),
      variant: manifest?.runs[basename(real)]?.variant,
      evalResult: await readEvalResult(folder),
    });
  }
  return runs;
}
