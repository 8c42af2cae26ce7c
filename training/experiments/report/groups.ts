import { basename, resolve } from 'node:path';
import { flatten, settingsOfModel } from '../../settings.js';
import { groupBy } from '../ranking.js';
import { showSetting } from '../variants.js';
import type { Run } from './runs.js';

/** Runs that differ only in their seeds. */
export interface Group {
  readonly name: string;
  readonly runs: readonly Run[];
  /** As text, by dotted key. */
  readonly settings: ReadonlyMap<string, string>;
}

function settingsOf({ model }: Run): Map<string, string> {
  const settings = flatten(settingsOfModel(model), 'config');
  settings.delete('seed');
  return new Map([...settings].map(([key, value]) => [key, showSetting(value)]));
}

/** The keys of the settings that are not the same in all groups. */
export function differingKeys(groups: readonly Pick<Group, 'settings'>[]): string[] {
  const keys = new Set(groups.flatMap(({ settings }) => [...settings.keys()]));
  return [...keys].filter((key) => new Set(groups.map(({ settings }) => settings.get(key))).size > 1);
}

/** Numbers the keys that it is given: 1 the first time it sees one, 2 the second, and so on. */
function counter(): (key: string) => number {
  const counts = new Map<string, number>();
  return (key) => counts.set(key, (counts.get(key) ?? 0) + 1).get(key) ?? 1;
}

/** Groups runs by their settings, and gives each group a name of its own. */
export function groupRuns(runs: readonly Run[]): Group[] {
  // A second run with the same seed is no independent evidence, so it starts another group.
  const copy = counter();
  const keyed = runs.map((run) => {
    const key = JSON.stringify([run.variant, ...settingsOf(run)]);
    return { run, key: `${key} ${copy(`${key} ${run.model.metadata.seed}`)}` };
  });
  const groups = groupBy(keyed, ({ key }) => key).map((group) => ({
    runs: group.map(({ run }) => run),
    settings: settingsOf(group[0].run),
  }));
  const keys = differingKeys(groups);
  const use = counter();
  return groups.map((group) => {
    const [{ variant, folder }, ...others] = group.runs;
    const bySettings =
      keys.length <= 2 && keys.map((key) => `${key}=${group.settings.get(key) ?? 'none'}`).join(', ');
    const own = basename(resolve(folder));
    const wanted = variant ?? (others.length === 0 ? own : bySettings || `${own} and ${others.length} more`);
    let name = wanted;
    for (let number = 2; use(name) > 1; number++) name = `${wanted} (${number})`;
    return { ...group, name };
  });
}
