import { z } from 'zod';
import { type ReadPosition, readPosition } from '../../env/read-position.js';
import { InputError } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { LIMITS } from '../http/limits.js';
import { blaming, Problem } from '../http/problem.js';
import { actRequestSchema, analyzeRequestSchema, batchRequestSchema } from './schemas.js';

// `readPosition` checks each position's shape, and once is enough.
const unread = z.custom<unknown>((value) => value !== undefined, 'expected a position');
const actSchema = actRequestSchema.extend({ position: unread });
const batchSchema = batchRequestSchema.extend({ positions: z.array(unread) });
const analyzeSchema = analyzeRequestSchema.extend({ position: unread });

/** Several times what the longest game can need. */
const MAX_VALUES = 2000;

/** What is left of `allowance` after counting `value` and all within it. It stops counting below zero. */
function spend(value: unknown, allowance: number): number {
  allowance--;
  if (typeof value !== 'object' || value === null) return allowance;
  const items: unknown[] = Array.isArray(value) ? value : Object.values(value);
  for (let index = 0; index < items.length && allowance >= 0; index++)
    allowance = spend(items[index], allowance);
  return allowance;
}

/** Reads a position from a request. A huge one is refused unread, since zod would list its every fault. */
export function readSentPosition(position: unknown, label: string): ReadPosition {
  return blaming('invalid_position', () => {
    if (spend(position, MAX_VALUES) < 0) {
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
  if (typeof body === 'object' && body !== null && 'hands' in body) {
    throw new Problem('invalid_request', `the body is a bare position, expected ${wrapper}`);
  }
  return blaming('invalid_request', () => validate(schema, body, 'body'));
}

export function readActRequest(body: unknown): z.output<typeof actSchema> {
  return readFields(actSchema, body, '{ "position": … }');
}

export function readBatchRequest(body: unknown): z.output<typeof batchSchema> {
  const positions = typeof body === 'object' && body !== null && 'positions' in body && body.positions;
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
