import type { Command } from 'commander';
import {
  addArenaFlags,
  addFieldFlags,
  AGENT_KINDS,
  type ArenaFlags,
  type FieldFlags,
  fieldOf,
  withArenaOptions,
} from '../arena-flags.js';

interface Flags extends ArenaFlags, FieldFlags {
  outnumber?: boolean;
  history: boolean;
  record?: string;
  overwrite?: boolean;
  explain?: boolean;
}

async function run(agent: string, flags: Flags): Promise<void> {
  const { evaluate } = await import('../../arena/evaluate.js');
  const { printExplanation, printStandings } = await import('../print-standings.js');
  const { percent, percentRange, printJson, say } = await import('../print.js');
  const { outnumber, history, record, overwrite, explain } = flags;
  const against = fieldOf(flags);
  const evaluation = await withArenaOptions(flags, (options) =>
    evaluate({ ...options, agent, against, outnumber, history, record, overwrite, explain }),
  );
  if (flags.json) return printJson(evaluation);
  const { agent: name, players, mean, results } = evaluation;
  const seating = outnumber
    ? `${players - 1} copies of ${name} against one opponent, per seat`
    : `${name} against ${flags.table ? 'each table of opponents' : `${players - 1} copies of each opponent`}`;
  say(`${seating}. An equal share is ${percent(1 / players)}.`);
  printStandings('opponent', results);
  if (results.length > 1) say(`Mean: ${percent(mean.winShare)} (${percentRange(mean.interval)}).`);
  if (evaluation.explanation) printExplanation(evaluation.explanation);
}

export function addEval(program: Command): void {
  const command = program
    .command('eval')
    .description('measure an agent against opponents, and show where it loses')
    .argument('<agent>', AGENT_KINDS);
  addArenaFlags(addFieldFlags(command))
    .option('--outnumber', 'seat copies of the agent against one opponent')
    .option('--no-history', "leave the history out of the agent's positions")
    .option('--explain', "also show the agent's costliest kinds of decision, with a position for each")
    .option('--record <file>', 'save the games, for "nothanks replay"')
    .option('--overwrite', 'let --record replace a file')
    .action(run);
}
