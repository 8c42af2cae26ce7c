import * as z from 'zod';
import { isAmbiguousCount, parseCount } from './count.js';

type Schema = z.core.$ZodType;

/** An object with keys, as opposed to a list, null or a scalar. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/**
 * Rewrites the other ways in which people and other languages write a value into the one that `schema` describes:
 *
 * - `null` for an optional field is absent, and for a list that must be there it is empty;
 * - one item stands for a list of one;
 * - `a.b: 1` stands for `a: { b: 1 }`;
 * - a number may be written `1_000` or `12M`.
 *
 * Whatever fits none of these is left as it is, for the schema to refuse. `value` itself is not changed. These forms
 * hold for every file, request and option, so one walk of the schema is shorter than a `z.preprocess` on each field.
 */
export function normalize(schema: Schema, value: unknown): unknown {
  if (value === undefined) return value;
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault) {
    if (value !== null) return normalize(schema.unwrap(), value);
    return z.validate(schema.unwrap(), null) ? null : undefined;
  }
  if (schema instanceof z.ZodNullable) return value === null ? null : normalize(schema.unwrap(), value);
  if (schema instanceof z.ZodReadonly) return normalize(schema.unwrap(), value);
  if (schema instanceof z.ZodPipe)
    return normalize(schema.in instanceof z.ZodTransform ? schema.out : schema.in, value);
  if (schema instanceof z.ZodUnion) return normalizeUnion(schema.options, value);
  if (schema instanceof z.ZodObject && isRecord(value)) return normalizeObject(schema.shape, value);
  if (schema instanceof z.ZodArray) return normalizeList(schema, value);
  if (schema instanceof z.ZodNumber && typeof value === 'string') return readNumber(schema, value) ?? value;
  return value;
}

function normalizeUnion(options: readonly Schema[], value: unknown): unknown {
  if (options.some((option) => z.validate(option, value))) return value;
  const readings = options.map((option) => normalize(option, value));
  const fitting = readings.find((reading, index) => z.validate(options[index], reading));
  return fitting ?? readings.find((reading) => reading !== value) ?? value;
}

function normalizeObject(shape: z.core.$ZodShape, value: Record<string, unknown>): object {
  const fields = { ...value };
  const keys = Object.keys(value);
  for (const [name, field] of Object.entries(shape)) {
    let given = value[name];
    const group = given ?? {};
    if (isRecord(group)) {
      const inner = (key: string): string => key.slice(name.length + 1);
      // A key that is given both ways stays, to be refused.
      const dotted = keys.filter((key) => key.startsWith(`${name}.`) && !Object.hasOwn(group, inner(key)));
      if (dotted.length > 0)
        given = { ...group, ...Object.fromEntries(dotted.map((key) => [inner(key), value[key]])) };
      for (const key of dotted) delete fields[key];
    }
    fields[name] = normalize(field, given);
    if (fields[name] === undefined) delete fields[name];
  }
  return fields;
}

function normalizeList(list: z.ZodArray, value: unknown): unknown {
  if (Array.isArray(value)) return value.map((item: unknown) => normalize(list.element, item) ?? item);
  const items = value === null ? [] : [normalize(list.element, value)];
  return z.validate(list, items) ? items : value;
}

/** Text that JSON could have held as a number stays text, since the quotes around it are then a mistake. */
function readNumber({ format }: z.ZodNumber, text: string): number | undefined {
  if (isAmbiguousCount(text)) return format?.includes('int') ? undefined : Number(text);
  if (!Number.isNaN(Number(text))) return undefined;
  const decimal = Number(text.replace(/(?<=\d)_(?=\d)/g, ''));
  return parseCount(text) ?? (Number.isFinite(decimal) ? decimal : undefined);
}
