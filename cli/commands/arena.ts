// `eval`, `compare` and `tournament`, and `replay` for their records.
import type { Command } from 'commander';
import {
  addArenaFlags,
  addFieldFlags,
  addRecordFlags,
  AGENT_KINDS,
  type ArenaFlags,
  type FieldFlags,
  fieldOf,
  type RecordFlags,
  withArenaOptions,
} from '../arena-flags.js';
import { decimal, jsonFlag, wholeNumber } from '../flags.js';

interface EvalFlags extends ArenaFlags, FieldFlags, RecordFlags {
  outnumber?: boolean;
  history: boolean;
  explain?: boolean;
}

async function runEval(agent: string, flags: EvalFlags): Promise<void> {
  const { evaluate } = await import('../../arena/evaluate.js');
  const { printEvaluation, printSeed } = await import('../print-standings.js');
  const { printJson } = await import('../print.js');
  const { outnumber, history, record, overwrite, explain } = flags;
  const evaluation = await withArenaOptions(flags, (options) =>
    evaluate({ ...options, agent, against: fieldOf(flags), outnumber, history, record, overwrite, explain }),
  );
  if (flags.json) return printJson(evaluation);
  printEvaluation(evaluation, flags.table !== undefined);
  printSeed(evaluation.seed, flags.seed);
}

export function addEval(program: Command): void {
  const command = program
    .command('eval')
    .description('measure an agent against opponents, and show where it loses')
    .argument('<agent>', AGENT_KINDS);
  addArenaFlags(addFieldFlags(command))
    .option('--outnumber', 'seat copies of the agent against one opponent')
    .option('--no-history', "leave the history out of the agent's positions")
    .option('--explain', "also show the agent's costliest kinds of decision, with a position for each");
  addRecordFlags(command).action(runEval);
}

interface CompareFlags extends ArenaFlags, FieldFlags {
  margin: number;
}

async function runCompare(a: string, b: string, flags: CompareFlags): Promise<void> {
  const { compare } = await import('../../arena/compare.js');
  const { printComparison, printSeed } = await import('../print-standings.js');
  const { printJson } = await import('../print.js');
  const comparison = await withArenaOptions(flags, (options) =>
    compare({ ...options, agents: [a, b], against: fieldOf(flags), margin: flags.margin }),
  );
  if (flags.json) return printJson(comparison);
  printComparison(comparison, flags.margin);
  printSeed(comparison.seed, flags.seed);
}

export function addCompare(program: Command): void {
  const command = program
    .command('compare')
    .description('tell whether A is better than B against a field of opponents, in as few games as will do')
    .argument('<A>', `the new version: ${AGENT_KINDS}`)
    .argument('<B>', 'the old version');
  const deals = { help: 'the most deals against each opponent', count: 20_000 };
  addArenaFlags(addFieldFlags(command), deals)
    .option('--margin <share>', 'a difference in win share that is too small to matter', decimal, 0.01)
    .action(runCompare);
}

async function runTournament(agents: string[], flags: ArenaFlags & RecordFlags): Promise<void> {
  const { tournament } = await import('../../arena/tournament.js');
  const { printSeed, printTournament } = await import('../print-standings.js');
  const { printJson, say, shellWord } = await import('../print.js');
  const { record, overwrite } = flags;
  const result = await withArenaOptions(flags, (options) =>
    tournament({ ...options, agents, record, overwrite }),
  );
  if (flags.json) {
    printJson(result);
  } else {
    printTournament(result, flags.players ?? 3);
    printSeed(result.seed, flags.seed);
  }
  if (result.disqualified.length > 0)
    throw new Error(`disqualified ${result.disqualified.map(({ agent }) => agent).join(', ')}`);
  if (flags.json) return;
  say('', 'These figures hold only among these agents. To learn which of two is better against others, run:');
  say(`  nothanks compare ${agents.length === 2 ? agents.map(shellWord).join(' ') : 'A B'}`);
}

export function addTournament(program: Command): void {
  const command = program
    .command('tournament')
    .description('rate agents at mixed tables, and play each against copies of every other')
    .argument('<agents...>', `two or more, each ${AGENT_KINDS}`);
  addRecordFlags(addArenaFlags(command)).action(runTournament);
}

async function runReplay(file: string, flags: { game: number; json?: boolean }): Promise<void> {
  const { movesOf } = await import('../../arena/records/format.js');
  const { findRecord } = await import('../../arena/records/reader.js');
  const { printRecord } = await import('../print-games.js');
  const { printJson } = await import('../print.js');
  const record = await findRecord(file, flags.game);
  if (flags.json) printJson({ ...record, moves: movesOf(record) });
  else printRecord(record, flags.game);
}

export function addReplay(program: Command): void {
  program
    .command('replay')
    .description('print a recorded game, move by move')
    .argument('<file>', 'a file that --record wrote')
    .option('--game <number>', 'which game, counting from 1', wholeNumber, 1)
    .addOption(jsonFlag())
    .action(runReplay);
}
