import { join, parse } from 'node:path';
import * as z from 'zod';
import { arenaSchema } from '../arena/arena.js';
import { InputError } from '../input/errors.js';
import { callback, validate } from '../input/validate.js';
import { replaceJson } from '../io/atomic-file.js';
import { readDocument } from '../io/documents.js';
import { withTrainer } from '../training/run/loop.js';
import { initialState } from '../training/initial-state.js';
import { finishRun, readEvalResult, runsOwnCode } from './evaluation.js';
import { prepareRun, readEarlierVariants, withSweepFolder } from './folder.js';
import { RunTracker, type SweepListeners, type SweepRun } from './run-tracker.js';
import { type PlannedRun, planRuns, type SweepPlan } from './plan.js';
import { parseAddress } from './queue/connection.js';
import type { Dispatcher } from './queue/dispatcher.js';
import { groupBy, rank, type VariantResult } from './ranking.js';
import { report } from './report/report.js';

/** What to sweep, where it goes, and who carries it out. */
export interface SweepOptions extends SweepListeners {
  /** The path of a JSON or YAML sweep file, or what such a file holds. */
  plan: string | SweepPlan;
  /** A new or empty folder, or that of an earlier start. Default, for a file: `runs/` and the file's name. */
  out?: string;
  /** A `redis://` or `rediss://` URL. With it, workers carry out the runs; without it, this process does. */
  queue?: string;
  /** Threads for each run in this process. Default: one for each core. */
  workers?: number;
  /** Stops the sweep, saving what it has done. */
  signal?: AbortSignal;
}

/** A sweep, as far as it has got. */
export interface SweepResult {
  folder: string;
  /** The path of its report, if any run has finished. */
  report: string | null;
  /** The variants that have finished runs, best first. */
  ranking: VariantResult[];
  runs: SweepRun[];
}

const optionsSchema = z.strictObject({
  plan: z.union([z.string().min(1), z.looseObject({})]),
  out: z.string().min(1).optional(),
  // `parseAddress` checks it without quoting it.
  queue: z
    .unknown()
    .transform((queue) => queue ?? undefined)
    .optional(),
  workers: arenaSchema.shape.workers,
  signal: z.instanceof(AbortSignal).optional(),
  onStart: callback(),
  onProgress: callback(),
  onRun: callback(),
});

function defaultFolder(plan: SweepOptions['plan']): string {
  if (typeof plan === 'string' && plan !== '-') return join('runs', parse(plan).name);
  throw new InputError('a sweep that does not come from a file needs a folder: give one as out');
}

/** Refuses what cannot run on this machine, before the sweep's folder is made. */
async function checkBackends(runs: readonly PlannedRun[]): Promise<void> {
  for (const [{ config }] of groupBy(runs, ({ variant }) => variant))
    if (config.backend !== 'wasm' || config.network || config.start)
      await withTrainer(await initialState(config), { workers: 1 }, async () => {});
}

async function runLocally(tracker: RunTracker, { workers, signal, onProgress }: SweepOptions): Promise<void> {
  for (const run of tracker.unfinished) {
    if (signal?.aborted) return;
    const { variant, config, evalSpec } = run;
    const tell = ({ steps }: { steps: number }): void =>
      onProgress?.({ variant, seed: config.seed }, Math.min(1, steps / config.steps));
    await tracker.attempt(run, (folder) =>
      finishRun(folder, evalSpec, { workers, signal, onProgress: tell }),
    );
  }
}

async function conclude(
  folder: string,
  planned: readonly PlannedRun[],
  runs: SweepRun[],
): Promise<SweepResult> {
  const evaluated = runs.flatMap(({ results, ...run }, index) =>
    results ? [{ ...run, results, players: planned[index].evalSpec.players }] : [],
  );
  const page = evaluated.length > 0 ? join(folder, 'report.html') : null;
  const result = { folder, report: page, ranking: rank(evaluated), runs };
  await replaceJson(join(folder, 'results.json'), result);
  if (page) await report({ runs: evaluated.map((run) => run.folder), out: page });
  return result;
}

/**
 * Trains and evaluates every variant of a plan with every seed, and ranks the variants. Started again in the same
 * folder, it skips the finished runs and resumes the others. A run that fails is marked so, and the rest go on.
 */
export async function sweep(given: SweepOptions): Promise<SweepResult> {
  const options = validate(optionsSchema, given, 'options') as SweepOptions;
  const { plan, queue, signal, out: folder = defaultFolder(plan) } = options;
  const address = queue === undefined ? undefined : parseAddress(queue);
  const earlier = await readEarlierVariants(folder);
  const planned = await (typeof plan === 'string'
    ? planRuns(await readDocument(plan), `${plan}: sweep`, earlier)
    : planRuns(plan, 'plan', earlier));
  // BullMQ and TensorFlow.js are slow to load, so they wait until the plan is known to be good.
  let dispatcher: Dispatcher | undefined;
  if (address) dispatcher = await (await import('./queue/dispatcher.js')).Dispatcher.open(address, planned);
  else await checkBackends(planned);

  return withSweepFolder(folder, planned, async (id) => {
    const tracker = new RunTracker(folder, planned);
    if (!(await runsOwnCode(planned[0].evalSpec.against)))
      for (const run of planned) await tracker.attempt(run, (path) => readEvalResult(path, run.evalSpec));
    tracker.start(options);
    for (const run of tracker.unfinished) await tracker.attempt(run, (path) => prepareRun(path, run.config));
    if (dispatcher) await dispatcher.carryOut(id, tracker, signal);
    else await runLocally(tracker, options);
    return conclude(folder, planned, tracker.runs);
  }).finally(() => dispatcher?.close());
}
