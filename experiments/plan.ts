import { createHash } from 'node:crypto';
import * as z from 'zod';
import { expandBenchmark } from '../agents/external/names.js';
import { defaultOpponents } from '../arena/arena.js';
import { Entrants } from '../arena/entrants.js';
import { seedSchema } from '../env/random.js';
import { resolveRules, rulesChoiceSchema, rulesSchema } from '../env/rules.js';
import { InputError, isInputError, quote } from '../input/errors.js';
import { isRecord } from '../input/normalize.js';
import { validate } from '../input/validate.js';
import { rulesCheck } from '../models/model.js';
import { configSchema, firstTable, type TrainConfig } from '../training/config.js';
import {
  checkWidths,
  differences,
  flatten,
  overlay,
  readRulesFiles,
  readSettings,
  resolveSettings,
  type Settings,
  showSetting,
} from '../training/settings.js';
import { initialState } from '../training/initial-state.js';
import { asStartingAgent } from '../training/start-model.js';
import { modelOf } from '../training/state.js';
import { checksumsOf, type EvalSpec, evalSpecSchema, fingerprintsOf } from './evaluation.js';
import { type Choices, expandVariants, MAX_RUNS, type Variant } from './variants.js';

/** Not `z.record`, which drops a key named `__proto__`. */
function keyed<Value = unknown>(
  expected: string,
): z.ZodDefault<z.ZodType<Record<string, Value>, Record<string, Value>>> {
  return z.custom<Record<string, Value>>(isRecord, expected).default({});
}

const planSchema = z.strictObject({
  settings: keyed('expected settings such as "steps: 12M"'),
  variants: keyed<Settings | null>('expected names, each with the settings that it changes'),
  grid: keyed('expected settings, each with a list of values'),
  seeds: z
    .array(seedSchema)
    .min(1)
    .max(MAX_RUNS)
    .refine((seeds) => new Set(seeds).size === seeds.length, 'expected no seed twice')
    .default([1, 2, 3]),
  evaluation: z
    .strictObject({
      against: z
        .array(z.string())
        .transform(expandBenchmark<string>)
        .pipe(evalSpecSchema.shape.against)
        .default(defaultOpponents),
      deals: configSchema.shape.evaluation.unwrap().shape.deals.unwrap().default(1000),
      seed: seedSchema.default(1),
      players: evalSpecSchema.shape.players.optional(),
      hiddenChips: z.boolean().optional(),
      // A name may be a file's, so it is checked once that has been read.
      rules: z.union([z.string(), rulesSchema]).optional(),
    })
    .prefault({}),
});

/** What a sweep file holds. docs/experiments.md explains each key. */
export type SweepPlan = z.input<typeof planSchema>;

/** One variant with one seed. */
export interface PlannedRun {
  readonly variant: string;
  /** Of its folder, within the sweep's. */
  readonly name: string;
  readonly config: TrainConfig;
  /** A digest of its variant's settings, as the file gives them. */
  readonly written: string;
  readonly evalSpec: EvalSpec;
  /** Of the models and the files that it trains with, by name. */
  readonly checksums: Record<string, string>;
}

export function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex');
}

const MAX_SLUG = 60;

function slugOf(name: string): string {
  const words = name.toLowerCase().match(/[a-z\d]+(?:[.=][a-z\d]+)*/g) ?? [];
  return words.join('-').slice(0, MAX_SLUG);
}

/** Folder names that differ on any file system, and that hold nothing a shell or Windows would mind. */
function folderNames(names: readonly string[]): string[] {
  const slugs = names.map(slugOf);
  return slugs.map((slug, index) => {
    const isClear = slug !== '' && slugs.indexOf(slug) === slugs.lastIndexOf(slug);
    return isClear ? slug : `${slug || 'variant'}-${digestOf(names[index]).slice(0, 8)}`;
  });
}

async function checkOpponents({ against, players, rules, seed }: EvalSpec): Promise<void> {
  const entrants = new Entrants(resolveRules(players, rules), { seed });
  await entrants.enter(against).finally(() => entrants.close());
}

function writtenOf({ changes }: Variant): string {
  return digestOf([...changes].map(([key, value]) => `${key} ${showSetting(value)}`).toSorted());
}

/** Defaults and presets change between releases, so a variant that is written as it was keeps what its runs have. */
function keptConfig(variant: Variant, earlier: ReadonlyMap<string, EarlierVariant>): Settings | undefined {
  const { written, config } = earlier.get(variant.name) ?? {};
  return written === undefined || written === writtenOf(variant) ? config : undefined;
}

