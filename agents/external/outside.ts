// What all outside bots share, whether they are a file, a program or a server.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { Action } from '../../env/action.js';
import type { AsyncAgent } from '../../env/agent.js';
import type { Position } from '../../env/position.js';
import { InputError } from '../../input/errors.js';

/** The terms on which a bot in a process or on a server plays. */
export interface OutsideOptions {
  /** Seconds that it has to answer. */
  readonly timeout: number;
  /** For its coin tosses. It may be the seed of the deals, since a bot gets only what `botSeed` makes of it. */
  readonly seed: number;
  /** Sent to a server. Default 0. */
  readonly temperature?: number;
}

export const DEFAULT_TIMEOUT = 10;

export const timeoutSchema = z.number().positive().max(86_400).default(DEFAULT_TIMEOUT);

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

/** The error for a URL where a move is needed at once. */
export function needsWaiting(): InputError {
  return new InputError(
    'an agent at a URL answers in its own time, so it can play only in an evaluation or a tournament',
  );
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
    seed: number,
  ) {
    this.nextSeed = botSeed(seed);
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
