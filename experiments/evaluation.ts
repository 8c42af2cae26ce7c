import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { type ModelInFolder, readName } from '../agents/external/names.js';
import { MctsPolicy } from '../agents/search/mcts.js';
import { botPolicy, splitSearch } from '../agents/spec.js';
import { Styles } from '../agents/styles.js';
import { isOutside, splitLabel } from '../arena/entrants.js';
import { evaluate } from '../arena/evaluate.js';
import { seedSchema } from '../env/random.js';
import { playersSchema, rulesChoiceSchema } from '../env/rules.js';
import { replaceJson } from '../io/atomic-file.js';
import { readJson } from '../io/documents.js';
import { holdsModel, openModel } from '../models/files/load.js';
import { withoutPrefix } from '../models/sources.js';
import { train, type TrainOptions } from '../training/train.js';

export const EVALUATION_FILE = 'evaluation.json';

/** The evaluation that ends a sweep's run: all that its results depend on, beside the model. */
export const evalSpecSchema = z.strictObject({
  against: z
    .array(z.string().min(1))
    .min(1)
    .max(64)
    .refine((names) => new Set(names).size === names.length, 'expected no opponent twice'),
  /** By name, of those opponents that may change. */
  checksums: z.record(z.string(), z.string()),
  players: playersSchema,
  rules: rulesChoiceSchema,
  deals: z.int().min(2).max(100_000),
  seed: seedSchema,
  hiddenChips: z.literal(true).optional(),
});
export type EvalSpec = z.output<typeof evalSpecSchema>;

/** The model behind an agent's name, if there is one. */
export function modelBehind(name: string): ModelInFolder | undefined {
  const found = readName(splitLabel(name).source);
  return found.kind === 'folder' && holdsModel(found.folder) ? found : undefined;
}

/** The checksums of the models among these agents, by name. */
export async function checksumsOf(names: readonly string[]): Promise<Record<string, string>> {
  const checksums = new Map<string, string>();
  for (const name of names) {
    const folder = modelBehind(name)?.folder;
    if (folder) checksums.set(name, (await openModel(folder)).metadata.checksum);
  }
  return Object.fromEntries(checksums);
}

/** Raise it in a release that changes how `styles` or a search plays, so that results against them are made again. */
const REVISION = 'revision 2';

/** As `checksumsOf`, and with the revision of the opponents whose play a release may change. */
export async function fingerprintsOf(names: readonly string[]): Promise<Record<string, string>> {
  const checksums = new Map(Object.entries(await checksumsOf(names)));
  for (const name of names.filter((one) => !isOutside(one))) {
    const { base, search } = splitSearch(splitLabel(name).source);
    const bot = botPolicy(withoutPrefix(base));
    if (search || bot instanceof Styles || bot instanceof MctsPolicy)
      checksums.set(name, `${checksums.get(name) ?? base}, ${REVISION}`);
  }
  return Object.fromEntries(checksums);
}

/** Whether the user's own code plays for any of these agents. No checksum can tell that it plays as it did. */
export async function runsOwnCode(names: readonly string[]): Promise<boolean> {
  for (const name of names) {
    const folder = modelBehind(name)?.folder;
    if (folder ? (await openModel(folder)).metadata.encoder.custom : isOutside(name)) return true;
  }
  return false;
}

const evalResultSchema = z
  .object({
    formatVersion: z.literal(1),
    /** Of the model that was evaluated. */
    checksum: z.string(),
    evaluation: evalSpecSchema,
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

/** How a model did in its evaluation, as `evaluation.json` holds it. */
export type EvalResult = z.output<typeof evalResultSchema>;

/** The result saved with the model in `folder`. One that is damaged or stale counts as none, and is made again. */
export async function readEvalResult(folder: string, evalSpec?: EvalSpec): Promise<EvalResult | undefined> {
  try {
    const evalResult = evalResultSchema.parse(await readJson(join(folder, EVALUATION_FILE)));
    const isCurrent = evalResult.checksum === (await openModel(folder)).metadata.checksum;
    return isCurrent && isDeepStrictEqual(evalResult.evaluation, evalSpec ?? evalResult.evaluation)
      ? evalResult
      : undefined;
  } catch {
    return undefined;
  }
}

interface FinishOptions extends Pick<TrainOptions, 'workers' | 'saveEvery' | 'signal' | 'onProgress'> {
  /** The names under which this machine finds the evaluation's opponents, if not their own. */
  against?: readonly string[];
}

/** Trains the run in `folder` to its end, then evaluates it. Gives nothing if the signal stopped it first. */
export async function finishRun(
  folder: string,
  evalSpec: EvalSpec,
  { against = evalSpec.against, ...controls }: FinishOptions,
): Promise<EvalResult | undefined> {
  // A run that has been evaluated before is finished, and may have lost its checkpoint since.
  const isTrained = (await readEvalResult(folder)) ?? (await train({ resume: folder, ...controls })).finished;
  if (!isTrained) return undefined;
  const { checksums: _, ...terms } = evalSpec;
  const { workers, signal } = controls;
  const onProgress = (): void => signal?.throwIfAborted();
  const options = { ...terms, agent: resolve(folder), against, workers, onProgress };
  const evaluation = await evaluate(options).catch((error: unknown) => {
    if (!signal?.aborted) throw error;
  });
  if (!evaluation) return undefined;
  const evalResult: EvalResult = {
    formatVersion: 1,
    checksum: (await openModel(folder)).metadata.checksum,
    evaluation: evalSpec,
    results: evaluation.results.map((result, index) => ({ ...result, opponent: evalSpec.against[index] })),
  };
  await replaceJson(join(folder, EVALUATION_FILE), evalResult);
  return evalResult;
}
