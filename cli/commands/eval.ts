import type { Command } from 'commander';
import { addArenaFlags, type ArenaFlags, withArenaOptions } from '../arena-flags.js';
import { commaList } from '../flags.js';

interface Flags extends ArenaFlags {
  against?: string[];
  outnumber?: boolean;
  history: boolean;
  record?: string;
  overwrite?: boolean;
}

async function run(agent: string, flags: Flags): Promise<void> {
  const { evaluate } = await import('../../arena/evaluate.js');
  const { printStandings } = await import('../print-standings.js');
  const { percent, plain, printJson } = await import('../print.js');
  const { against, outnumber, history, record, overwrite, players } = flags;
  const evaluation = await withArenaOptions(flags, (options) =>
    evaluate({ ...options, agent, against, outnumber, history, record, overwrite }),
  );
  if (flags.json) return printJson(evaluation);
  const seating = outnumber
    ? `${players - 1} copies of ${plain(agent)} against one opponent, per seat`
    : `${plain(agent)} against ${players - 1} copies of each opponent`;
  console.log(`${seating}. An equal share is ${percent(1 / players)}.`);
  printStandings('opponent', evaluation.results);
}

export function addEval(program: Command): void {
  const command = program
    .command('eval')
    .description('measure an agent against copies of each opponent')
    .argument('<agent>', "a bot, a shipped level, a model's folder, a .js file or a URL")
    .option(
      '--against <agents>',
      'opponents, separated by commas (default: the baseline bots)',
      (text, earlier?: string[]) => [...(earlier ?? []), ...commaList(text)],
    );
  addArenaFlags(command)
    .option('--outnumber', 'seat copies of the agent against one opponent')
    .option('--no-history', "leave the history out of the agent's positions")
    .option('--record <file>', 'save the games, for "nothanks replay"')
    .option('--overwrite', 'let --record replace a file')
    .action(run);
}
