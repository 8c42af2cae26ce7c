import * as z from 'zod';
import { asBuiltInName } from '../agents/external/names.js';
import { MAX_EARLIER } from '../env/position.js';
import { seedSchema } from '../env/random.js';
import {
  isSameRules,
  playersSchema,
  resolveRules,
  type Rules,
  type RulesChoice,
  rulesChoiceSchema,
} from '../env/rules.js';
import { parseCount } from '../input/count.js';
import { InputError } from '../input/errors.js';
import { validate } from '../input/validate.js';
import { isModuleFile } from '../io/user-module.js';
import { encoderSettingSchema } from '../models/files/load.js';
import { CONFIG_VERSION } from './migrate.js';
import { networkSettingSchema } from './own-network.js';
import { rewardSettingSchema } from './ppo/reward.js';

/** A number, or text such as `12M`. Text that is no count reaches the inner schema, which then names it. */
function count(least: number, most: number): z.ZodType<number, number | string> {
  const read = (value: number | string): unknown =>
    typeof value === 'string' ? (parseCount(value) ?? value) : value;
  return z.preprocess(read, z.int().min(least).max(most));
}

/** A list, of which a single item may stand alone. */
function oneOrMore<Item extends z.ZodType>(
  item: Item,
): z.ZodType<z.output<Item>[], z.input<Item> | z.input<Item>[]> {
  const wrap = (value: z.input<Item> | z.input<Item>[]): unknown => (Array.isArray(value) ? value : [value]);
  return z.preprocess(wrap, z.array(item).min(1).max(100));
}

const share = z.number().min(0).max(1);
const weight = z.number().min(0).max(1000);
const agentName = z.string().min(1);

/** Each game draws a table size and a variant, by their weights. One that stands alone has a weight of 1. */
const odds = z.number().positive().max(1000).default(1);
const sizeSchema = z.union([playersSchema, z.strictObject({ players: playersSchema, weight: odds })]);
const variantSchema = z.union([
  rulesChoiceSchema,
  z.strictObject({ rules: rulesChoiceSchema, weight: odds }),
]);

const memberFields = z.strictObject({
  agent: agentName,
  weight: weight.default(0.1),
  /** The table sizes it sits at. Default: all of the run's. */
  players: oneOrMore(playersSchema).optional(),
  /** The rules it plays under. Default: all of the run's. */
  rules: oneOrMore(rulesChoiceSchema).optional(),
});

/** A name alone stands for `{ agent: name }`. */
const memberSchema = z.preprocess(
  (member: string | z.input<typeof memberFields>): unknown =>
    typeof member === 'string' ? { agent: member } : member,
  memberFields,
);

const leagueSchema = z.strictObject({
  selfPlay: weight.default(0.35),
  scripted: weight.default(0.65),
  tuned: weight.default(0),
  evolved: weight.default(0),
  snapshots: weight.default(0),
  responses: weight.default(0),
  rounds: count(0, 64).default(0),
  responseSteps: count(1, 1e12).default(20_000_000),
  members: z.array(memberSchema).max(64).default([]),
  mixed: share.default(0.3),
  outnumber: share.default(0),
  swaps: share.default(0.1),
  noHistory: share.default(0.05),
  hiddenChips: share.default(0),
  sampling: share.default(0.5),
  bias: z.number().min(0).max(20).default(2),
});

const ppoSchema = z.strictObject({
  games: count(1, 65_536).default(256),
  horizon: count(1, 1024).default(128),
  minibatches: count(1, 1024).default(8),
  epochs: count(1, 100).default(1),
  thinning: count(1, 64).default(4),
  shards: count(1, 256).default(8),
  optimizer: z.enum(['adam', 'muon']).default('muon'),
  learningRate: z.number().positive().default(0.016),
  finalLearningRate: z.number().min(0).default(1e-4),
  entropy: z.number().min(0).default(0.1),
  finalEntropy: z.number().min(0).default(0.02),
  lambda: share.default(1),
  valueLambda: share.default(0.9),
  clip: z.number().positive().default(0.2),
  valueWeight: z.number().min(0).default(2),
  maxGradientNorm: z.number().positive().default(1),
});

const evaluationSchema = z.strictObject({
  against: z
    .array(agentName)
    .max(16)
    .default(() => ['threshold:5', 'advice'].map(asBuiltInName)),
  deals: count(2, 100_000).default(100),
  every: count(1, Number.MAX_SAFE_INTEGER).optional(),
});

/** Everything that decides what a run learns. docs/training.md explains each setting. */
export const configSchema = z.strictObject({
  formatVersion: z
    .literal(CONFIG_VERSION, `expected at most ${CONFIG_VERSION}: upgrade nothanks-rl`)
    .default(CONFIG_VERSION),
  players: oneOrMore(sizeSchema).default([3]),
  rules: oneOrMore(variantSchema).default(['standard']),
  series: count(1, MAX_EARLIER).default(6),
  houseRules: z.boolean().default(false),
  steps: count(1, 1e12).default(14_000_000),
  seed: seedSchema.default(1),
  backend: z.enum(['wasm', 'tensorflow', 'webgpu']).default('wasm'),
  start: agentName.optional(),
  teacher: agentName.optional(),
  distillation: share.default(1),
  encoder: encoderSettingSchema.default('profiles'),
  hiddenChips: z.boolean().default(false),
  hidden: z.array(count(1, 2048)).min(1).max(8).default([64, 64]),
  network: networkSettingSchema.optional(),
  reward: rewardSettingSchema.default('win'),
  loss: z.string().refine(isModuleFile, 'expected a .js file').optional(),
  shaping: share.default(0.7),
  finalShaping: share.default(0),
  league: leagueSchema.prefault({}),
  ppo: ppoSchema.prefault({}),
  evaluation: evaluationSchema.prefault({}),
});

