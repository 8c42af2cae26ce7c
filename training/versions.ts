// The defaults of a config belong to its format version, so that a stored config always trains the same weights.
import { isRecord } from '../input/normalize.js';

/** Every setting that version 1 had, at its default. */
const VERSION_1 = {
  players: [3],
  rules: ['standard'],
  steps: 12_000_000,
  seed: 1,
  backend: 'wasm',
  encoder: 'habits',
  hidden: [64, 64],
  reward: 'win',
  shaping: 0.5,
  league: {
    selfPlay: 0.4,
    scripted: 0.35,
    snapshots: 0.25,
    members: [],
    mixed: 0.3,
    noHistory: 0.15,
    sampling: 0.5,
    bias: 2,
  },
  ppo: {
    games: 1024,
    horizon: 32,
    minibatches: 16,
    epochs: 1,
    shards: 8,
    learningRate: 6e-3,
    finalLearningRate: 1e-4,
    entropy: 0.08,
    finalEntropy: 0.02,
    lambda: 0.8,
    clip: 0.2,
    valueWeight: 2,
    maxGradientNorm: 1,
  },
  evaluation: { against: ['threshold:5', 'advice'], deals: 100, every: 1_000_000 },
};

/** The later settings, at the values under which they change nothing. */
const NEUTRAL = {
  formatVersion: 1,
  finalShaping: 0,
  league: { evolved: 0, responses: 0, rounds: 0, outnumber: 0 },
  ppo: { optimizer: 'adam', thinning: 1 },
};

type Group = Record<string, unknown>;

function hasAll(settings: unknown, defaults: Group): boolean {
  return (
    isRecord(settings) &&
    Object.entries(defaults).every(([key, value]) =>
      isRecord(value) ? hasAll(settings[key], value) : key in settings,
    )
  );
}

function fill(settings: Group, defaults: Group): Group {
  const filled = { ...settings };
  for (const [key, value] of Object.entries(defaults)) {
    const given = (filled[key] ??= value);
    if (isRecord(given) && isRecord(value)) filled[key] = fill(given, value);
  }
  return filled;
}

/** Whether settings ask for version 1, or are a `config.json` of it, which lists every setting but no version. */
export function isVersion1(settings: unknown): boolean {
  return isRecord(settings) && (settings.formatVersion ?? (hasAll(settings, VERSION_1) ? 1 : 2)) === 1;
}

/** Settings of version 1 with its defaults filled in. Any others come back as they are. */
export function withVersionDefaults<Settings>(settings: Settings): Settings | Group {
  return isRecord(settings) && isVersion1(settings) ? fill(fill(settings, VERSION_1), NEUTRAL) : settings;
}

/** An agent's name as a config means it. In version 1, `champion` is the champion of that release. */
export function agentOfVersion({ formatVersion }: { formatVersion: number }, name: string): string {
  return formatVersion === 1 ? name.replace(/^champion(?=$|\+search)/, 'champion-1') : name;
}
