import type { Command } from 'commander';
import { jsonFlag, wholeNumber } from '../flags.js';
import type { ReviewOptions } from '../play/review-file.js';

async function run(file: string, options: ReviewOptions): Promise<void> {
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
    .option('--game <number>', 'which game of a record file, counting from 1', wholeNumber, 1)
    .option('--coach <agent>', 'the agent behind the review (default: champion)')
    .addOption(jsonFlag())
    .action(run);
}
