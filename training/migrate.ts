// The one place that knows what earlier releases stored. All that reads a config or a checkpoint passes through it.
import { isRecord } from '../input/normalize.js';
import { TRAIT_RANGES } from '../agents/styles.js';

export const CONFIG_VERSION = 3;
export const CHECKPOINT_VERSION = 3;

type Stored = Record<string, unknown>;

/** Every key of a `config.json` of version 1, which is how one is known: it has no `formatVersion`. */
const FIRST_KEYS =
  'players rules steps seed backend encoder hidden reward shaping league ppo evaluation'.split(' ');
const FIRST_PPO_KEYS = ['shards', 'lambda', 'clip', 'valueWeight', 'maxGradientNorm'];

function groupOf(value: unknown): Stored {
  return isRecord(value) ? value : {};
}

function versionOf(settings: Stored): unknown {
  const isComplete =
    FIRST_KEYS.every((key) => key in settings) && FIRST_PPO_KEYS.every((key) => key in groupOf(settings.ppo));
  return settings.formatVersion ?? (isComplete ? 1 : CONFIG_VERSION);
}

/** Settings of an earlier version get each later setting, at the value that does what they did without it. */
export function migrateSettings(settings: unknown): unknown {
  if (!isRecord(settings)) return settings;
  const version = versionOf(settings);
  if (version !== 1 && version !== 2) return settings;
  const ppo = groupOf(settings.ppo);
  const first = version === 1;
  return {
    ...settings,
    formatVersion: CONFIG_VERSION,
    league: { tuned: 0, hiddenChips: 0, ...(first && { evolved: 0 }), ...groupOf(settings.league) },
    ppo: {
      ...(first && { optimizer: 'adam', thinning: 1 }),
      ...('lambda' in ppo && { valueLambda: ppo.lambda }),
      ...ppo,
    },
  };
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
