// From what the user wrote to a config: each source is read and migrated by itself, and then all are resolved at once.
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { loadRules } from '../env/rules-file.js';
import { InputError, isInputError, quote } from '../input/errors.js';
import { isRecord } from '../input/normalize.js';
import { validate } from '../input/validate.js';
import { readDocument } from '../io/documents.js';
import { modelFolder, openModel, resolveEncoder } from '../models/files/load.js';
import type { Model } from '../models/model.js';
import { checkConfig, configSchema, resolveConfig, type TrainConfig } from './config.js';
import { isStored, migrateSettings } from './migrate.js';
import { presetSettings } from './presets.js';
import { startingMembers, startingSettings, startingShape, widened } from './start-model.js';

/** Settings as a user wrote them, not yet checked. */
export type Settings = Record<string, unknown>;

/** The same by dotted key, as in `ppo.entropy`. */
export type FlatSettings = ReadonlyMap<string, unknown>;

/** The settings that hold further settings, such as `ppo`. */
const GROUPS = Object.entries<z.ZodType>(configSchema.shape)
  .filter(([, field]) => 'unwrap' in field && (field as z.ZodOptional).unwrap() instanceof z.ZodObject)
  .map(([key]) => key);

/** Settings by dotted key, whether they were written nested or dotted. */
export function flatten(settings: object, label: string): Map<string, unknown> {
  const flat = new Map<string, unknown>();
  for (const [key, value] of Object.entries<unknown>({ ...settings })) {
    const entries =
      GROUPS.includes(key) && (isRecord(value) || value === null)
        ? Object.entries(value ?? {}).map(([inner, item]) => [`${key}.${inner}`, item] as const)
        : [[key, value] as const];
    for (const [path, item] of entries) {
      if (flat.has(path)) throw new InputError(`${label} sets ${quote(path)} twice`);
      if (item !== undefined) flat.set(path, item);
    }
  }
  return flat;
}

/**
 * Lays each set of changes over those before it. The groups merge key by key; any other value, a list or rules too,
 * is replaced whole. `null` changes nothing, but its key is kept, so that a misspelt one is still refused.
 */
export function overlay(...layers: FlatSettings[]): Map<string, unknown> {
  const merged = new Map<string, unknown>();
  for (const layer of layers) {
    for (const [path, value] of layer) merged.set(path, value ?? merged.get(path) ?? null);
  }
  return merged;
}

/** The inverse of `flatten`. */
function nest(flat: FlatSettings): Settings {
  const entries = [...flat].filter(([, value]) => value !== undefined);
  const groups = GROUPS.flatMap((group) => {
    const inner = entries
      .filter(([path]) => path.startsWith(`${group}.`))
      .map(([path, value]) => [path.slice(group.length + 1), value] as const);
    return inner.length > 0 ? [[group, Object.fromEntries(inner)] as const] : [];
  });
  const others = entries.filter(([path]) => !GROUPS.some((group) => path.startsWith(`${group}.`)));
  return Object.fromEntries([...groups, ...others]);
}

/** The config that a run of any release stored. */
export function storedConfig(stored: unknown, label: string): TrainConfig {
  return resolveConfig(isRecord(stored) ? nest(migrateSettings(flatten(stored, label))) : stored, label);
}

/** The settings that a model records. Those of an earlier release come with the later keys, so that all can be compared. */
export function settingsOfModel({ metadata: { config } }: Model): Settings {
  try {
    return isStored(flatten(config, 'config')) ? storedConfig(config, 'config') : config;
  } catch {
    return config;
  }
}

/** A setting's value as it appears in a name or a table. */
export function showSetting(value: unknown): string {
  if (typeof value === 'string') return value;
  return (
    JSON.stringify(value, (_, item: unknown) => (typeof item === 'bigint' ? Number(item) : item)) ?? 'none'
  );
}

/** The settings that `found` has otherwise than `expected`, by dotted key, each in words. */
export function differences(found: object, expected: object): Map<string, string> {
  const [is, was] = [flatten(found, 'config'), flatten(expected, 'config')];
  const keys = [...is.keys(), ...was.keys()].filter((key) => !isDeepStrictEqual(is.get(key), was.get(key)));
  return new Map(
    keys.map((key) => [key, `${key} ${showSetting(is.get(key))}, not ${showSetting(was.get(key))}`]),
  );
}

/** Rules, weighted or not, or a list of them, with each file read. Anything else is left for the schema. */
export async function readRulesFiles(rules: unknown, label: string): Promise<unknown> {
  const read = async (choice: unknown): Promise<unknown> => {
    if (isRecord(choice) && choice.rules) return { ...choice, rules: await read(choice.rules) };
    if (typeof choice !== 'string') return choice;
    return loadRules(choice).catch((error: unknown) => {
      throw isInputError(error) ? new InputError(`${label}: ${error.message}`) : error;
    });
  };
  if (!Array.isArray(rules)) return read(rules);
  const choices = [];
  for (const choice of rules) choices.push(await read(choice));
  return choices;
}

