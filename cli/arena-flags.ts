// What `eval` and `tournament` share.
import { type Command, InvalidArgumentError } from 'commander';
import type { ArenaOptions } from '../arena/options.js';
import {
  jsonFlag,
  playersFlag,
  readRulesFlag,
  rulesFlag,
  seedFlag,
  wholeNumber,
  workersFlag,
} from './flags.js';

export interface ArenaFlags {
  players: number;
  rules: string;
  deals: number;
  seed: number;
  workers?: number;
  timeout?: number;
  json?: boolean;
}

function seconds(text: string): number {
  if (!/^\d*\.?\d+$/.test(text))
    throw new InvalidArgumentError('Expected a number of seconds, such as 30 or 0.5.');
  return Number(text);
}

export function addArenaFlags(command: Command): Command {
  return command
    .addOption(playersFlag())
    .addOption(rulesFlag())
    .option('--deals <count>', 'deals in each match, each played from every seat', wholeNumber, 1000)
    .addOption(seedFlag())
    .addOption(workersFlag())
    .option('--timeout <seconds>', "time for a bot file's move or a URL's reply (default: 10)", seconds)
    .addOption(jsonFlag());
}

/** Calls `play` with the options that the flags stand for, under a progress bar if stderr is a terminal. */
export async function withArenaOptions<Result>(
  { players, rules, deals, seed, workers, timeout }: ArenaFlags,
  play: (options: ArenaOptions) => Promise<Result>,
): Promise<Result> {
  const options = { players, rules: await readRulesFlag(rules), deals, seed, workers, timeout };
  if (!process.stderr.isTTY) return play(options);
  const { SingleBar } = await import('cli-progress');
  const format = '{bar} {value} of {total} games, {eta_formatted} left';
  // With `linewrap`, the bar changes no terminal setting that Ctrl-C would leave behind.
  const bar = new SingleBar({ format, clearOnComplete: true, linewrap: true, etaBuffer: 200 });
  const onProgress = (played: number, games: number): void =>
    bar.isActive ? bar.update(played) : bar.start(games, played);
  return play({ ...options, onProgress }).finally(() => bar.stop());
}
