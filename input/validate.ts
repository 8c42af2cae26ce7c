import type { z } from 'zod';
import { didYouMean, InputError, quote } from './errors.js';

type Issue = z.core.$ZodIssue;

/**
 * Checks `value` against `schema`. The error names the field (from `label` on), what it held and what was
 * expected. A schema's own message, from `refine` or `error`, should read "expected …".
 */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  label: string,
): z.output<Schema> {
  const quick = schema.safeParse(value);
  if (quick.success) return quick.data;

  // Only a failure pays for the second pass, which learns the keys that an object would have accepted.
  const error = (issue: z.core.$ZodRawIssue): string | undefined =>
    issue.code === 'unrecognized_keys' ? unknownKey(issue.keys[0], issue.inst) : undefined;
  const { issues } = schema.safeParse(value, { reportInput: true, error }).error ?? quick.error;
  throw new InputError(describe(mostTelling(issues), label));
}

function unknownKey(key: string, schema: z.core.$ZodRawIssue['inst']): string {
  const definition = schema?._zod.def;
  const known = definition && 'shape' in definition ? Object.keys(definition.shape as object) : [];
  return `unknown key ${quote(key)}.${didYouMean(key, known) || ` Expected one of: ${known.join(', ')}.`}`;
}

/** A misspelt key also leaves a field missing, and the spelling is the cause. */
function mostTelling(issues: readonly Issue[]): Issue {
  return issues.find((issue) => issue.code === 'unrecognized_keys') ?? issues[0];
}

function describe(issue: Issue, label: string): string {
  const field = issue.path.reduce<string>(
    (path, key) => (typeof key === 'number' ? `${path}[${key}]` : `${path}.${String(key)}`),
    label,
  );
  if (issue.code === 'unrecognized_keys') return `${field} has an ${issue.message}`;
  if (issue.code === 'invalid_union') {
    const meant = issue.errors.find(([first]) => first.path.length > 0 || !isWrongKind(first));
    if (meant) return describe(mostTelling(meant), field);
  }
  const held = issue.input === undefined ? 'is missing' : `is ${quote(issue.input)}`;
  return `${field} ${held}, ${expectation(issue)}`;
}

function isWrongKind(issue: Issue): boolean {
  return issue.code === 'invalid_type' || issue.code === 'invalid_value';
}

const KINDS: Record<string, string> = {
  int: 'a whole number',
  array: 'a list',
  object: 'an object',
  string: 'text',
  boolean: 'true or false',
};
const UNITS: Record<string, string> = { array: ' items', string: ' characters' };

function expectation(issue: Issue): string {
  if (issue.message.startsWith('expected')) return issue.message;
  switch (issue.code) {
    case 'invalid_type':
      return `expected ${KINDS[issue.expected] ?? `a ${issue.expected}`}`;
    case 'too_small':
      return `expected ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}${UNITS[issue.origin] ?? ''}`;
    case 'too_big':
      return `expected ${issue.inclusive ? 'at most' : 'less than'} ${issue.maximum}${UNITS[issue.origin] ?? ''}`;
    case 'invalid_value':
      return `expected ${issue.values.map(quote).join(' or ')}`;
    case 'invalid_union':
      if (issue.errors.length === 0) break;
      return `expected ${issue.errors.map(([first]) => expectation(first).replace('expected ', '')).join(' or ')}`;
  }
  return issue.message;
}
