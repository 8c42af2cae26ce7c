import { z } from 'zod';
import { type ReadPosition, readPosition } from '../../env/read-position.js';
import { InputError } from '../../input/errors.js';
import { isRecord } from '../../input/normalize.js';
import { validate } from '../../input/validate.js';
import { Problem, withProblemCode } from '../http/problem.js';
import { actRequestSchema, analyzeRequestSchema, batchRequestSchema, LIMITS } from './schemas.js';

// `readPosition` checks each position's shape, and once is enough.
const unread = z.custom<unknown>((value) => value !== undefined, 'expected a position');
const actSchema = actRequestSchema.extend({ position: unread });
const batchSchema = batchRequestSchema.extend({ positions: z.array(unread) });
const analyzeSchema = analyzeRequestSchema.extend({ position: unread });

/** Several times what the longest game can need. */
const MAX_VALUES = 2000;

/** How many values `value` is made of, itself included. It stops counting past `limit`. */
function countValues(value: unknown, limit: number): number {
  let count = 1;
  if (typeof value !== 'object' || value === null) return count;
  const items: unknown[] = Array.isArray(value) ? value : Object.values(value);
  for (let index = 0; index < items.length && count <= limit; index++)
    count += countValues(items[index], limit - count);
  return count;
}

/** Reads a position from a request. A huge one is refused unread, since zod would list its every fault. */
export function readSentPosition(position: unknown, label: string): ReadPosition {
  return withProblemCode('invalid_position', () => {
    if (countValues(position, MAX_VALUES) > MAX_VALUES) {
      throw new InputError(`${label} holds over ${MAX_VALUES} values, far more than any game has`);
    }
    return readPosition(position, label);
  });
}

function readFields<Schema extends z.ZodType>(
  schema: Schema,
  body: unknown,
  wrapper: string,
): z.output<Schema> {
  if (isRecord(body) && 'hands' in body) {
    throw new Problem('invalid_request', `the body is a bare position, expected ${wrapper}`);
  }
  if (isRecord(body) && countValues({ ...body, position: null, positions: null }, MAX_VALUES) > MAX_VALUES) {
    throw new Problem('invalid_request', `the body holds over ${MAX_VALUES} values beside its positions`);
  }
  return withProblemCode('invalid_request', () => validate(schema, body, 'body'));
}

export function readActRequest(body: unknown): z.output<typeof actSchema> {
  return readFields(actSchema, body, '{ "position": … }');
}

export function readBatchRequest(body: unknown): z.output<typeof batchSchema> {
  const positions = isRecord(body) && body.positions;
  if (Array.isArray(positions) && positions.length > LIMITS.positions) {
    throw new Problem(
      'batch_too_large',
      `the batch has ${positions.length} positions, expected at most ${LIMITS.positions}`,
    );
  }
  return readFields(batchSchema, body, '{ "positions": [ … ] }');
}

export function readAnalyzeRequest(body: unknown): z.output<typeof analyzeSchema> {
  return readFields(analyzeSchema, body, '{ "position": … }');
}
