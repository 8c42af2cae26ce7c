import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { decodeText } from '../../input/bytes.js';
import { codeOf, InputError, messageOf } from '../../input/errors.js';
import { validateExact } from '../../input/validate.js';
import { unreadable } from '../../io/documents.js';

export const METRICS_FILE = 'metrics.jsonl';

/** One line of `metrics.jsonl`. */
const metricsSchema = z.object({
  iteration: z.int(),
  /** Steps played so far. */
  steps: z.int(),
  /** Games finished in this iteration. */
  games: z.int(),
  policyLoss: z.number(),
  valueLoss: z.number(),
  entropy: z.number(),
  kl: z.number(),
  clipFraction: z.number(),
  /** The means of the terms of a loss of your own, and with a teacher, of `imitation`. */
  terms: z.record(z.string(), z.number()).optional(),
  explainedVariance: z.number(),
  learningRate: z.number(),
  /** The round, from 1, if the iteration trained a best response. The figures above are then that one's. */
  response: z.int().optional(),
  /** By opponent, on fixed deals. Present in the iterations that were evaluated. */
  winShares: z.record(z.string(), z.number()).optional(),
  /** Training time so far, over all resumptions. */
  seconds: z.number(),
  stepsPerSecond: z.number(),
  /** Seconds of this iteration, by phase. */
  phases: z.object({ rollout: z.number(), gradient: z.number(), optimizer: z.number() }),
});

/** What a run logs after each iteration. */
export type Metrics = z.output<typeof metricsSchema>;

/** The lines of `metrics.jsonl`, less a last one that is cut short, as while a run is writing it. */
export function linesOf(file: Uint8Array, path: string): string[] {
  const lines = decodeText(file, path).split(/\r\n?|\n/);
  return /"stepsPerSecond":\s*\d+\s*\}/.test(lines[lines.length - 1]) ? lines : lines.slice(0, -1);
}

/** The bytes of one of a run's logs. A run that has none yet has an empty one. */
export function readLog(path: string): Promise<Buffer> {
  return readFile(path).catch((error: unknown) => {
    if (codeOf(error) === 'ENOENT') return Buffer.alloc(0);
    throw unreadable(path, error);
  });
}

/** The metrics of the run in `folder`. A damaged line is an error. */
export async function readMetrics(folder: string): Promise<Metrics[]> {
  const path = join(folder, METRICS_FILE);
  return linesOf(await readLog(path), path).flatMap((line, index) => {
    try {
      return line.trim() === '' ? [] : validateExact(metricsSchema, JSON.parse(line), 'metrics');
    } catch (error) {
      throw new InputError(`line ${index + 1} of ${path} is damaged: ${messageOf(error)}`);
    }
  });
}
