import * as z from 'zod';
import { isAmbiguousCount } from './count.js';
import { didYouMean, InputError, quote } from './errors.js';
import { normalize } from './normalize.js';

type Issue = z.core.$ZodIssue;

/**
 * Checks `value` against `schema`, and gives it in the schema's own form: see `normalize` for the others that are
 * taken. The error names the field (from `label` on), what it held and what was expected. A schema's own message,
 * from `refine` or `error`, should read "expected …".
 */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  label: string,
): z.output<Schema> {
  const quick = schema.safeParse(value);
  return quick.success ? quick.data : validateExact(schema, normalize(schema, value), label);
}

/** As `validate`, for what a program has to give in exactly the schema's form. */
export function validateExact<Schema extends z.ZodType>(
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

/** Refuses parsed data that is too deep or too large. What is shared counts each time, so a cycle is too deep. */
export function checkSize(data: unknown, label: string, { depth = 64, values = 100_000 } = {}): void {
  let count = 0;
  const visit = (value: unknown, level: number): void => {
    if (++count > values) throw new InputError(`${label} holds more than ${values} values`);
    if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return;
    if (level > depth) throw new InputError(`${label} is nested more than ${depth} levels deep`);
    for (const item of Array.isArray(value) ? value : Object.values(value)) visit(item, level + 1);
  };
  visit(data, 1);
}

/** An optional function, of which only the type can say more. */
export function callback<Callback>(): z.ZodOptional<z.ZodType<Callback, Callback>> {
  return z.custom<Callback>((value) => typeof value === 'function', 'expected a function').optional();
}

function unknownKey(key: string, schema: z.core.$ZodRawIssue['inst']): string {
  const known = schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
  return `unknown key ${quote(key)}.${didYouMean(key, known) || ` Expected one of: ${known.join(', ')}.`}`;
}

/** A misspelt key also leaves a field missing, and the spelling is the cause. */
function mostTelling(issues: readonly Issue[]): Issue {
  return issues.find((issue) => issue.code === 'unrecognized_keys') ?? issues[0];
}

/** The name of the field `key` of `parent`. The key may be a user's own text. */
export function fieldOf(parent: string, key: PropertyKey): string {
  return typeof key === 'string' && /^[\w.]{1,60}$/.test(key)
    ? `${parent}.${key}`
    : `${parent}[${quote(key)}]`;
}

function describe(issue: Issue, label: string): string {
  const field = issue.path.reduce(fieldOf, label);
  if (issue.code === 'unrecognized_keys') return `${field} has an ${issue.message}`;
  if (issue.code === 'invalid_union') {
    const meant = issue.errors.find(([first]) => first.path.length > 0 || !isWrongKind(first));
    if (meant) return describe(mostTelling(meant), field);
  }
  const held = issue.input === undefined ? 'is missing' : `is ${quote(issue.input)}`;
  return `${field} ${held}, ${expectation(issue)}${spellingHint(issue)}`;
}

/** How to write a number that came as text. Commas, points and spaces mean different things in different countries. */
function spellingHint({ input, code }: Issue): string {
  if (code !== 'invalid_type' || typeof input !== 'string' || !/^-?\d[\d,.'\s]{0,40}$/.test(input)) return '';
  if (isAmbiguousCount(input))
    return `. It could mean ${Number(input)} or ${1000 * Number(input)}: write one of those`;
  if (Number.isFinite(Number(input))) return '. Write a number without quotes';
  return '. Write a large number as 1000, 1_000 or 1k, a fraction as 0.5, and a list as [3, 4]';
}

function isWrongKind(issue: Issue): boolean {
  return issue.code === 'invalid_type' || issue.code === 'invalid_value';
}

const KINDS: Record<string, string> = {
  int: 'a whole number',
  array: 'a list',
  tuple: 'a list',
  object: 'an object',
  record: 'an object',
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
  return issue.message.startsWith('Invalid') ? 'which is not allowed there' : issue.message;
}
