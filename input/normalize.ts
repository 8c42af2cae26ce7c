import { z } from 'zod';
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
 * Whatever fits none of these is left as it is, for the schema to refuse. `value` itself is not changed.
 */
export function normalize(schema: Schema, value: unknown): unknown {
  if (value === undefined) return value;
  const { def } = (schema as z.core.$ZodTypes)._zod;
  switch (def.type) {
    case 'optional':
    case 'default':
    case 'prefault':
      if (value === null) return z.validate(def.innerType, null) ? null : undefined;
      return normalize(def.innerType, value);
    case 'nullable':
      return value === null ? null : normalize(def.innerType, value);
    case 'readonly':
      return normalize(def.innerType, value);
    case 'pipe':
      return normalize(def.in._zod.def.type === 'transform' ? def.out : def.in, value);
    case 'union':
      return normalizeUnion(def.options, value);
    case 'object':
      return isSmallRecord(value) ? normalizeObject(def.shape, value) : value;
    case 'array':
      return normalizeList(schema, def.element, value);
    case 'number':
      return typeof value === 'string' ? (readNumber(value, isWhole(schema)) ?? value) : value;
    default:
      return value;
  }
}

function normalizeUnion(options: readonly Schema[], value: unknown): unknown {
  if (options.some((option) => z.validate(option, value))) return value;
  const readings = options.map((option) => normalize(option, value));
  const fitting = readings.find((reading, index) => z.validate(options[index], reading));
  return fitting ?? readings.find((reading) => reading !== value) ?? value;
}

/** More keys than any schema has. An object with more is refused anyway, and copying it again and again takes time. */
const MAX_KEYS = 64;

function isSmallRecord(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && Object.keys(value).length <= MAX_KEYS;
}

function normalizeObject(shape: z.core.$ZodShape, value: Record<string, unknown>): object {
  const fields = { ...value };
  for (const key of Object.keys(value)) {
    const [, head, rest] = /^(\w+)\.(.+)$/.exec(key) ?? [];
    if (!Object.hasOwn(shape, head)) continue;
    const group = fields[head] ?? {};
    // A key that is given both ways stays, to be refused.
    if (!isSmallRecord(group) || Object.hasOwn(group, rest)) break;
    fields[head] = { ...group, [rest]: value[key] };
    delete fields[key];
  }
  for (const [key, field] of Object.entries(shape)) {
    const normal = normalize(field, fields[key] ?? value[key]);
    if (normal === undefined) delete fields[key];
    else fields[key] = normal;
  }
  return fields;
}

function normalizeList(list: Schema, element: Schema, value: unknown): unknown {
  if (Array.isArray(value)) return value.map((item: unknown) => normalize(element, item) ?? item);
  const items = value === null ? [] : [normalize(element, value)];
  return z.validate(list, items) ? items : value;
}

function isWhole(schema: Schema): boolean {
  return schema instanceof z.ZodNumber && (schema.format?.includes('int') ?? false);
}

/** Text that JSON could have held as a number stays text, since the quotes around it are then a mistake. */
function readNumber(text: string, whole: boolean): number | undefined {
  if (isAmbiguousCount(text)) return whole ? undefined : Number(text);
  if (!Number.isNaN(Number(text))) return undefined;
  const decimal = Number(text.replace(/(?<=\d)_(?=\d)/g, ''));
  return parseCount(text) ?? (Number.isFinite(decimal) ? decimal : undefined);
}
