import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { decodeText } from '../../input/bytes.js';
import { codeOf, InputError, messageOf } from '../../input/errors.js';
import { validateExact } from '../../input/validate.js';
import { unreadable } from '../../io/documents.js';

export const METRICS_FILE = 'metrics.jsonl';
export const EVENTS_FILE = 'events.out.tfevents.nothanks';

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

/** One record of `metrics.jsonl`, with its text. A damaged one has a `problem` instead of `metrics`. */
export interface MetricsRecord {
  readonly text: string;
  readonly metrics?: Metrics;
  readonly problem?: string;
}

/**
 * Splits `metrics.jsonl` into its records, whatever its line endings. One that was cut short is left out: the last,
 * which a run may be writing, or one that the next record follows on the same line.
 */
export function parseMetrics(file: Uint8Array, path: string): MetricsRecord[] {
  const lines = decodeText(file, path, { fatal: false }).split(/\r\n?|\n/);
  const last = lines.findLastIndex((line) => line.trim() !== '');
  return lines.flatMap((line, index) =>
    line.split(/(?=\{"iteration":)/).flatMap((piece, place, pieces): MetricsRecord[] => {
      const text = piece.trim();
      if (text === '') return [];
      try {
        return [{ text, metrics: validateExact(metricsSchema, JSON.parse(text), 'metrics') }];
      } catch (error) {
        const isJson = !(error instanceof SyntaxError);
        const isOpen = !isJson && text.split('{').length > text.split('}').length;
        if (isOpen && (place < pieces.length - 1 || index === last)) return [];
        const cause = isJson ? messageOf(error) : 'it is not valid JSON';
        return [{ text, problem: `line ${index + 1} of ${path} is damaged: ${cause}` }];
      }
    }),
  );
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
  return parseMetrics(await readLog(path), path).map(({ metrics, problem }) => {
    if (metrics) return metrics;
    throw new InputError(problem);
  });
}