/** The settings of a training run, all optional. */
export type TrainSettings = Omit<z.input<typeof configSchema>, 'formatVersion'> & { formatVersion?: number };
/** The settings of a training run, with every default filled in. */
export type TrainConfig = z.output<typeof configSchema>;

/** How many frozen copies of the learner a run takes, at even intervals. */
export const SNAPSHOTS = 8;

const MAX_PERIODS = 20;

/**
 * `least` steps, doubled until the run has few enough such periods, so extending a run only thins them out. The default
 * leads to round numbers: 250k, 500k, 1M.
 */
export function periodOf({ steps }: TrainConfig, least = 15_625): number {
  let period = least;
  while (steps > MAX_PERIODS * period) period *= 2;
  return period;
}

const MAX_SAMPLES = 2 ** 22;

/** Checks settings of this version, and fills in the defaults. Errors start at `label`. */
export function resolveConfig(settings: unknown, label = 'config'): TrainConfig {
  return checkConfig(validate(configSchema, settings, label), label);
}

/** Refuses settings that are sound one by one, and don't go together. */
export function checkConfig(config: TrainConfig, label: string): TrainConfig {
  const { games, shards, horizon, minibatches } = config.ppo;
  if (games % shards !== 0)
    throw new InputError(`${label}.ppo.games is ${games}, expected a multiple of shards (${shards})`);
  if (horizon % minibatches !== 0) {
    throw new InputError(
      `${label}.ppo.horizon is ${horizon}, expected a multiple of minibatches (${minibatches})`,
    );
  }
  if (games * horizon > MAX_SAMPLES) {
    throw new InputError(
      `${label}.ppo has games × horizon of ${games * horizon}, expected at most ${MAX_SAMPLES}`,
    );
  }
  const { responses, rounds, responseSteps } = config.league;
  if (responses > 0 !== rounds > 0) {
    throw new InputError(
      `${label}.league has rounds of ${rounds} and responses of ${responses}, expected both above 0 or both 0`,
    );
  }
  if (rounds * responseSteps >= config.steps) {
    throw new InputError(
      `${label}.league has rounds × responseSteps of ${rounds * responseSteps}, expected less than steps (${config.steps}), which include them`,
    );
  }
  const tables = tablesOf(config);
  const empty = tables.find((table) => totalWeight(config, table) === 0);
  if (empty) {
    throw new InputError(
      `${label}.league has only weights of 0 for ${empty.players} players, expected at least one kind of opponent`,
    );
  }
  config.league.members.forEach((member, index) => {
    if (tables.some((table) => sitsAt(member, table))) return;
    throw new InputError(
      `${label}.league.members[${index}] has players or rules that match none of the run's tables`,
    );
  });
  return config;
}

type Tables = Pick<TrainConfig, 'players' | 'rules'>;

function weightedSizes({ players }: Tables): { players: number; weight: number }[] {
  return players.map((size) => (typeof size === 'number' ? { players: size, weight: 1 } : size));
}

function weightedVariants({ rules }: Tables): { rules: RulesChoice; weight: number }[] {
  return rules.map((choice) =>
    typeof choice === 'object' && 'weight' in choice ? choice : { rules: choice, weight: 1 },
  );
}

/** Each variant at each size, with the weight by which a game draws it. */
export function weightedTables(config: TrainConfig): { rules: Rules; weight: number }[] {
  return weightedSizes(config).flatMap((size) =>
    weightedVariants(config).map((variant) => ({
      rules: resolveRules(size.players, variant.rules),
      weight: size.weight * variant.weight,
    })),
  );
}

export function tablesOf(config: TrainConfig): Rules[] {
  return weightedTables(config).map(({ rules }) => rules);
}

/** The first size and the first variant, at which a run is evaluated. */
export function firstTable(config: Tables): { players: number; rules: RulesChoice } {
  return { players: weightedSizes(config)[0].players, rules: weightedVariants(config)[0].rules };
}

/** The table sizes of a run, each once, in ascending order. */
export function tableSizesOf(config: TrainConfig): number[] {
  return [...new Set(weightedSizes(config).map(({ players }) => players))].sort((a, b) => a - b);
}

/** The variants of a run, each once. */
export function variantsOf(config: TrainConfig): RulesChoice[] {
  return [...new Map(weightedVariants(config).map(({ rules }) => [JSON.stringify(rules), rules])).values()];
}

export function sitsAt({ players, rules }: TrainConfig['league']['members'][number], table: Rules): boolean {
  const isAtSize = players?.includes(table.players) ?? true;
  return (
    isAtSize && (rules?.some((choice) => isSameRules(resolveRules(table.players, choice), table)) ?? true)
  );
}

/** The sum of the weights of all the opponents that may sit at `table`. */
export function totalWeight({ league }: TrainConfig, table: Rules): number {
  const present = league.members.filter((member) => sitsAt(member, table));
  return present.reduce(
    (sum, member) => sum + member.weight,
    league.selfPlay + league.scripted + league.tuned + league.snapshots + league.evolved + league.responses,
  );
}
