import { InputError, quote } from '../input/errors.js';

export const ACTIONS = ['pass', 'take'] as const;
export const PASS = 0;
export const TAKE = 1;

/** A move. As numbers, `pass` is 0 and `take` is 1. */
export type Action = (typeof ACTIONS)[number];

/** Whether `action`, by name or by number, is a take. Anything that is no action is an error. */
export function isTake(action: unknown): boolean {
  if (action === TAKE || action === 'take') return true;
  if (action === PASS || action === 'pass') return false;
  throw new InputError(`the action is ${quote(action)}, expected "pass" (0) or "take" (1)`);
}

export function actionOf(take: boolean): Action {
  return take ? 'take' : 'pass';
}
