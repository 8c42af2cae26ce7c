// What an agent's name means on this machine, where it may also be a folder's.
import { existsSync, statSync } from 'node:fs';
import { isModuleFile } from '../../io/user-module.js';
import { ambiguous, holdsModel, modelFolder } from '../../models/files/load.js';
import { BUILT_IN_PREFIX, withoutPrefix } from '../../models/sources.js';
import {
  type AgentSpec,
  baseOf,
  BENCHMARK,
  BENCHMARK_FIELD,
  botPolicy,
  builtInSpec,
  type BuiltInSpec,
  isBuiltIn,
  type NameParts,
  programSpec,
  splitSearch,
  unknownAgent,
} from '../spec.js';

/** A model that is still to be read. Its `base` is a name for the model alone. */
export interface ModelInFolder extends NameParts {
  readonly kind: 'folder';
  readonly name: string;
  readonly folder: string;
}

export function isUrl(name: string): boolean {
  return /^https?:\/\//i.test(name);
}

/** The program, the server or the file that a name stands for, if it is none of this package's and no model's. */
export function outsideSpec(name: string): Exclude<AgentSpec, BuiltInSpec> | undefined {
  if (isUrl(name)) return { kind: 'url', name, url: name };
  const program = programSpec(name);
  if (program || !isModuleFile(name)) return program;
  // A model's folder may also end in `.js`.
  return existsSync(name) && statSync(name).isDirectory() ? undefined : { kind: 'module', name, path: name };
}

/** A path to `folder` that, as an agent's name, means its model: not `hard`, `ppo+search` or a URL. */
export function asAgentName(folder: string): string {
  if (baseOf(folder) !== folder) return `${folder}/`;
  return isBuiltIn(folder) || isUrl(folder) || programSpec(folder) ? `./${folder}` : folder;
}

/** A name that means this built-in agent, whatever the working directory holds. Every default goes through here. */
export function asBuiltInName(name: string): string {
  return holdsModel(name) || holdsModel(baseOf(name)) ? BUILT_IN_PREFIX + name : name;
}

/** Refuses a name with more than one meaning: a built-in agent, a folder with a suffix, or a folder that ends in one. */
function checkMeanings(name: string): void {
  const base = baseOf(name);
  const suffix = name.slice(base.length);
  const isWhole = suffix !== '' && holdsModel(name);
  const isOurs = name === BENCHMARK || isBuiltIn(base);
  const folders = [
    ...(holdsModel(base) ? [isWhole ? `${base}/${suffix}` : `./${name}`] : []),
    ...(isWhole ? [asAgentName(name)] : []),
  ];
  if (folders.length + +isOurs > 1) throw ambiguous(name, folders, isOurs);
}

/** What any agent's name stands for. It reads no model. */
export function readName(typed: string): AgentSpec | ModelInFolder {
  const outside = outsideSpec(typed);
  if (outside) return outside;
  checkMeanings(typed);
  const name = withoutPrefix(typed);
  if (name !== typed && !isBuiltIn(typed)) throw unknownAgent(name);
  const parts = holdsModel(typed) ? { base: typed, anyRules: false } : splitSearch(typed);
  if (parts.base === '' || botPolicy(withoutPrefix(parts.base))) return builtInSpec(name);
  return { kind: 'folder', name, folder: modelFolder(parts.base), ...parts };
}

/** A list of opponents, with the benchmark's name replaced by those of its members. One that is named twice counts once. */
export function expandBenchmark<Other>(against: readonly (string | Other)[]): (string | Other)[] {
  const named = against.flatMap((one): readonly (string | Other)[] => {
    if (typeof one !== 'string' || withoutPrefix(one) !== BENCHMARK) return [one];
    checkMeanings(one);
    return BENCHMARK_FIELD.map(asBuiltInName);
  });
  return [...new Set(named)];
}