/**
 * In a file, `hidden: [1,536]` is two layers, but its writer almost surely meant one. Settings that a run stored,
 * which have a version, are what they say.
 */
export function checkWidths(flat: FlatSettings, label: string): void {
  if (flat.has('formatVersion')) return;
  const widths = [flat.get('hidden')].flat();
  const at = widths.findIndex(
    (width, index) => (width === 1 || width === 2) && /^\d{3}$/.test(quote(widths[index + 1])),
  );
  if (at < 0) return;
  const [thousands, rest] = widths.slice(at).map(quote);
  throw new InputError(
    `${label}.hidden has a layer of ${thousands} and then one of ${rest}: write ${thousands}${rest} with no comma, or "${thousands}" in quotes if you mean two layers`,
  );
}

/** One source's settings, in this version and with the rules files that they name read in. */
export async function readSettings(flat: FlatSettings, label: string): Promise<FlatSettings> {
  const settings = new Map(migrateSettings(flat));
  if (flat.has('rules')) settings.set('rules', await readRulesFiles(flat.get('rules'), `${label}.rules`));
  if (!flat.get('league.members')) return settings;
  const members: unknown[] = [];
  for (const member of [flat.get('league.members')].flat()) {
    const field = `${label}.league.members[${members.length}].rules`;
    const hasRules = isRecord(member) && member.rules;
    members.push(hasRules ? { ...member, rules: await readRulesFiles(member.rules, field) } : member);
  }
  return settings.set('league.members', members);
}

/** The settings that decide what the others' defaults are. */
const baseSchema = z.object({
  preset: z.string().optional(),
  start: configSchema.shape.start,
  encoder: configSchema.shape.encoder,
});

/** The config that `sources` make. Each lies over those before it, they over their preset, and that over a `start`. */
export async function resolveSettings(sources: readonly FlatSettings[], label: string): Promise<TrainConfig> {
  const given = overlay(...sources);
  const { preset, start, encoder: setting } = validate(baseSchema, nest(given), label);
  given.delete('preset');
  const chosen = overlay(flatten(presetSettings(preset), label), given);
  if (start === undefined) return resolveConfig(nest(chosen), label);

  // A model with a custom encoder opens only once that is loaded.
  const encoder = await resolveEncoder(setting);
  const model = await openModel(modelFolder(start));
  const config = validate(
    configSchema,
    nest(overlay(flatten(startingSettings(model), label), chosen)),
    label,
  );
  // A run lists a shape whether or not anyone chose it, and a shipped model may have changed since.
  const isAsked = (key: string): boolean => {
    const source = sources.findLast((settings) => (settings.get(key) ?? null) !== null);
    return source !== undefined && !isStored(source);
  };
  const asked = {
    ...(isAsked('hidden') && { hidden: config.hidden }),
    ...(isAsked('encoder') && { encoder }),
  };
  if (!chosen.get('league.members')) config.league.members = startingMembers(start, model, config);
  const wider = chosen.get('encoder') ? widened(model, encoder) : undefined;
  return checkConfig({ ...config, ...startingShape(start, wider ?? model, asked, label) }, label);
}

/** Where settings come from, beside those given directly, which override both. */
export interface SettingSources {
  /** `default`, `quick`, `strong`, `all-tables` or `self-play`. It replaces the one that the file names. */
  preset?: string;
  /** The path of a JSON or YAML file of settings. It overrides the preset. */
  config?: string;
}

async function readSettingsFile(path: string): Promise<FlatSettings> {
  const file = (await readDocument(path)) ?? {};
  if (!isRecord(file))
    throw new InputError(`${path} holds ${quote(file)}, expected settings such as "steps: 12M"`);
  const label = `${path}: config`;
  const settings = await readSettings(flatten(file, label), label);
  checkWidths(settings, label);
  // Checked by itself too, so that an error in it names the file.
  validate(configSchema.extend({ preset: z.string().optional() }), nest(settings), label);
  return settings;
}

/** Lays the file over the preset and `settings` over both, and checks the result. */
export async function gatherConfig(
  { preset, config }: SettingSources,
  settings: object,
): Promise<TrainConfig> {
  const file = config === undefined ? [] : [await readSettingsFile(config)];
  const given = await readSettings(
    flatten({ ...settings, ...(preset !== undefined && { preset }) }, 'config'),
    'config',
  );
  return resolveSettings([...file, given], 'config');
}
