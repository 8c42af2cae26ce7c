import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { parseCount } from '../../input/count.js';
import { codeOf, InputError, quote } from '../../input/errors.js';
import { validateExact } from '../../input/validate.js';
import { parseJson, unreadable } from '../../io/documents.js';
import { MODEL_FILE } from '../model.js';

/** Within a run's folder. It holds the index, and a model's folder for each entry. */
export const PAST_FOLDER = 'past';
export const PAST_INDEX = 'index.json';
export const PAST_FORMAT = 1;

const pastModelSchema = z.object({
  steps: z.int().min(0),
  /** The steps before the iteration that made it. */
  previousSteps: z.int().min(0),
  /** The mean over the run's `evaluation.against`, if that names anyone. */
  winShare: z.number().optional(),
  /** The run finished with it, and was then extended. */
  finished: z.boolean().optional(),
});

/** A model that a run kept on its way. */
export type PastModel = z.output<typeof pastModelSchema>;

const indexSchema = z.object({
  formatVersion: z.literal(PAST_FORMAT, `expected ${PAST_FORMAT}: upgrade nothanks-rl`),
  models: z.array(pastModelSchema),
});

export function pastFolder(run: string, steps: number): string {
  return join(run, PAST_FOLDER, String(steps));
}

/** The models that the run in this folder keeps, oldest first. */
export function readPast(run: string): PastModel[] {
  const path = join(run, PAST_FOLDER, PAST_INDEX);
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw unreadable(path, error);
  }
  return validateExact(indexSchema, parseJson(bytes, path), `${path}: index`).models;
}

/** The model with the highest win share, and the latest of several. */
export function bestOf(past: readonly PastModel[]): PastModel | undefined {
  const highest = past.reduce((most, { winShare = 0 }) => Math.max(most, winShare), 0);
  return past.findLast(({ winShare }) => winShare === highest);
}

/** The folder that `RUN@best` or `RUN@STEPS` stands for. Any other name, or that of a real folder, gives nothing. */
export function findPastModel(name: string): string | undefined {
  const at = name.lastIndexOf('@');
  const [run, wanted] = [name.slice(0, at), name.slice(at + 1)];
  if (at <= 0 || existsSync(name) || !existsSync(join(run, MODEL_FILE))) return undefined;
  const past = readPast(run);
  // An iteration seldom ends on a round number, so a model answers to all the steps that its iteration played.
  const count = parseCount(wanted) ?? NaN;
  const found =
    wanted === 'best'
      ? bestOf(past)
      : past.find(({ previousSteps, steps }) => previousSteps < count && count <= steps);
  if (found) return pastFolder(run, found.steps);
  const problem = `there is no model ${quote(`@${wanted}`)} in ${run}`;
  if (past.length === 0) throw new InputError(`${problem}: it has kept no earlier models`);
  const names = past.map(({ steps }) => `@${steps}`).join(', ');
  const best = bestOf(past) ? ' and @best' : ', and no @best, since its evaluation.against is empty';
  throw new InputError(`${problem}: it has ${names}${best}`);
}
