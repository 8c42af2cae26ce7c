import { InputError, quote } from '../../input/errors.js';
import { GROUPS, mergeSettings } from '../settings.js';

type Settings = Record<string, unknown>;

/** A named set of changes to the settings. */
export interface Variant {
  readonly name: string;
  /** By dotted key, as in `ppo.entropy`. */
  readonly changes: ReadonlyMap<string, unknown>;
}

/** Refused before the grid is multiplied out. */
export const MAX_RUNS = 1000;

/** Settings by dotted key, whether they were written nested or dotted. */
export function flatten(settings: Settings, label: string): Map<string, unknown> {
  const flat = new Map<string, unknown>();
  for (const [key, value] of Object.entries(settings)) {
    const isGroup = GROUPS.includes(key) && typeof value === 'object' && value && !Array.isArray(value);
    const entries = isGroup
      ? Object.entries<unknown>({ ...value }).map(([inner, item]) => [`${key}.${inner}`, item] as const)
      : [[key, value] as const];
    for (const [path, item] of entries) {
      if (flat.has(path)) throw new InputError(`${label} sets ${quote(path)} twice`);
      if (item !== undefined) flat.set(path, item);
    }
  }
  return flat;
}

/** Lays settings by dotted key over `base`. */
export function applyChanges(base: object, changes: ReadonlyMap<string, unknown>): Settings {
  let settings: Settings = { ...base };
  for (const [path, value] of changes) {
    const group = GROUPS.find((name) => path.startsWith(`${name}.`));
    const change = group ? { [group]: { [path.slice(group.length + 1)]: value } } : { [path]: value };
    settings = mergeSettings(settings, change);
  }
  return settings;
}

/** A setting's value as it appears in a name or a table. */
export function showSetting(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? 'none');
}

function changesOf(settings: Settings, label: string): Map<string, unknown> {
  const changes = flatten(settings, label);
  if (changes.has('seed')) throw new InputError(`${label} sets seed: list the seeds under "seeds" instead`);
  return changes;
}

function axesOf(grid: Settings, label: string): [string, unknown[]][] {
  return [...changesOf(grid, label)].map(([path, values]) => {
    if (Array.isArray(values) && values.length > 0) return [path, values];
    throw new InputError(`${label}.${path} is ${quote(values)}, expected a list of values to try`);
  });
}

interface Choices {
  readonly settings: Settings;
  readonly variants: Record<string, Settings | null>;
  readonly grid: Settings;
  readonly seeds: readonly number[];
}

/** Every named variant at every point of the grid, each laid over the shared settings. */
export function expandVariants({ settings, variants, grid, seeds }: Choices, label: string): Variant[] {
  const shared = changesOf(settings, `${label}.settings`);
  const axes = axesOf(grid, `${label}.grid`);
  let expanded = Object.entries(variants).map(([name, own]): Variant => {
    const field = `${label}.variants[${quote(name)}]`;
    if (name.trim() === '') throw new InputError(`${field} needs a name`);
    const changes = changesOf(own ?? {}, field);
    const clash = axes.find(([path]) => changes.has(path));
    if (clash) throw new InputError(`${field} sets ${clash[0]}, which the grid also sets`);
    return { name, changes: new Map([...shared, ...changes]) };
  });
  if (expanded.length === 0) expanded = [{ name: axes.length > 0 ? '' : 'default', changes: shared }];

  const runs = axes.reduce((count, [, values]) => count * values.length, expanded.length * seeds.length);
  if (runs > MAX_RUNS) throw new InputError(`${label} has ${runs} runs, expected at most ${MAX_RUNS}`);
  for (const [path, values] of axes) {
    const shown = values.map(showSetting);
    const repeated = shown.find((value, index) => shown.indexOf(value) < index);
    if (repeated !== undefined) throw new InputError(`${label}.grid.${path} holds ${repeated} twice`);
    expanded = expanded.flatMap(({ name, changes }) =>
      values.map((value, index) => ({
        name: `${name}${name && ', '}${path}=${shown[index]}`,
        changes: new Map([...changes, [path, value]]),
      })),
    );
  }
  return expanded;
}
