import { closest, distance } from 'fastest-levenshtein';

const NAME = 'InputError';

/** A mistake in what the caller supplied, as opposed to a fault of the program or the machine. */
export class InputError extends Error {
  override readonly name = NAME;
}

/** In place of `instanceof Error`, which Node's own errors fail in another realm, such as a test under Jest. */
export function isError(value: unknown): value is Error {
  return typeof (value as Partial<Error> | null | undefined)?.message === 'string';
}

/** Also recognises an `InputError` that lost its class on the way from a worker thread. */
export function isInputError(error: unknown): error is Error {
  return isError(error) && error.name === NAME;
}

export function messageOf(error: unknown): string {
  return isError(error) ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return isError(error) && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

const QUOTE_LIMIT = 60;

/** A user's value as it appears in a message: one short line, with control characters escaped. */
export function quote(value: unknown): string {
  if (value === undefined) return 'nothing';
  if (typeof value === 'string') {
    const shown = JSON.stringify(value.length > QUOTE_LIMIT ? `${value.slice(0, QUOTE_LIMIT)}…` : value);
    return shown.replace(/[\p{Cc}\p{Cf}\u00a0]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);
  }
  if (Array.isArray(value)) return `a list of ${value.length}`;
  if (typeof value === 'number' || typeof value === 'boolean') return `${value}`;
  // A large one comes from a file or a request, whose writer has never seen JavaScript's `n`.
  if (typeof value === 'bigint')
    return Number.isSafeInteger(Number(value)) ? `${value}n` : `${Number(value)}`;
  if (value instanceof Promise) return 'a promise';
  if (value === null) return 'null';
  return typeof value === 'object' ? 'an object' : `a ${typeof value}`;
}

/** The sentence ` Did you mean "x"?`, or nothing when no choice is near `word`. */
export function didYouMean(word: string, choices: readonly string[]): string {
  if (choices.length === 0 || word.length > QUOTE_LIMIT) return '';
  const lower = word.toLowerCase();
  const nearest = closest(lower, choices);
  const near = distance(lower, nearest.toLowerCase()) <= Math.max(2, word.length / 3);
  return near ? ` Did you mean "${nearest}"?` : '';
}
