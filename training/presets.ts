import { didYouMean, InputError, quote } from '../input/errors.js';
import { modelFolder, openModel } from '../models/files/load.js';
import type { TrainSettings } from './config.js';

const PRESETS = new Map<string, TrainSettings>([
  ['default', {}],
  ['quick', { steps: '3M', evaluation: { every: '500k' } }],
  [
    'strong',
    {
      steps: '300M',
      hidden: [128, 128],
      shaping: 0.3,
      league: { selfPlay: 0.35, scripted: 0.5, tuned: 0.15 },
      ppo: {
        games: 512,
        learningRate: 6e-3,
        finalLearningRate: 2e-5,
        entropy: 0.06,
        finalEntropy: 0.01,
      },
      evaluation: { every: '15M' },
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
  ['self-play', { league: { selfPlay: 1, scripted: 0 } }],
]);

export function presetSettings(name = 'default'): TrainSettings {
  const settings = PRESETS.get(name);
  if (settings) return settings;
  const names = [...PRESETS.keys()];
  throw new InputError(
    `unknown preset ${quote(name)}.${didYouMean(name, names) || ` Expected one of: ${names.join(', ')}.`}`,
  );
}

/**
 * The defaults of a run that starts from a model: that model's shape, and steps too gentle to undo what it
 * knows. The model also joins the league, or the learner would drift into ways that lose to it.
 */
export async function startingSettings(start: string): Promise<TrainSettings> {
  const { metadata, sizes } = await openModel(modelFolder(start));
  const { name, custom, hiddenChips } = metadata.encoder;
  return {
    // Only the user may name a custom encoder's file.
    ...(!custom && { encoder: name }),
    hiddenChips: Boolean(hiddenChips),
    hidden: sizes?.slice(1, -1),
    shaping: 0,
    league: { members: [{ agent: start, weight: 0.7, players: metadata.players, rules: metadata.rules }] },
    ppo: { learningRate: 3e-4, finalLearningRate: 1e-5, entropy: 0.01, finalEntropy: 0.005 },
  };
}
