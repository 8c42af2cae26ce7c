// The one place that knows what earlier releases stored. All that reads a config or a checkpoint passes through it.
import { isRecord } from '../input/normalize.js';
import { TRAIT_RANGES } from '../agents/styles.js';

export const CONFIG_VERSION = 4;
export const CHECKPOINT_VERSION = 3;

type Stored = Record<string, unknown>;
type FlatSettings = ReadonlyMap<string, unknown>;

/** The settings that a `config.json` has listed in every version. */
const FIRST_KEYS = Object.entries({
  '': 'players rules steps seed backend encoder hidden reward shaping',
  'league.': 'selfPlay scripted snapshots members mixed noHistory sampling bias',
  'ppo.':
    'games horizon minibatches epochs shards learningRate finalLearningRate entropy finalEntropy lambda clip valueWeight maxGradientNorm',
  'evaluation.': 'against deals every',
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

/** The later traits' ranges start at 0, where they do nothing. */
function withLaterGenes(style: unknown): Stored {
  const { genes, ...record } = groupOf(style);
  return { ...record, genes: Object.keys(TRAIT_RANGES).map((_, index) => (genes as unknown[])[index] ?? 0) };
}

/** A checkpoint's state of an earlier version. Its games in flight are dealt again. */
export function migrateState(stored: unknown): Stored {
  const { deviceGames: _, responses, population, response, ...state } = groupOf(stored);
  return {
    ...state,
    shards: [],
    responses: responses ?? [],
    population: Array.isArray(population) ? population.map(withLaterGenes) : [],
    response: response && migrateState(response),
  };
}
