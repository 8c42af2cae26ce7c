import { didYouMean, InputError, quote } from '../input/errors.js';
import type { TrainSettings } from './config.js';

const PRESETS = new Map<string, TrainSettings>([
  ['default', {}],
  ['quick', { steps: '3M' }],
  [
    'strong',
    {
      steps: '300M',
      hidden: [128, 128],
      shaping: 0.3,
      league: { selfPlay: 0.35, scripted: 0.5, tuned: 0.15 },
      ppo: {
        games: 4096,
        minibatches: 16,
        learningRate: 6e-3,
        finalLearningRate: 2e-5,
        entropy: 0.06,
        finalEntropy: 0.01,
      },
      evaluation: { every: '30M' },
    },
  ],
  [
    'all-tables',
    {
      players: [{ players: 3, weight: 2 }, 4, 5, 6, 7],
      rules: ['standard', 'tactical', 'short'],
      steps: '60M',
    },
  ],
  ['self-play', { league: { selfPlay: 1, scripted: 0, members: [] } }],
]);

export function presetSettings(name = 'default'): TrainSettings {
  const settings = PRESETS.get(name);
  if (settings) return settings;
  const names = [...PRESETS.keys()];
  throw new InputError(
    `unknown preset ${quote(name)}.${didYouMean(name, names) || ` Expected one of: ${names.join(', ')}.`}`,
  );
}