/** A new variant gets the defaults that an earlier one of its preset and start had, so that they can be compared. */
async function configOf(
  variant: Variant,
  all: readonly Variant[],
  earlier: ReadonlyMap<string, EarlierVariant>,
): Promise<TrainConfig> {
  checkWidths(variant.changes, 'settings');
  const changes = await readSettings(variant.changes, 'settings');
  const kept = keptConfig(variant, earlier);
  if (kept) return resolveSettings([overlay(flatten(kept, 'settings'), changes)], 'settings');
  const elder = all.find(
    (other) =>
      ['preset', 'start'].every((key) => other.changes.get(key) === variant.changes.get(key)) &&
      keptConfig(other, earlier),
  );
  if (!elder || earlier.get(variant.name)?.config) return resolveSettings([changes], 'settings');
  const [then, now] = [await configOf(elder, all, earlier), await configOf(elder, all, new Map())];
  const outdated = differences(then, now);
  const defaults = new Map([...flatten(then, 'settings')].filter(([key]) => outdated.has(key)));
  return resolveSettings([defaults, changes], 'settings');
}

async function planVariant(
  variant: Variant,
  config: TrainConfig,
  evaluation: Omit<z.output<typeof planSchema>['evaluation'], 'hiddenChips'>,
): Promise<Omit<PlannedRun, 'variant' | 'name'>> {
  const state = await initialState(config);

  const { players = firstTable(config).players, against } = evaluation;
  const given = await readRulesFiles(evaluation.rules, 'evaluation.rules');
  const rules = validate(rulesChoiceSchema, given ?? firstTable(config).rules, 'evaluation.rules');
  const evalSpec = { ...evaluation, players, rules, checksums: await fingerprintsOf(against) };
  rulesCheck(variant.name, modelOf(state, state.weights, 0).metadata)(resolveRules(players, rules));
  await checkOpponents(evalSpec);
  const agents = [
    config.start && asStartingAgent(config.start),
    config.teacher,
    ...config.league.members.map(({ agent }) => agent),
  ];
  const checksums = await checksumsOf(agents.filter((agent) => agent !== undefined));
  for (const { digests } of state.files) Object.assign(checksums, digests);
  return { config, written: writtenOf(variant), evalSpec, checksums };
}

/** A variant as an earlier start in the same folder left it. */
export interface EarlierVariant {
  readonly written?: string;
  /** Of one of its runs. */
  readonly config?: Settings;
}

/** The first release read the name `1e-3` as a number, and so its folders call that variant 0.001. */
function withEarlierNames(plan: Choices, known: readonly string[]): Choices {
  const isKnown = (name: string): boolean => known.some((variant) => variant.split(', ')[0] === name);
  const entries = Object.entries(plan.variants).map(([name, settings]) => {
    const old = String(Number(name));
    return [
      isKnown(old) && !isKnown(name) && !Object.hasOwn(plan.variants, old) ? old : name,
      settings,
    ] as const;
  });
  return { ...plan, variants: Object.fromEntries(entries) };
}

/** Checks a whole sweep, down to the agents that it names, and lists its runs. Errors start at `label`. */
export async function planRuns(
  input: unknown,
  label: string,
  earlier: ReadonlyMap<string, EarlierVariant> = new Map(),
): Promise<PlannedRun[]> {
  const plan = validate(planSchema, input, label);
  const variants = expandVariants(withEarlierNames(plan, [...earlier.keys()]), label);
  const folders = folderNames(variants.map(({ name }) => name));
  const { hiddenChips, ...evaluation } = plan.evaluation;
  const planned = [];
  for (const [index, variant] of variants.entries()) {
    const where = `${label}, variant ${quote(variant.name)}`;
    if (folders.indexOf(folders[index]) < index) throw new InputError(`${where} comes twice`);
    const run = await configOf(variant, variants, earlier)
      .then((config) => planVariant(variant, config, evaluation))
      .catch((error: unknown) => {
        throw isInputError(error) ? new InputError(`${where}: ${error.message}`) : error;
      });
    planned.push({ ...run, variant: variant.name, name: folders[index] });
  }
  // Variants can be compared only if all see the same.
  if (hiddenChips ?? planned.some(({ config }) => config.hiddenChips))
    for (const run of planned) run.evalSpec.hiddenChips = true;
  // Seed by seed, so that a sweep in progress already compares all of its variants.
  const runs: PlannedRun[] = [];
  for (const seed of plan.seeds) {
    for (const run of planned)
      runs.push({ ...run, name: `${run.name}-seed-${seed}`, config: { ...run.config, seed } });
  }
  return runs;
}
