import { didYouMean, InputError, quote } from '../input/errors.js';
import type { TrainSettings } from './config.js';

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

export function presetSettings(name = 'default'): TrainSettings {
  const settings = PRESETS.get(name);
  if (settings) return settings;
  const names = [...PRESETS.keys()];
  throw new InputError(
    `unknown preset ${quote(name)}.${didYouMean(name, names) || ` Expected one of: ${names.join(', ')}.`}`,
  );
}
