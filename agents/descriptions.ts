// What the server and the page say of the built-in agents. It imports no agent, so the page can show it at once.
import { LEVELS } from '../models/sources.js';

const DESCRIPTIONS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    beginner: 'Has just learnt the rules, and is the one to start with.',
    easy: 'Plays sensibly, but often misjudges what a card is worth.',
    medium: 'Plays a sound game, with a slip now and then.',
    hard: 'Makes few mistakes.',
    champion: 'Is the strongest. It counts chips and reads your habits.',
    random: 'Tosses a coin.',
    advice: 'Follows four classic tips.',
    styles: 'Plays in a scripted style that is drawn at random.',
    mcts: 'Imagines many games before each move.',
    'stranger:linear':
      'Prizes tokens early in the game, and holds out for more while no rival wants the card.',
    'stranger:utility': 'Values chips more the fewer it has, and weighs the odds that a card will come back.',
    'stranger:milker': 'Sends a card that suits it round again, until a rival might be tempted.',
    'stranger:counter': 'Counts who will give in first, and takes a good card on its last turn before that.',
    'stranger:climber':
      'Plays the standings: it takes more readily when it leads, or has fewer chips than its rivals.',
  }),
);

/** The opponents that a person can choose from, in the order of a menu. */
export const OPPONENTS: readonly string[] = [
  ...LEVELS,
  ...[...DESCRIPTIONS.keys()].filter((name) => name.startsWith('stranger:')),
  'random',
  'threshold:5',
  'advice',
  'mcts',
];

/** One line on how the built-in agent of this name plays, if there is one. */
export function describeAgent(name: string): string | undefined {
  const [, model] = /^(.+?)(\+anyrules)?\+search/.exec(name) ?? [];
  if (model) return `Plays as ${model} does, and looks ahead.`;
  const [, limit] = /^threshold:(.+)/.exec(name) ?? [];
  if (limit) return `Takes any card that raises its score by ${limit} or less.`;
  if (/^champion-\d+/.test(name)) return 'Is a former champion, kept unchanged as a yardstick.';
  return DESCRIPTIONS.get(name.replace(/\+anyrules$|(?<=^mcts):.*/, ''));
}
