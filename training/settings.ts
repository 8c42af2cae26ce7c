import { InputError, quote } from '../input/errors.js';
import { validate } from '../input/validate.js';
import { readDocument } from '../io/documents.js';
import { configSchema, resolveConfig, type TrainConfig } from './config.js';
import { presetSettings } from './presets.js';

function isGroup(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The settings that hold further settings. */
export const GROUPS = ['league', 'ppo', 'evaluation'];

/** Lays `changes` over `base`. The groups merge key by key; any other value, a list or rules too, is replaced whole. */
export function mergeSettings(base: object, changes: object): Record<string, unknown> {
  const merged = new Map<string, unknown>(Object.entries(base));
  for (const [key, value] of Object.entries<unknown>({ ...changes })) {
    const old = merged.get(key);
    if (value !== undefined)
      merged.set(key, GROUPS.includes(key) && isGroup(old) && isGroup(value) ? { ...old, ...value } : value);
  }
  return Object.fromEntries(merged);
}

/** Where settings come from, beside those given directly, which override both. */
export interface SettingSources {
  /** `default`, `quick`, `strong`, `all-tables` or `self-play`. */
  preset?: string;
  /** The path of a JSON or YAML file of settings. It overrides the preset. */
  config?: string;
}

/** Lays the file over the preset and `settings` over both, and checks the result. */
export async function gatherConfig(
  { preset, config }: SettingSources,
  settings: object,
): Promise<TrainConfig> {
  let base: object = presetSettings(preset);
  if (config !== undefined) {
    const file = await readDocument(config);
    if (typeof file !== 'object' || file === null || Array.isArray(file)) {
      throw new InputError(`${config} holds ${quote(file)}, expected settings such as "steps: 12M"`);
    }
    base = validate(configSchema, mergeSettings(base, file), `${config}: config`);
  }
  return resolveConfig(mergeSettings(base, settings));
}
