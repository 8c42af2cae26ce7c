import * as z from 'zod';
import { loadRules } from '../env/rules-file.js';
import { InputError, isInputError, quote } from '../input/errors.js';
import { isRecord } from '../input/normalize.js';
import { validate } from '../input/validate.js';
import { readDocument } from '../io/documents.js';
import type { Model } from '../models/model.js';
import { configSchema, resolveConfig, type TrainConfig, type TrainSettings } from './config.js';
import { migrateSettings } from './migrate.js';
import { presetSettings, startingSettings } from './presets.js';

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
  const entries = [...flat];
  const groups = GROUPS.flatMap((group) => {
    const inner = entries
      .filter(([path]) => path.startsWith(`${group}.`))
      .map(([path, value]) => [path.slice(group.length + 1), value] as const);
    return inner.length > 0 ? [[group, Object.fromEntries(inner)] as const] : [];
  });
  const others = entries.filter(([path]) => !GROUPS.some((group) => path.startsWith(`${group}.`)));
  return Object.fromEntries([...groups, ...others]);
}

/** Lays `changes` over `base`, as `overlay` does. */
export function mergeSettings(base: object, changes: object): Settings {
  return nest(overlay(flatten(base, 'config'), flatten(changes, 'config')));
}

function migrated(flat: FlatSettings, label: string): FlatSettings {
  return flatten(migrateSettings(nest(flat)) as Settings, label);
}

/** The settings that a model records. Those of an earlier release come with the later keys, so that all can be compared. */
export function settingsOfModel({ metadata: { config } }: Model): Settings {
  try {
    return migrateSettings(config) === config ? config : resolveConfig(config);
  } catch {
    return config;
  }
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

/** Settings with the rules files that they name read in. */
async function withRulesFiles(flat: FlatSettings, label: string): Promise<Map<string, unknown>> {
  const settings = new Map(flat);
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

function isValid(settings: Settings): boolean {
  try {
    resolveConfig(settings);
    return true;
  } catch (error) {
    if (isInputError(error)) return false;
    throw error;
  }
}

/** Settings as they are checked: over the `preset` that they name, which lies over what a `start` model brings. */
export async function expandSettings(flat: FlatSettings, label: string): Promise<Settings> {
  const own = await withRulesFiles(migrated(flat, label), label);
  const preset = validate(z.string().optional(), own.get('preset'), `${label}.preset`);
  own.delete('preset');
  const start = own.get('start');
  // A model that cannot be read brings nothing here, and is refused when the run loads it.
  const inherited: TrainSettings =
    typeof start === 'string' ? await startingSettings(start).catch(() => ({})) : {};
  const chosen = overlay(flatten(presetSettings(preset), label), own);
  // No setting can change the shape of a model that exists, and a shipped one may have changed since they were written.
  const shape = flatten({ hidden: inherited.hidden, encoder: inherited.encoder }, label);
  const over = (defaults: object): Settings => nest(overlay(flatten(defaults, label), chosen, shape));
  // The model sits in no league of the user's own, nor in a run that has none of its tables.
  const hasLeague = [...chosen].some(([path, value]) => path.startsWith('league.') && value !== null);
  const withParent = over(inherited);
  return !hasLeague && isValid(withParent) ? withParent : over({ ...inherited, league: {} });
}

/** Where settings come from, beside those given directly, which override both. */
export interface SettingSources {
  /** `default`, `quick`, `strong`, `all-tables` or `self-play`. It replaces the one that the file names. */
  preset?: string;
  /** The path of a JSON or YAML file of settings. It overrides the preset. */
  config?: string;
}

async function readSettingsFile(path: string): Promise<Map<string, unknown>> {
  const file = (await readDocument(path)) ?? {};
  if (!isRecord(file))
    throw new InputError(`${path} holds ${quote(file)}, expected settings such as "steps: 12M"`);
  const label = `${path}: config`;
  const settings = await withRulesFiles(migrated(flatten(file, label), label), label);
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
  const file = config === undefined ? new Map<string, unknown>() : await readSettingsFile(config);
  const given = overlay(file, flatten(settings, 'config'), flatten({ preset }, 'config'));
  return resolveConfig(await expandSettings(given, 'config'));
}
