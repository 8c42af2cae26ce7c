import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { InputError, messageOf } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { replaceFile } from '../../io/atomic-file.js';

export const MANIFEST_FILE = 'sweep.json';

const manifestSchema = z.object({
  formatVersion: z.literal(1),
  /** Tells this sweep's jobs from others' in a queue. */
  id: z.string(),
  /** By the name of the run's folder. */
  runs: z.record(z.string(), z.object({ variant: z.string(), checksums: z.record(z.string(), z.string()) })),
});

/** Marks a folder as a sweep's, and holds what its runs cannot tell of themselves. */
export type Manifest = z.output<typeof manifestSchema>;

export async function readManifest(folder: string): Promise<Manifest | undefined> {
  const path = join(folder, MANIFEST_FILE);
  if (!existsSync(path)) return undefined;
  try {
    return validate(manifestSchema, JSON.parse(await readFile(path, 'utf8')), 'manifest');
  } catch (error) {
    throw new InputError(`${path} is not the manifest of a sweep, or is damaged: ${messageOf(error)}`);
  }
}

export async function writeManifest(folder: string, manifest: Manifest): Promise<void> {
  await replaceFile(join(folder, MANIFEST_FILE), `${JSON.stringify(manifest, null, 2)}\n`);
}
