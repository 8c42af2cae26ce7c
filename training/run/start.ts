import { isBuiltIn } from '../../agents/spec.js';
import { InputError, quote } from '../../input/errors.js';
import { isModuleFile } from '../../io/user-module.js';
import { loadEncoder } from '../../models/files/encoders.js';
import { resolveConfig, type TrainConfig } from '../config.js';
import { mergeSettings } from '../settings.js';
import { initialState, type TrainerState } from '../state.js';
import { readCheckpoint } from './checkpoint.js';
import { claimEmpty, claimRun, newRunFolder } from './folder.js';
import { runLoop, type TrainResult } from './loop.js';

type Controls = Parameters<typeof runLoop>[3];

/** Fails if the run's backend cannot carry it out. The optional ones are slow to load, so they wait until now. */
async function startBackend(state: TrainerState): Promise<void> {
  const { backend } = state.config;
  if (backend === 'webgpu') await (await import('../gpu/learner.js')).checkGpuRun(state);
  if (backend === 'tensorflow') await (await import('../../models/tfjs/backend.js')).useBackend(backend);
}

/** Starts a run. Whatever can be wrong with the config fails before a folder is made. */
export async function startRun(
  config: TrainConfig,
  out: string | undefined,
  controls: Controls,
): Promise<TrainResult> {
  if (out !== undefined && isBuiltIn(out)) {
    throw new InputError(
      `out is ${quote(out)}, which as an agent's name means a built-in one: write ${quote(`./${out}`)}`,
    );
  }
  const state = await initialState(config);
  await startBackend(state);
  const folder = out ?? (await newRunFolder());
  const lock = await claimEmpty(folder);
  try {
    return await runLoop(
      folder,
      lock,
      { state, logs: { seconds: 0, metricsBytes: 0, eventsBytes: 0 } },
      controls,
    );
  } finally {
    lock.release();
  }
}

/** Continues the run in `folder`, with `changes` to its config. */
export async function resumeRun(folder: string, changes: object, controls: Controls): Promise<TrainResult> {
  const lock = claimRun(folder);
  try {
    const { state, logs } = await readCheckpoint(folder);
    const config = resolveConfig(mergeSettings(state.config, changes));
    if (config.steps !== state.config.steps && config.steps <= state.steps) {
      throw new InputError(
        `steps is ${config.steps}, expected a new total above the ${state.steps} that ${folder} has played`,
      );
    }
    if (state.encoder.custom && isModuleFile(config.encoder)) await loadEncoder(config.encoder);
    // A best response that is in training moves to the new backend too.
    const response = state.response && {
      ...state.response,
      config: { ...state.response.config, backend: config.backend },
    };
    const resumed = { ...state, config, response };
    await startBackend(resumed);
    return await runLoop(folder, lock, { state: resumed, logs }, controls);
  } finally {
    lock.release();
  }
}
