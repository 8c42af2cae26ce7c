import { resolve } from 'node:path';
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';
import { z } from 'zod';
import {
  type CustomEncoder,
  ENCODER_NAMES,
  type EncoderName,
  isEncoderName,
  useEncoder,
} from '../../env/encoders/index.js';
import { quote } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { importDefault, isModuleFile } from '../../io/user-module.js';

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

/** A worker thread calls this before it builds a model. */
export async function loadParentEncoders(): Promise<void> {
  for (const file of loadedFiles()) await loadEncoder(file);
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
