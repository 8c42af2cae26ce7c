import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { isBuiltIn } from '../agents/spec.js';
import { InputError, quote } from '../input/errors.js';
import { validateExact } from '../input/validate.js';
import { replaceJson } from '../io/atomic-file.js';
import { readJson } from '../io/documents.js';
import { openModel } from '../models/files/load.js';
import type { TrainConfig } from '../training/config.js';
import { initialState } from '../training/initial-state.js';
import { readCheckpoint, writeCheckpoint } from '../training/run/checkpoint.js';
import { claimEmpty, holdsRun } from '../training/run/folder.js';
import { FolderLock } from '../training/run/lock.js';
import { differences, type Settings, settingsOfModel } from '../training/settings.js';
import { readEvalResult } from './evaluation.js';
import type { EarlierVariant, PlannedRun } from './plan.js';

const MANIFEST_FILE = 'sweep.json';

const manifestSchema = z.object({
  formatVersion: z.literal(1, 'expected 1: upgrade nothanks-rl'),
  /** Tells this sweep's jobs from others' in a queue. */
  id: z.string(),
  /** By the name of the run's folder. */
  runs: z.record(
    z.string(),
    z.object({
      variant: z.string(),
      written: z.string().optional(),
      checksums: z.record(z.string(), z.string()),
    }),
  ),
});

/** Marks a folder as a sweep's, and holds what its runs cannot tell of themselves. */
type Manifest = z.output<typeof manifestSchema>;

export async function readManifest(folder: string): Promise<Manifest | undefined> {
  const path = join(folder, MANIFEST_FILE);
  return existsSync(path)
    ? validateExact(manifestSchema, await readJson(path), `${path}: manifest`)
    : undefined;
}

/** A finished run needs no checkpoint. One that is damaged fails by itself, later, and does not stop the sweep. */
function storedConfig(folder: string): Promise<Settings | undefined> {
  return readCheckpoint(folder)
    .then(
      ({ state }) => state.config,
      async () => settingsOfModel(await openModel(folder)),
    )
    .catch(() => undefined);
}

/** The variants that earlier starts left in a sweep's folder, by name. */
export async function readEarlierVariants(folder: string): Promise<Map<string, EarlierVariant>> {
  const variants = new Map<string, EarlierVariant>();
  for (const [name, { variant, written }] of Object.entries((await readManifest(folder))?.runs ?? {})) {
    if (!variants.get(variant)?.config)
      variants.set(variant, { written, config: await storedConfig(join(folder, name)) });
  }
  return variants;
}

/** The first setting in which a run differs from the one that was planned, in words. */
export function firstDifference(
  found: Record<string, unknown>,
  planned: TrainConfig,
  isSameStart = false,
): string | undefined {
  // A model that a run starts from decides these, and an upgrade may have replaced it.
  const inherited = [
    ...(planned.start || planned.network ? ['hidden'] : []),
    ...(planned.start && !isSameStart ? ['encoder'] : []),
  ];
  return [...differences(found, planned)].find(([key]) => !inherited.includes(key))?.[1];
}

/** Results of other settings must never pass for those of the file. `isGrowing` says that new runs will join it. */
async function checkUnchanged(
  folder: string,
  run: PlannedRun,
  manifest: Manifest,
  isGrowing: boolean,
): Promise<void> {
  const config = await storedConfig(folder);
  if (!config) return;
  const before = manifest.runs[run.name]?.checksums ?? run.checksums;
  const replaced = Object.keys(before).filter(
    (name) => name in run.checksums && before[name] !== run.checksums[name],
  );
  // An upgrade may replace a shipped model. The runs that have the old one in their checkpoints still agree.
  const changed = replaced.find((name) => isGrowing || !isBuiltIn(name));
  const difference =
    firstDifference(config, run.config, replaced.length === 0) ??
    (changed && `another version of ${quote(changed)}`);
  if (difference) {
    throw new InputError(
      `${folder} holds a run with ${difference}: rename its variant, or give the sweep another folder with --out`,
    );
  }
}

/** Calls `work` with the sweep's id, while no other sweep can use its folder. */
export async function withSweepFolder<Result>(
  folder: string,
  runs: readonly PlannedRun[],
  work: (id: string) => Promise<Result>,
): Promise<Result> {
  const path = join(folder, MANIFEST_FILE);
  const lock = existsSync(path) ? new FolderLock(folder) : await claimEmpty(folder);
  try {
    const manifest: Manifest = (await readManifest(folder)) ?? {
      formatVersion: 1,
      id: randomUUID(),
      runs: {},
    };
    const added = runs.filter(({ name }) => !existsSync(join(folder, name)));
    for (const run of runs) {
      const isGrowing = added.some(({ variant }) => variant === run.variant);
      await checkUnchanged(join(folder, run.name), run, manifest, isGrowing);
    }
    for (const run of runs) {
      const known = added.includes(run) ? undefined : manifest.runs[run.name];
      manifest.runs[run.name] = {
        variant: run.variant,
        written: run.written,
        checksums: { ...run.checksums, ...known?.checksums },
      };
    }
    await replaceJson(path, manifest);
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
  if (holdsRun(folder) || (await readEvalResult(folder))) return;
  const state = await initialState(config);
  const lock = await claimEmpty(folder);
  try {
    await writeCheckpoint(folder, { state, logs: { seconds: 0, eventsBytes: 0 } });
  } finally {
    lock.release();
  }
}
