import { callback } from '../input/validate.js';
import * as z from 'zod';
import { arenaSchema } from '../arena/arena.js';
import { InputError } from '../input/errors.js';
import { validate } from '../input/validate.js';
import { configSchema, type TrainSettings } from './config.js';
import { IN_CODE, type NetworkFunction } from './own-network.js';
import type { RunControls, TrainResult } from './run/loop.js';
import { gatherConfig, type SettingSources } from './settings.js';

/** The settings of a run, where it goes, and how it is carried out. */
export interface TrainOptions extends Omit<TrainSettings, 'network'>, SettingSources, RunControls {
  /** A network of your own: its function, or the file whose default export that is. */
  network?: string | NetworkFunction;
  /** A new or empty folder for the run. Default: a new one under `runs/`. */
  out?: string;
  /** The folder of a run to continue. Of its settings, only `steps` and `backend` may then be given. */
  resume?: string;
}

const path = z.string().min(1).optional();

const optionsSchema = z.strictObject({
  // The settings are checked once they have been laid over the preset and the file.
  ...Object.fromEntries(Object.keys(configSchema.shape).map((key) => [key, z.unknown().optional()])),
  out: path,
  resume: path,
  preset: z.string().optional(),
  config: path,
  workers: arenaSchema.shape.workers,
  saveEvery: z.number().min(0).max(30).default(15),
  signal: z.instanceof(AbortSignal).optional(),
  onStart: callback<RunControls['onStart']>(),
  onProgress: callback<RunControls['onProgress']>(),
});

/**
 * Trains an agent with PPO against a league, and leaves a model, a checkpoint and metrics in the run's folder.
 * On the wasm backend, one config and seed give the same weights for any number of workers and interruptions.
 */
export async function train(options: TrainOptions = {}): Promise<TrainResult> {
  const { resume, workers, saveEvery, signal, onStart, onProgress, ...choices } = validate(
    optionsSchema,
    options,
    'options',
  );
  const controls = { workers, saveEvery, signal, onStart, onProgress };
  // TensorFlow.js is slow to load, so it waits until the options are known to be good.
  if (resume === undefined) {
    const { out, preset, config, ...settings } = choices;
    const build = typeof options.network === 'function' ? options.network : undefined;
    const resolved = await gatherConfig(
      { preset, config },
      { ...settings, ...(build && { network: IN_CODE }) },
    );
    return (await import('./run/start.js')).startRun(resolved, out, controls, build);
  }
  for (const [key, value] of Object.entries(choices)) {
    if (value === undefined || value === null || key === 'steps' || key === 'backend') continue;
    throw new InputError(
      `a resumed run keeps its folder and settings, so ${key} cannot be given with resume`,
    );
  }
  return (await import('./run/start.js')).resumeRun(resume, options, controls);
}
