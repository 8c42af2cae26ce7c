import { InputError, quote } from '../input/errors.js';
import { isRecord } from '../input/normalize.js';
import { fieldOf } from '../input/validate.js';
import { type FlatSettings, flatten, overlay, type Settings, showSetting } from '../training/settings.js';

/** A named set of changes to the settings. */
export interface Variant {
  readonly name: string;
  readonly changes: FlatSettings;
}

/** Refused before the grid is multiplied out. */
export const MAX_RUNS = 1000;

const MAX_SETTINGS = 200;

function changesOf(settings: unknown, label: string): Map<string, unknown> {
  if (!isRecord(settings))
    throw new InputError(`${label} is ${quote(settings)}, expected settings such as "steps: 12M"`);
  const changes = flatten(settings, label);
  if (changes.size > MAX_SETTINGS)
    throw new InputError(`${label} has ${changes.size} keys, far more than there are settings`);
  if ((changes.get('seed') ?? null) !== null)
    throw new InputError(`${label} sets seed: list the seeds under "seeds" instead`);
  return changes;
}

/** An axis with one value need not be a list, and one whose values are all commented out is none. */
function axesOf(grid: Settings, label: string): [string, unknown[]][] {
  return [...changesOf(grid, label)].flatMap(([path, values]): [string, unknown[]][] => {
    if (!Array.isArray(values)) return values === null ? [] : [[path, [values]]];
    if (values.length > 0) return [[path, values]];
    throw new InputError(`${fieldOf(label, path)} is ${quote(values)}, expected a list of values to try`);
  });
}

/** The parts of a sweep file that make its variants. */
export interface Choices {
  readonly settings: Settings;
  readonly variants: Record<string, unknown>;
  readonly grid: Settings;
  readonly seeds: readonly number[];
}

/** Every named variant at every point of the grid, each laid over the shared settings. */
export function expandVariants({ settings, variants, grid, seeds }: Choices, label: string): Variant[] {
  const shared = changesOf(settings, `${label}.settings`);
  const axes = axesOf(grid, `${label}.grid`);
  const runs = axes.reduce(
    (count, [, values]) => count * values.length,
    (Object.keys(variants).length || 1) * seeds.length,
  );
  if (runs > MAX_RUNS) throw new InputError(`${label} has ${runs} runs, expected at most ${MAX_RUNS}`);
  let expanded = Object.entries(variants).map(([name, own]): Variant => {
    const field = `${label}.variants[${quote(name)}]`;
    if (name.trim() === '') throw new InputError(`${field} needs a name`);
    const changes = changesOf(own ?? {}, field);
    const clash = axes.find(([path]) => (changes.get(path) ?? null) !== null);
    if (clash) throw new InputError(`${field} sets ${clash[0]}, which the grid also sets`);
    return { name, changes: overlay(shared, changes) };
  });
  if (expanded.length === 0) expanded = [{ name: axes.length > 0 ? '' : 'default', changes: shared }];

  for (const [path, values] of axes) {
    const shown = values.map(showSetting);
    const repeated = shown.find((value, index) => shown.indexOf(value) < index);
    if (repeated !== undefined)
      throw new InputError(`${fieldOf(`${label}.grid`, path)} holds ${repeated} twice`);
    expanded = expanded.flatMap(({ name, changes }) =>
      values.map((value, index) => ({
        name: `${name}${name && ', '}${path}=${shown[index]}`,
        changes: overlay(changes, new Map([[path, value]])),
      })),
    );
  }
  return expanded;
}
