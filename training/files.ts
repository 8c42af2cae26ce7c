// The user's files that a run depends on: which they are, and where they are once the run or its project has moved.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { isAbsolute, relative, resolve } from 'node:path';
import { splitCommand } from '../agents/external/outside.js';
import type { AgentSpec, ModuleSpec, ProgramSpec } from '../agents/spec.js';
import { InputError } from '../input/errors.js';
import { cannotLoad, isModuleFile, moduleDigest } from '../io/user-module.js';
import type { RunFile, TrainerState } from './state.js';

/** A module or a program, and what the run uses it as. */
type Part = (ModuleSpec | ProgramSpec) & { readonly role: string };

function moduleParts(settings: Record<string, string | undefined>): Part[] {
  return Object.entries(settings).flatMap(([role, name]) =>
    name !== undefined && isModuleFile(name) ? { role, kind: 'module', name, path: name } : [],
  );
}

function agentParts(role: string, agents: readonly (AgentSpec | undefined)[]): Part[] {
  return agents.flatMap((spec) =>
    spec?.kind === 'module' || spec?.kind === 'program' ? { ...spec, role } : [],
  );
}

/** All the user's code that a run calls as it trains. A setting that names such a file need only be added here. */
export function partsOf({
  config: { encoder, reward, loss },
  members,
  teacher,
  judges,
}: TrainerState): Part[] {
  return [
    ...moduleParts({ encoder, reward, loss }),
    ...agentParts('teacher', [teacher]),
    ...agentParts('bot', [...members, ...judges]),
  ];
}

/** Where the module that a setting names is now. Any other setting stays as it is. */
export function pathOf({ files }: TrainerState, name: string): string {
  return files.find((file) => isModuleFile(name) && file.name === name)?.path ?? name;
}

/** A module's file, or the folder that a program runs in. */
function placeOf(part: Part): string {
  return resolve(part.kind === 'module' ? part.path : (part.folder ?? '.'));
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

/** Of a program, the files that its command names, less an interpreter that is installed on the machine. */
function digestsAt(part: Part, place: string): RunFile['digests'] {
  if (part.kind === 'module') return isFile(place) ? { [part.name]: moduleDigest(place) } : {};
  const [first, ...rest] = splitCommand(part.command);
  const isNamedFile = (word: string): boolean => isFile(resolve(place, word));
  const words = isAbsolute(first) && rest.some(isNamedFile) ? rest : [first, ...rest];
  const digestOf = (path: string): string =>
    isModuleFile(path) ? moduleDigest(path) : createHash('sha256').update(readFileSync(path)).digest('hex');
  return Object.fromEntries(words.filter(isNamedFile).map((word) => [word, digestOf(resolve(place, word))]));
}

function withFiles(state: TrainerState, files: readonly RunFile[]): TrainerState {
  const placed = (spec: AgentSpec): AgentSpec => {
    const path = files.find(({ name }) => name === spec.name)?.path ?? spec.name;
    if (spec.kind === 'module') return { ...spec, path };
    return spec.kind === 'program' ? { ...spec, folder: path } : spec;
  };
  return {
    ...state,
    files,
    members: state.members.map(placed),
    judges: state.judges.map(placed),
    teacher: state.teacher && placed(state.teacher),
    response: state.response && { ...state.response, files },
  };
}

/** A new run's state with its list of files. The network's is among them, though the run holds the layers from here on. */
export function listFiles(state: TrainerState): TrainerState {
  const files = [...partsOf(state), ...moduleParts({ network: state.config.network })].map((part) => {
    const path = placeOf(part);
    if (!existsSync(path)) throw cannotLoad(part.role, part.name, 'there is no such file');
    return { name: part.name, path, digests: digestsAt(part, path) };
  });
  return withFiles(state, files);
}

/** Drops the files that a program has written to since they were listed, such as a log. The run does not depend on those. */
export function withoutOutputs(state: TrainerState): TrainerState {
  const programs = partsOf(state).filter(({ kind }) => kind === 'program');
  const files = state.files.map((file) => {
    const program = programs.find(({ name }) => name === file.name);
    const now = program ? digestsAt(program, file.path) : file.digests;
    const kept = Object.entries(file.digests).filter(([name, digest]) => now[name] === digest);
    return { ...file, digests: Object.fromEntries(kept) };
  });
  return { ...state, files };
}

/** The run's folder at its last save and now. It is a copy if the first still holds a run. */
interface Move {
  readonly from: string;
  readonly to: string;
  readonly isCopy: boolean;
}

/** The places to look for a file: beside the run as before, where it was, and from the working directory. */
function placesOf(part: Part, { path, digests }: RunFile, move?: Move): string[] {
  const typed = resolve(part.kind === 'module' ? part.name : '.');
  if (!move) return [path, typed];
  const beside = resolve(move.to, relative(move.from, path));
  const names = Object.keys(digests);
  // No digest can tell which folder is the right one for such a program.
  if (part.kind === 'program' && names.every((word) => isAbsolute(word))) return [path, beside, typed];
  // A copied project has files of its own, and the original's must not hide an edit to those.
  const isOwn = move.isCopy && names.every((name) => name in digestsAt(part, beside));
  return isOwn ? [beside] : [beside, path, typed];
}

function findFile(part: Part, listed: RunFile | undefined, move?: Move): RunFile {
  // Earlier releases listed only the reward. Their other files are taken as they are found, and of a program just
  // the first, since a later one may be its log.
  const file = listed ?? { name: part.name, path: placeOf(part), digests: {} };
  const places = placesOf(part, file, move);
  for (const path of places.filter((place) => existsSync(place))) {
    const found = digestsAt(part, path);
    if (Object.entries(file.digests).every(([name, digest]) => found[name] === digest))
      return {
        ...file,
        path,
        digests: listed?.digests ?? Object.fromEntries(Object.entries(found).slice(0, 1)),
      };
  }
  const path = places.find((place) => existsSync(place)) ?? file.path;
  const what = part.kind === 'module' ? path : `its files in ${path}`;
  throw new InputError(
    `the ${part.role} ${part.name} is missing, or is not the file that the run began with: restore ${what}, or give the run as start in a new one`,
  );
}

/** A stored run's state, with each file where it is now. One that has changed is refused. */
export function findFiles(state: TrainerState, move?: Move): TrainerState {
  const files = new Map(state.files.map((file) => [file.name, file]));
  const found = partsOf(state).map((part) => findFile(part, files.get(part.name), move));
  for (const file of found) files.set(file.name, file);
  return withFiles(state, [...files.values()]);
}
