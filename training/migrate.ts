// The one place that knows what earlier releases stored. All that reads a config or a checkpoint passes through it.
import * as z from 'zod';
import { isBuiltIn, programSpec, splitSearch } from '../agents/spec.js';
import { TRAIT_RANGES } from '../agents/styles.js';
import { isRecord } from '../input/normalize.js';
import { validateExact } from '../input/validate.js';
import { holdsModel } from '../models/files/load.js';

export const CONFIG_VERSION = 4;
export const CHECKPOINT_VERSION = 4;

type Stored = Record<string, unknown>;
type FlatSettings = ReadonlyMap<string, unknown>;

/** The settings that a `config.json` has listed in every version. */
const FIRST_KEYS = Object.entries({
  '': 'players rules steps seed backend encoder hidden reward shaping',
  'league.': 'selfPlay scripted snapshots members mixed noHistory sampling bias',
  'ppo.':
    'games horizon minibatches epochs shards learningRate finalLearningRate entropy finalEntropy lambda clip valueWeight maxGradientNorm',
  'evaluation.': 'against deals',
}).flatMap(([group, keys]) => keys.split(' ').map((key) => group + key));

/** Whether a run wrote these settings. It lists them all, chosen or not, and in version 1 it gave no version. */
export function isStored(settings: FlatSettings): boolean {
  return FIRST_KEYS.every((key) => settings.has(key));
}

/** Settings of an earlier version get each later setting whose default would change what they did. */
export function migrateSettings(settings: FlatSettings): FlatSettings {
  const version = settings.get('formatVersion') ?? (isStored(settings) ? 1 : CONFIG_VERSION);
  if (version !== 1 && version !== 2 && version !== 3) return settings;
  const later = {
    series: 1,
    'league.swaps': 0,
    ...(version < 2 && { 'league.evolved': 0, 'ppo.optimizer': 'adam', 'ppo.thinning': 1 }),
    ...(version < 3 && {
      'league.tuned': 0,
      'league.hiddenChips': 0,
      'ppo.valueLambda': settings.get('ppo.lambda'),
    }),
  };
  return new Map([...Object.entries(later), ...settings, ['formatVersion', CONFIG_VERSION]]);
}

function groupOf(value: unknown): Stored {
  return isRecord(value) ? value : {};
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** The later traits' ranges start at 0, where they do nothing. */
function withLaterGenes(style: unknown): Stored {
  const { genes, ...record } = groupOf(style);
  return { ...record, genes: Object.keys(TRAIT_RANGES).map((_, index) => (genes as unknown[])[index] ?? 0) };
}

function toVersion3({ responses, population, ...state }: Stored): Stored {
  return {
    ...state,
    responses: responses ?? [],
    population: listOf(population).map(withLaterGenes),
  };
}

const storedAgentSchema = z.object({
  name: z.string(),
  model: z.unknown().optional(),
  folder: z.string().nullish(),
});

/** An agent was stored as its name, with its model or its program's folder. A module's name was its whole path. */
function specOf(agent: unknown, typed: unknown): Stored {
  const { name, model, folder } = validateExact(storedAgentSchema, agent, 'an agent');
  if (model) {
    const { base, search } = splitSearch(name);
    const isFolderName = holdsModel(name) && !holdsModel(base) && !isBuiltIn(base);
    return { kind: 'model', name, model, search: isFolderName ? undefined : search };
  }
  if (isBuiltIn(name)) return { kind: 'bot', name, bot: name };
  const program = programSpec(name);
  return program ? { ...program, folder } : { kind: 'module', name: typed, path: name };
}

/** The games in flight are dealt again. */
function toVersion4({ rewardFile, members, judges, teacher, ...state }: Stored): Stored {
  const config = groupOf(state.config);
  const typedMembers = listOf(groupOf(config.league).members).map((member) => groupOf(member).agent);
  const typedJudges = listOf(groupOf(config.evaluation).against);
  const [name, { path, digest }] = [String(config.reward), groupOf(rewardFile)];
  return {
    ...state,
    shards: [],
    deviceGames: undefined,
    members: listOf(members).map((agent, index) => specOf(agent, typedMembers[index])),
    judges: listOf(judges).map((agent, index) => specOf(agent, typedJudges[index])),
    teacher: teacher && specOf(teacher, config.teacher),
    files: rewardFile ? [{ name, path, digests: { [name]: digest } }] : [],
  };
}

/** A checkpoint's state of `version`, in this one's form. Its config has a version of its own. */
export function migrateState(stored: unknown, version: number): Stored {
  let state = groupOf(stored);
  if (version < 3) state = toVersion3(state);
  if (version < 4) state = toVersion4(state);
  return { ...state, response: state.response && migrateState(state.response, version) };
}
