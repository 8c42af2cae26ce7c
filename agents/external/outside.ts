// What all outside bots share, whether they are a file, a program or a server.
import { createHash } from 'node:crypto';
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';
import * as z from 'zod';
import type { Action } from '../../env/action.js';
import type { AsyncAgent, RandomSource } from '../../env/agent.js';
import type { Position } from '../../env/position.js';
import { InputError, quote } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { importFunction } from '../../io/user-module.js';

/** The terms on which a bot in a process or on a server plays. */
export interface OutsideOptions {
  /** Seconds that it has to answer. Default: the command's `--timeout`, or 10. */
  readonly timeout?: number;
  /** For its coin tosses. It may be the seed of the deals, since a bot gets only what `botSeed` makes of it. */
  readonly seed?: number;
  /** Sent to a server. Default 0. */
  readonly temperature?: number;
}

export const DEFAULT_TIMEOUT = 10;
const TIMEOUT_KEY = 'nothanks-rl timeout';

/** Seconds that a process has for its start, beyond the timeout. */
export const START_SECONDS = 5;

export const timeoutSchema = z
  .number()
  .positive()
  .max(86_400)
  .default(() => (getEnvironmentData(TIMEOUT_KEY) as number | undefined) ?? DEFAULT_TIMEOUT);

/** Carries `--timeout` to every bot that the command starts, on any thread. */
export function setDefaultTimeout(seconds: number): void {
  setEnvironmentData(TIMEOUT_KEY, validate(timeoutSchema, seconds, '--timeout'));
}

/** What an `AgentError` says of a bot that ran out of time. */
export function timedOut(timeout: number): string {
  return `timed out after ${timeout} s`;
}

/**
 * A seed that a bot may be told. It is a hash, because `Random` can be run backwards to its seed. It has 30 bits,
 * so that a count can be added to it within any language's integers.
 */
export function botSeed(seed: number, ...labels: number[]): number {
  return createHash('sha256').update(`bot ${seed} ${labels.join()}`).digest().readUInt32BE() >>> 2;
}

/** A command is malformed or names no program. That is the mistake of whoever typed it, and no bot's. */
export class CommandError extends InputError {}

/** Splits a command at spaces that are outside quotes. Nothing else is special, so Windows paths stay whole. */
export function splitCommand(command: string): string[] {
  const quoted = /"([^"]*)"|'([^']*)'/g;
  if (/["']/.test(command.replace(quoted, '')))
    throw new CommandError(`the command ${quote(command)} has a quote that is never closed`);
  const words = command.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g);
  if (!words) throw new CommandError('"exec:" needs a command, as in "exec:python3 bot.py"');
  return words.map((word) => word.replace(quoted, '$1$2'));
}

/** The default export of a user's file. Whoever calls it checks the answer. */
export type Bot = (position: Position, random: RandomSource) => unknown;

export function importBot(path: string): Promise<Bot> {
  return importFunction('bot', path, 'from a position to an action');
}

export function isForced({ chips, player }: Position): boolean {
  return chips[player] === 0;
}

/** A bot in a process or on a server. It is asked only where it has a choice, and with a seed for each position. */
export abstract class OutsideAgent implements AsyncAgent {
  /** For a caller that gives no seeds. */
  private nextSeed: number;

  constructor(
    readonly name: string,
    protected readonly options: Required<OutsideOptions>,
  ) {
    this.nextSeed = botSeed(options.seed);
  }

  async actBatch(positions: readonly Position[], seeds?: readonly number[]): Promise<Action[]> {
    const actions = positions.map((): Action => 'take');
    const choices = [...positions.keys()].filter((at) => !isForced(positions[at]));
    if (choices.length === 0) return actions;
    const answers = await this.ask(
      choices.map((at) => positions[at]),
      choices.map((at) => seeds?.[at] ?? this.nextSeed++),
    );
    choices.forEach((at, index) => (actions[at] = answers[index]));
    return actions;
  }

  abstract close(): Promise<void>;

  protected abstract ask(positions: readonly Position[], seeds: readonly number[]): Promise<Action[]>;
}
