// `eval`, `compare` and `tournament`, and `replay` for their records.
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ArenaOptions, Opposition } from '../../arena/arena.js';
import type { Comparison } from '../../arena/compare.js';
import type { Evaluation } from '../../arena/evaluate.js';
import type { Tournament } from '../../arena/tournament.js';
import {
  decimal,
  jsonFlag,
  readRulesFlag,
  rulesFlag,
  seedNumber,
  wholeNumber,
  workersFlag,
} from '../flags.js';

interface FieldFlags {
  against?: string[];
  table?: string[][];
}

type ArenaFlags = Omit<ArenaOptions, 'rules'> & FieldFlags & { rules: string; json?: boolean; csv?: boolean };

/** What can be named as an agent, for `--help`. */
const AGENT_KINDS =
  "a bot, a shipped level, a model's folder, a .js file, exec:COMMAND or a URL; NAME=… names it";

/** Names with commas between. In a command, a comma that is within quotes does not count. */
function agentList(text: string): string[] {
  const items = text.matchAll(/(?:^|,)((?:[^,]*?=|\s*)exec:(?:"[^"]*"|'[^']*'|[^,])*|[^,]*)/g);
  return Array.from(items, ([, item]) => item.trim());
}

function addFieldFlags(command: Command, byDefault = 'the baseline bots'): Command {
  return command
    .option(
      '--against <agents>',
      `opponents, separated by commas, or benchmark-1; copies of each fill a table (default: ${byDefault})`,
      (text, earlier?: string[]) => [...(earlier ?? []), ...agentList(text)],
    )
    .option(
      '--table <agents>',
      'different opponents at one table, in the order of play; repeatable',
      (text, earlier?: string[][]) => [...(earlier ?? []), tableOf(text)],
    );
}

function tableOf(text: string): string[] {
  const names = agentList(text);
  if (names.length >= 2 && names.length <= 6) return names;
  throw new InvalidArgumentError('Expected 2 to 6 opponents, such as advice,champion.');
}

/** The `against` option that the flags stand for. */
function fieldOf({ against, table }: FieldFlags): Opposition[] | undefined {
  return against || table ? [...(against ?? []), ...(table ?? [])] : undefined;
}

function addArenaFlags(
  command: Command,
  deals = { help: 'deals against each opponent, each played from every seat', count: 1000 },
): Command {
  return command
    .option('--players <count>', 'players at the table, 3 to 7 (default: 3)', wholeNumber)
    .addOption(rulesFlag())
    .option('--hidden-chips', "show no player the others' chips, or the history")
    .option(
      '--temperature <number>',
      'at 1, models follow their probabilities (default: 0, the likeliest move)',
      decimal,
    )
    .option('--deals <count>', deals.help, wholeNumber, deals.count)
    .option(
      '--series <count>',
      'games in a row by the same players, up to 10, who see the earlier ones',
      wholeNumber,
    )
    .option('--totals', 'the lowest total score wins a series')
    .option(
      '--seed <number>',
      'fixes the deals (default: 1, or a fresh one if a file, a program or a URL plays)',
      seedNumber,
    )
    .addOption(workersFlag())
    .addOption(jsonFlag());
}

function addOutputFlags(command: Command): Command {
  return command
    .addOption(new Option('--csv', 'print the table for a spreadsheet').conflicts(['json', 'explain']))
    .option('--record <file>', 'save the games, for "nothanks replay"')
    .option('--overwrite', 'let --record replace a file');
}

/** Plays with the options that the flags stand for, under a progress bar if stderr is a terminal. */
async function contest<Result>(
  { json: _json, csv: _csv, rules, against, table, ...flags }: ArenaFlags,
  play: (options: ArenaOptions & { against?: Opposition[] }) => Promise<Result>,
): Promise<Result> {
  const { warn, withProgress } = await import('../print.js');
  const options = {
    ...flags,
    against: fieldOf({ against, table }),
    rules: await readRulesFlag(rules),
    onWarning: warn,
  };
  return withProgress('games', (onProgress) => play({ ...options, onProgress }));
}

type Printers = typeof import('../print-standings.js');

/** Prints a result in the form that the flags ask for. */
async function report(
  result: Evaluation | Comparison | Tournament,
  { json, csv, seed = 1 }: ArenaFlags,
  print: (printers: Printers) => void,
): Promise<void> {
  const { note, printJson, say } = await import('../print.js');
  if (json) return printJson(result);
  if (csv && 'version' in result) (await import('../print-csv.js')).printCsv(result);
  else print(await import('../print-standings.js'));
  // It is told only now, so that no bot could know it.
  if (result.seed !== seed)
    (csv ? note : say)(`The deals were drawn afresh. To play them again, add --seed ${result.seed}.`);
}

async function runEval(agent: string, flags: ArenaFlags): Promise<void> {
  const { evaluate } = await import('../../arena/evaluate.js');
  const result = await contest(flags, (options) => evaluate({ ...options, agent }));
  await report(result, flags, ({ printEvaluation }) => printEvaluation(result, flags.table !== undefined));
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
  addOutputFlags(command).action(runEval);
}

async function runCompare(a: string, b: string, flags: ArenaFlags & { margin: number }): Promise<void> {
  const { compare } = await import('../../arena/compare.js');
  const result = await contest(flags, (options) => compare({ ...options, agents: [a, b] }));
  await report(result, flags, ({ printComparison }) => printComparison(result, flags.margin));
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

async function runTournament(agents: string[], flags: ArenaFlags): Promise<void> {
  const { tournament } = await import('../../arena/tournament.js');
  const { note, say, shellWord } = await import('../print.js');
  // A log has no bar, so it names each slow entrant once.
  const named = new Set<string | undefined>([undefined]);
  const nameSlowest: ArenaOptions['onProgress'] = (_played, _games, slowest) => {
    if (!named.has(slowest)) note(`The games are held up by ${slowest}.`);
    named.add(slowest);
  };
  const result = await contest(flags, ({ onProgress = nameSlowest, ...options }) =>
    tournament({ ...options, agents, onProgress }),
  );
  await report(result, flags, ({ printTournament }) => printTournament(result));
  if (result.disqualified.length > 0)
    throw new Error(`disqualified ${result.disqualified.map(({ agent }) => agent).join(', ')}`);
  if (flags.json || flags.csv || result.against) return;
  say('', 'These figures hold only among these agents. To learn which of two is better against others, run:');
  say(`  nothanks compare ${agents.length === 2 ? agents.map(shellWord).join(' ') : 'A B'}`);
}

export function addTournament(program: Command): void {
  const command = program
    .command('tournament')
    .description('rate agents against each other, or a whole field against the same opponents')
    .argument('<agents...>', `2 to 32, or 1 to 200 with --against, each ${AGENT_KINDS}`);
  addOutputFlags(addArenaFlags(addFieldFlags(command, 'the other entrants'))).action(runTournament);
}

async function listGames(file: string, json?: boolean): Promise<void> {
  const { readRecords } = await import('../../arena/records/reader.js');
  const { describeRecord } = await import('../print-games.js');
  const { printJson, say } = await import('../print.js');
  const listed: object[] = [];
  let number = 0;
  for await (const record of readRecords(file)) {
    const { deal, agents, scores, series, totals } = record;
    number++;
    if (json) listed.push({ number, deal, agents, scores, series, totals });
    else say(describeRecord(record, number));
  }
  if (json) printJson(listed);
}

async function runReplay(
  file: string,
  flags: { game: number; list?: boolean; json?: boolean },
): Promise<void> {
  if (flags.list) return listGames(file, flags.json);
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
    .addOption(new Option('--list', 'print a line for each game instead').conflicts('game'))
    .addOption(jsonFlag())
    .action(runReplay);
}
