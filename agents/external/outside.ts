import { z } from 'zod';
import { InputError } from '../../input/errors.js';

/** The terms on which a bot in a thread or on a server plays. */
export interface OutsideOptions {
  /** Seconds that it has to answer. */
  readonly timeout: number;
  /** For its coin tosses. */
  readonly seed: number;
}

export const DEFAULT_TIMEOUT = 10;

export const timeoutSchema = z.number().positive().max(86_400).default(DEFAULT_TIMEOUT);

/** What an `AgentError` says of a bot that ran out of time. */
export function timedOut(timeout: number): string {
  return `timed out after ${timeout} s`;
}

/** The error for a URL where a move is needed at once. */
export function needsWaiting(): InputError {
  return new InputError(
    'an agent at a URL answers in its own time, so it can play only in an evaluation or a tournament',
  );
}
