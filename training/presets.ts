import { readDocument } from '../env/documents.js';
import { didYouMean, InputError, quote } from '../env/errors.js';
import { validate } from '../env/validate.js';
import {
  configSchema,
  mergeSettings,
  resolveConfig,
  type TrainConfig,
  type TrainSettings,
} from './config.js';

const PRESETS = new Map<string, TrainSettings>([
  ['default', {}],
  ['quick', { steps: '2M', evaluation: { every: '250k' } }],
  [
    'strong',
    {
      steps: '150M',
      hidden: [128, 128],
      ppo: { games: 2048, learningRate: 1.5e-3 },
      evaluation: { every: '5M' },
    },
  ],
  ['all-tables', { players: [3, 3, 4, 5, 6, 7], rules: ['standard', 'tactical', 'short'], steps: '40M' }],
  ['self-play', { league: { selfPlay: 1, scripted: 0, snapshots: 0 } }],
]);

/** Where settings come from, beside those given directly, which override both. */
export interface SettingSources {
  /** `default`, `quick`, `strong`, `all-tables` or `self-play`. */
  preset?: string;
  /** The path of a JSON or YAML file of settings. It overrides the preset. */
  config?: string;
}

export function presetSettings(name = 'default'): TrainSettings {
  const settings = PRESETS.get(name);
  if (settings) return settings;
  const names = [...PRESETS.keys()];
  throw new InputError(
    `unknown preset ${quote(name)}.${didYouMean(name, names) || ` Expected one of: ${names.join(', ')}.`}`,
  );
}

/** Lays the file over the preset and `settings` over both, and checks the result. */
export async function gatherConfig(
  { preset, config }: SettingSources,
  settings: object,
): Promise<TrainConfig> {
  let base: object = presetSettings(preset);
  if (config !== undefined) {
    const file = await readDocument(config);
    if (typeof file !== 'object' || file === null || Array.isArray(file)) {
      throw new InputError(`${config} holds ${quote(file)}, expected settings such as "steps: 12M"`);
    }
    base = validate(configSchema, mergeSettings(base, file), `${config}: config`);
  }
  return resolveConfig(mergeSettings(base, settings));
}
