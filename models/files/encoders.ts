import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';
import { z } from 'zod';
import {
  type CustomEncoder,
  ENCODER_NAMES,
  type EncoderName,
  isEncoderName,
  useEncoder,
} from '../../env/encoders/index.js';
import { InputError, messageOf, quote } from '../../input/errors.js';
import { validate } from '../../input/validate.js';

/** Node hands what is stored under this key to every thread that starts later. */
const KEY = 'nothanks-rl encoders';

function loadedFiles(): string[] {
  return (getEnvironmentData(KEY) as string[] | undefined) ?? [];
}

/** Runs the module at `path`, whose default export is an encoder. From then on, its models can be played. */
export async function loadEncoder(path: string): Promise<CustomEncoder> {
  const file = resolve(validate(z.string(), path, "the encoder's path"));
  try {
    if (!existsSync(file)) throw new Error('there is no such file');
    const { default: encoder } = (await import(pathToFileURL(file).href)) as { default?: CustomEncoder };
    if (!encoder) throw new Error('it has no default export');
    useEncoder(encoder);
    setEnvironmentData(KEY, [...new Set([...loadedFiles(), file])]);
    return encoder;
  } catch (cause) {
    throw new InputError(`cannot load the encoder ${path}: ${messageOf(cause)}`, { cause });
  }
}

/** A worker thread calls this before it builds a model. */
export async function loadParentEncoders(): Promise<void> {
  for (const file of loadedFiles()) await loadEncoder(file);
}

export function isEncoderFile(name: string): boolean {
  return /\.[cm]?js$/i.test(name);
}

/** An encoder as a config or a flag gives it. */
export const encoderSettingSchema = z
  .string()
  .refine(
    (name) => isEncoderName(name) || isEncoderFile(name),
    `expected ${ENCODER_NAMES.map(quote).join(', ')} or a .js file`,
  );

/** What a setting that passed `encoderSettingSchema` stands for. */
export async function resolveEncoder(setting: string): Promise<EncoderName | CustomEncoder> {
  return isEncoderName(setting) ? setting : loadEncoder(setting);
}
