// What `eval`, `compare` and `tournament` share.
import { type Command, InvalidArgumentError } from 'commander';
import type { ArenaOptions, Opposition } from '../arena/arena.js';
import {
  decimal,
  jsonFlag,
  readRulesFlag,
  rulesFlag,
  seedNumber,
  wholeNumber,
  workersFlag,
} from './flags.js';

export interface ArenaFlags {
  players?: number;
  rules: string;
  deals: number;
  seed?: number;
  workers?: number;
  temperature?: number;
  hiddenChips?: boolean;
  json?: boolean;
}

export interface FieldFlags {
  against?: string[];
  table?: string[][];
}

/** What can be named as an agent, for `--help`. */
export const AGENT_KINDS =
  "a bot, a shipped level, a model's folder, a .js file, exec:COMMAND or a URL; NAME=… names it";

/** Names with commas between. In a command, a comma that is within quotes does not count. */
function agentList(text: string): string[] {
  const items = text.matchAll(/(?:^|,)((?:[^,]*?=|\s*)exec:(?:"[^"]*"|'[^']*'|[^,])*|[^,]*)/g);
  return Array.from(items, ([, item]) => item.trim());
}

export function addFieldFlags(command: Command): Command {
  return command
    .option(
      '--against <agents>',
      'opponents, separated by commas, or benchmark-1; copies of each fill a table (default: the baseline bots)',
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
export function fieldOf({ against, table }: FieldFlags): Opposition[] | undefined {
  return against || table ? [...(against ?? []), ...(table ?? [])] : undefined;
}

export function addArenaFlags(
  command: Command,
  deals = { help: 'deals in each match, each played from every seat', count: 1000 },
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
      '--seed <number>',
      'fixes the deals (default: 1, or a fresh one if a file, a program or a URL plays)',
      seedNumber,
    )
    .addOption(workersFlag())
    .addOption(jsonFlag());
}

export interface RecordFlags {
  record?: string;
  overwrite?: boolean;
}

export function addRecordFlags(command: Command): Command {
  return command
    .option('--record <file>', 'save the games, for "nothanks replay"')
    .option('--overwrite', 'let --record replace a file');
}

/** Calls `play` with the options that the flags stand for, under a progress bar if stderr is a terminal. */
export async function withArenaOptions<Result>(
  { players, rules, deals, seed, workers, temperature, hiddenChips }: ArenaFlags,
  play: (options: ArenaOptions) => Promise<Result>,
): Promise<Result> {
  const { warn, withProgress } = await import('./print.js');
  const options = {
    onWarning: warn,
    players,
    rules: await readRulesFlag(rules),
    deals,
    seed,
    workers,
    temperature,
    hiddenChips,
  };
  return withProgress('games', (onProgress) => play({ ...options, onProgress }));
}
