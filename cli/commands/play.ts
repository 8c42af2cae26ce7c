// The commands for a game with a person in it.
import { type Command, Option } from 'commander';
import { commaList, jsonFlag, readRulesFlag, rulesFlag, wholeNumber } from '../flags.js';
import type { PlayOptions } from '../play/dialogue.js';
import type { ReviewOptions } from '../play/review-file.js';

async function play(flags: Omit<PlayOptions, 'rules'> & { rules: string }): Promise<void> {
  const { playInTerminal } = await import('../play/dialogue.js');
  await playInTerminal({ ...flags, rules: await readRulesFlag(flags.rules) });
}

export function addPlay(program: Command): void {
  program
    .command('play')
    .description('play in the terminal, with hints')
    .addOption(
      new Option('--opponents <a,b,…>', 'agents for the other seats, in order, repeated if too few')
        .argParser(commaList)
        .default(['builtin:champion'], 'champion'),
    )
    .option(
      '--players <count>',
      'players at the table, 3 to 7 (default: enough for the opponents)',
      wholeNumber,
    )
    .addOption(rulesFlag())
    .option('--seed <number>', 'the same seed gives the same deal (default: a new deal)', wholeNumber)
    .option(
      '--series <games>',
      'play this many games, up to 10, for the lowest total (default: ask after each)',
      wholeNumber,
    )
    .option('--coach <agent>', 'the agent behind the hints and the review (default: champion)')
    .option('--show-chips', "show the opponents' chips from the start")
    .action(play);
}

async function review(file: string, options: ReviewOptions): Promise<void> {
  const { reviewFile } = await import('../play/review-file.js');
  await reviewFile(file, options);
}

export function addReview(program: Command): void {
  program
    .command('review')
    .description("score a game, and find each player's costliest moves")
    .argument(
      '<file>',
      'a game typed one card to a line (- for standard input), or a file from "eval --record"',
    )
    .option('--player <name|seat>', 'whose moves to review (default: "You" if there is one, or else all)')
    .option(
      '--game <number>',
      'which game, from 1 (default: the last one typed, or the first recorded)',
      wholeNumber,
    )
    .option('--coach <agent>', 'the agent behind the review (default: champion)')
    .addOption(jsonFlag())
    .action(review);
}
