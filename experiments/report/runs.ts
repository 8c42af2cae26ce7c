import { existsSync } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '../../input/errors.js';
import { openModel } from '../../models/files/load.js';
import { type PastModel, readPast } from '../../models/files/past.js';
import { type Model, MODEL_FILE } from '../../models/model.js';
import { type Metrics, readMetrics } from '../../training/run/metrics.js';
import { flatten, settingsOfModel, showSetting } from '../../training/settings.js';
import { type EvalResult, readEvalResult } from '../evaluation.js';
import { readManifest } from '../folder.js';
import { groupBy } from '../ranking.js';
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
      model: await openModel(folder),
      metrics: await readMetrics(folder),
      past: readPast(folder),
      variant: manifest?.runs[basename(real)]?.variant,
      evalResult: await readEvalResult(folder),
    });
  }
  return runs;
}

/** Runs that differ only in their seeds. */
export interface Group {
  readonly name: string;
  readonly runs: readonly Run[];
  /** As text, by dotted key. */
  readonly settings: ReadonlyMap<string, string>;
}

function settingsOf({ model }: Run): Map<string, string> {
  const settings = flatten(settingsOfModel(model), 'config');
  settings.delete('seed');
  return new Map([...settings].map(([key, value]) => [key, showSetting(value)]));
}

/** The keys of the settings that are not the same in all groups. */
export function differingKeys(groups: readonly Pick<Group, 'settings'>[]): string[] {
  const keys = new Set(groups.flatMap(({ settings }) => [...settings.keys()]));
  return [...keys].filter((key) => new Set(groups.map(({ settings }) => settings.get(key))).size > 1);
}

/** Numbers the keys that it is given: 1 the first time it sees one, 2 the second, and so on. */
function counter(): (key: string) => number {
  const counts = new Map<string, number>();
  return (key) => counts.set(key, (counts.get(key) ?? 0) + 1).get(key) ?? 1;
}

/** Groups runs by their settings, and gives each group a name of its own. */
export function groupRuns(runs: readonly Run[]): Group[] {
  // A second run with the same seed is no independent evidence, so it starts another group.
  const copy = counter();
  const keyed = runs.map((run) => {
    const key = JSON.stringify([run.variant, ...settingsOf(run)]);
    return { run, key: `${key} ${copy(`${key} ${run.model.metadata.seed}`)}` };
  });
  const groups = groupBy(keyed, ({ key }) => key).map((group) => ({
    runs: group.map(({ run }) => run),
    settings: settingsOf(group[0].run),
  }));
  const keys = differingKeys(groups);
  const use = counter();
  return groups.map((group) => {
    const [{ variant, folder }, ...others] = group.runs;
    const bySettings =
      keys.length <= 2 && keys.map((key) => `${key}=${group.settings.get(key) ?? 'none'}`).join(', ');
    const own = basename(resolve(folder));
    const wanted = variant ?? (others.length === 0 ? own : bySettings || `${own} and ${others.length} more`);
    let name = wanted;
    for (let number = 2; use(name) > 1; number++) name = `${wanted} (${number})`;
    return { ...group, name };
  });
}
