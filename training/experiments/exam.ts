import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { evaluate } from '../../arena/evaluate.js';
import { seedSchema } from '../../env/random.js';
import { playersSchema, rulesChoiceSchema } from '../../env/rules.js';
import { replaceFile } from '../../io/atomic-file.js';
import { loadModel } from '../../models/files/load.js';
import { train, type TrainOptions } from '../train.js';

export const GRADE_FILE = 'evaluation.json';

/** The evaluation that ends a sweep's run: all that its results depend on, beside the model. */
export const examSchema = z.strictObject({
  against: z
    .array(z.string().min(1))
    .min(1)
    .max(64)
    .refine((names) => new Set(names).size === names.length, 'expected no opponent twice'),
  /** Of the models among the opponents, by name. */
  checksums: z.record(z.string(), z.string()),
  players: playersSchema,
  rules: rulesChoiceSchema,
  deals: z.int().min(2).max(100_000),
  seed: seedSchema,
});
export type Exam = z.output<typeof examSchema>;

const gradeSchema = z
  .object({
    formatVersion: z.literal(1),
    /** Of the model that was evaluated. */
    checksum: z.string(),
    evaluation: examSchema,
    results: z.array(
      z.object({
        opponent: z.string(),
        games: z.int(),
        winShare: z.number(),
        interval: z.tuple([z.number(), z.number()]),
        meanScore: z.number(),
      }),
    ),
  })
  .refine(({ evaluation, results }) => results.length === evaluation.against.length);

/** How a model did in an exam. */
export type Grade = z.output<typeof gradeSchema>;

/** The grade saved with the model in `folder`. One that is damaged or stale counts as none, and is made again. */
export async function readGrade(folder: string, exam?: Exam): Promise<Grade | undefined> {
  try {
    const grade = gradeSchema.parse(JSON.parse(await readFile(join(folder, GRADE_FILE), 'utf8')));
    const isCurrent = grade.checksum === (await loadModel(folder)).metadata.checksum;
    return isCurrent && isDeepStrictEqual(grade.evaluation, exam ?? grade.evaluation) ? grade : undefined;
  } catch {
    return undefined;
  }
}

export interface FinishOptions extends Pick<TrainOptions, 'workers' | 'saveEvery' | 'signal' | 'onProgress'> {
  /** The names under which this machine finds the exam's opponents, if not their own. */
  against?: readonly string[];
}

/** Trains the run in `folder` to its end, then evaluates it. Gives nothing if the signal stopped it first. */
export async function finishRun(
  folder: string,
  exam: Exam,
  { against = exam.against, ...controls }: FinishOptions,
): Promise<Grade | undefined> {
  if (!(await train({ resume: folder, ...controls })).finished) return undefined;
  const { players, rules, deals, seed } = exam;
  const { workers, signal } = controls;
  const onProgress = (): void => signal?.throwIfAborted();
  const options = { agent: resolve(folder), against, players, rules, deals, seed, workers, onProgress };
  const evaluation = await evaluate(options).catch((error: unknown) => {
    if (!signal?.aborted) throw error;
  });
  if (!evaluation) return undefined;
  const grade: Grade = {
    formatVersion: 1,
    checksum: (await loadModel(folder)).metadata.checksum,
    evaluation: exam,
    results: evaluation.results.map((result, index) => ({ ...result, opponent: exam.against[index] })),
  };
  await replaceFile(join(folder, GRADE_FILE), `${JSON.stringify(grade, null, 2)}\n`);
  return grade;
}
