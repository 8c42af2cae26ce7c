import { type Command, Option } from 'commander';
import { commaList, readRulesFlag, rulesFlag, wholeNumber } from '../flags.js';
import type { PlayOptions } from '../play/dialogue.js';

async function run(flags: Omit<PlayOptions, 'rules'> & { rules: string }): Promise<void> {
  const { playInTerminal } = await import('../play/dialogue.js');
  await playInTerminal({ ...flags, rules: await readRulesFlag(flags.rules) });
}

export function addPlay(program: Command): void {
  program
    .command('play')
    .description('play a game in the terminal, with hints')
    .addOption(
      new Option('--opponents <a,b,…>', 'agents for the other seats, in order, repeated if too few')
        .argParser(commaList)
        .default(['champion'], 'champion'),
    )
    .option(
      '--players <count>',
      'players at the table, 3 to 7 (default: enough for the opponents)',
      wholeNumber,
    )
    .addOption(rulesFlag())
    .option('--seed <number>', 'the same seed gives the same deal (default: a new deal)', wholeNumber)
    .option('--coach <agent>', 'the agent behind the hints and the review (default: champion)')
    .option('--show-chips', "show the opponents' chips from the start")
    .action(run);
}
