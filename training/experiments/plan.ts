import { createHash } from 'node:crypto';
import { z } from 'zod';
import { DEFAULT_OPPONENTS } from '../../arena/arena.js';
import { Entrants } from '../../arena/entrants.js';
import { seedSchema } from '../../env/random.js';
import { resolveRules, rulesChoiceSchema, rulesSchema } from '../../env/rules.js';
import { InputError, isInputError, quote } from '../../input/errors.js';
import { isRecord } from '../../input/normalize.js';
import { validate } from '../../input/validate.js';
import { rulesCheck } from '../../models/model.js';
import { configSchema, resolveConfig, type TrainConfig } from '../config.js';
import { checkWidths, expandSettings, readRulesFiles, type Settings } from '../settings.js';
import { initialState, modelOf } from '../state.js';
import { checksumsOf, type EvalSpec, evalSpecSchema } from './evaluation.js';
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
      against: evalSpecSchema.shape.against.default([...DEFAULT_OPPONENTS]),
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
  readonly evalSpec: EvalSpec;
  /** Of the models that it starts from and trains against, by name. */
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

async function planVariant(
  { name, changes }: Variant,
  evaluation: Omit<z.output<typeof planSchema>['evaluation'], 'hiddenChips'>,
): Promise<Omit<PlannedRun, 'variant' | 'name'>> {
  checkWidths(changes, 'settings');
  const config = resolveConfig(await expandSettings(changes, 'settings'), 'settings');
  const state = await initialState(config);

  const { players = config.players[0], against } = evaluation;
  const given = await readRulesFiles(evaluation.rules, 'evaluation.rules');
  const rules = validate(rulesChoiceSchema, given ?? config.rules[0], 'evaluation.rules');
  const evalSpec = { ...evaluation, players, rules, checksums: await checksumsOf(against) };
  rulesCheck(name, modelOf(state, state.weights, 0).metadata)(resolveRules(players, rules));
  await checkOpponents(evalSpec);
  const models = [
    config.start ?? [],
    config.teacher ?? [],
    config.league.members.map(({ agent }) => agent),
  ].flat();
  return { config, evalSpec, checksums: await checksumsOf(models) };
}

/** What an earlier start in the same folder fixed. */
export interface EarlierStart {
  readonly configVersion: number;
  readonly variants: readonly string[];
}

/** The variants as the earlier start had them: under its defaults, and under its names for those that are numbers. */
function continuing(plan: Choices, { configVersion, variants }: EarlierStart): Choices {
  const entries = Object.entries(plan.variants).map(([name, settings]) => {
    // Version 1 read the name `1e-3` as a number, and so called the variant 0.001.
    const old = Number.isNaN(Number(name)) ? name : String(Number(name));
    const isRenamed =
      !Object.hasOwn(plan.variants, old) && variants.some((known) => known.split(', ')[0] === old);
    return [configVersion === 1 && isRenamed ? old : name, settings] as const;
  });
  const settings = { ...plan.settings, formatVersion: plan.settings.formatVersion ?? configVersion };
  return { ...plan, settings, variants: Object.fromEntries(entries) };
}

/** Checks a whole sweep, down to the agents that it names, and lists its runs. Errors start at `label`. */
export async function planRuns(input: unknown, label: string, earlier?: EarlierStart): Promise<PlannedRun[]> {
  const plan = validate(planSchema, input, label);
  const variants = expandVariants(earlier ? continuing(plan, earlier) : plan, label);
  const folders = folderNames(variants.map(({ name }) => name));
  const { hiddenChips, ...evaluation } = plan.evaluation;
  const planned = [];
  for (const [index, variant] of variants.entries()) {
    const where = `${label}, variant ${quote(variant.name)}`;
    if (folders.indexOf(folders[index]) < index) throw new InputError(`${where} comes twice`);
    const run = await planVariant(variant, evaluation).catch((error: unknown) => {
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
