// Models and their encoders from the disk, ready to run on this thread and on those that it starts.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';
import * as z from 'zod';
import {
  type CustomEncoder,
  ENCODER_NAMES,
  type EncoderName,
  isEncoderName,
  useEncoder,
} from '../../env/encoders/index.js';
import { codeOf, InputError, quote } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { unreadable } from '../../io/documents.js';
import { packageFile } from '../../io/package-files.js';
import { importDefault, isModuleFile } from '../../io/user-module.js';
import { needsTensorflow, topologyOf } from '../dense-stack.js';
import { prepareGraph } from '../layers-network.js';
import type { Tensorflow } from '../tfjs/types.js';
import { type Architecture, type Model, MODEL_FILE } from '../model.js';
import { readModel } from '../read-model.js';
import { BUILT_IN_PREFIX, isShipped, withoutPrefix } from '../sources.js';
import { findPastModel } from './past.js';

export function holdsModel(folder: string): boolean {
  return folder !== '' && existsSync(join(folder, MODEL_FILE));
}

/** The error for a name that could mean each of these `folders`, and perhaps something built in. */
export function ambiguous(name: string, folders: readonly string[], isBuiltIn: boolean): InputError {
  const ways = folders.map((folder) => `${quote(folder)} for the model in that folder`);
  if (isBuiltIn) ways.push(`${quote(BUILT_IN_PREFIX + name)} for the built-in one`);
  return new InputError(`${quote(name)} has more than one meaning here: write ${ways.join(', or ')}`);
}

/** The folder of the model called `name`: a shipped one's, one from a run's past, or else `name` itself. */
export function modelFolder(name: string): string {
  if (!isShipped(withoutPrefix(name))) return findPastModel(name) ?? name;
  if (holdsModel(name)) throw ambiguous(name, [`./${name}`], true);
  return packageFile('models', 'shipped', withoutPrefix(name));
}

/** @internal tfjs is slow to load, so it waits until a model needs it. Its types must stay out of the package's. */
export async function startTensorflow(): Promise<Tensorflow> {
  return (await import('../tfjs/backend.js')).useAnyBackend();
}

/** Lets this thread run a model of either kind, until the function that it gives is called. Errors start with `label`. */
export async function prepareModel(
  model: Architecture & { weights: Float32Array },
  label = 'the model',
): Promise<() => void> {
  if (!needsTensorflow(model)) return () => {};
  return prepareGraph(
    await startTensorflow(),
    { topology: topologyOf(model), weights: model.weights },
    label,
  );
}

/** Reads and checks the model in `folder`, and lets this thread run it. */
export async function openModel(folder: string): Promise<Model> {
  const model = await readModel({
    place: folder,
    json: () =>
      readFile(join(folder, MODEL_FILE)).catch((error: unknown) => {
        throw unreadable(join(folder, MODEL_FILE), error);
      }),
    weights: (file) =>
      readFile(join(folder, file)).catch((error: unknown) => {
        if (codeOf(error) === 'ENOENT') return undefined;
        throw unreadable(join(folder, file), error);
      }),
  });
  await prepareModel(model, `the model in ${folder}`);
  return model;
}

/** Node hands what is stored under this key to every thread that starts later. */
const KEY = 'nothanks-rl encoders';

function loadedFiles(): string[] {
  return (getEnvironmentData(KEY) as string[] | undefined) ?? [];
}

/** Runs the module at `path`, whose default export is an encoder. From then on, its models can be played. */
export async function loadEncoder(path: string): Promise<CustomEncoder> {
  return importDefault('encoder', validate(z.string(), path, "the encoder's path"), (encoder) => {
    if (!encoder) throw new Error('it has no default export');
    useEncoder(encoder as CustomEncoder);
    setEnvironmentData(KEY, [...new Set([...loadedFiles(), resolve(path)])]);
    return encoder as CustomEncoder;
  });
}

/** A worker thread calls this first. A file that has since gone concerns only its own models, which then ask for it. */
export async function loadParentEncoders(): Promise<void> {
  await Promise.allSettled(loadedFiles().map(loadEncoder));
}

/** An encoder as a config or a flag gives it. */
export const encoderSettingSchema = z
  .string()
  .refine(
    (name) => isEncoderName(name) || isModuleFile(name),
    `expected ${ENCODER_NAMES.map(quote).join(', ')} or a .js file`,
  );

/** What a setting that passed `encoderSettingSchema` stands for. */
export async function resolveEncoder(setting: string): Promise<EncoderName | CustomEncoder> {
  return isEncoderName(setting) ? setting : loadEncoder(setting);
}
