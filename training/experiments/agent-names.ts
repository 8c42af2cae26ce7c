import { isBuiltIn } from '../../agents/spec.js';
import { InputError, quote } from '../../input/errors.js';

export { modelBehind } from './evaluation.js';

/** Refuses every name that would make the machine loading it read a path, run a file or call a server. */
export function checkBuiltIn(name: string): void {
  if (isBuiltIn(name)) return;
  throw new InputError(
    `the agent ${quote(name)} cannot go through a queue: a job holds built-in agents and whole models, never a module, a URL or a path`,
  );
}
