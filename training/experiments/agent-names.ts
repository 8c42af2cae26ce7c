import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { botPolicy, isBuiltIn, splitSearch } from '../../agents/spec.js';
import { InputError, quote } from '../../input/errors.js';
import { loadModel, modelFolder } from '../../models/files/load.js';
import { MODEL_FILE } from '../../models/model.js';

/** The folder of the model behind an agent's name, if there is one. */
export function modelBehind(name: string): string | undefined {
  const { base } = splitSearch(name);
  const folder = modelFolder(base);
  return !botPolicy(base) && existsSync(join(folder, MODEL_FILE)) ? folder : undefined;
}

/** The checksums of the models among these agents, by name. */
export async function checksumsOf(names: readonly string[]): Promise<Record<string, string>> {
  const checksums = new Map<string, string>();
  for (const name of names) {
    const folder = modelBehind(name);
    if (folder) checksums.set(name, (await loadModel(folder)).metadata.checksum);
  }
  return Object.fromEntries(checksums);
}

/** Refuses every name that would make the machine loading it read a path, run a file or call a server. */
export function checkBuiltIn(name: string): void {
  if (isBuiltIn(name)) return;
  throw new InputError(
    `the agent ${quote(name)} cannot go through a queue: a job holds built-in agents and whole models, never a module, a URL or a path`,
  );
}
