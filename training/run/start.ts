import { checkFolderName } from '../../agents/spec.js';
import { InputError } from '../../input/errors.js';
import { isModuleFile } from '../../io/user-module.js';
import { loadEncoder } from '../../models/files/load.js';
import { resolveConfig, type TrainConfig, type TrainSettings } from '../config.js';
import { findFiles, pathOf } from '../files.js';
import { initialState } from '../initial-state.js';
import type { NetworkFunction } from '../own-network.js';
import { scheduleAt } from '../ppo/schedule.js';
import { differences } from '../settings.js';
import { readCheckpoint } from './checkpoint.js';
import { checkConfigFile, claimEmpty, claimRun, holdsRun, newRunFolder, writeConfigFile } from './folder.js';
import { type Controls, runLoop, type TrainResult, withTrainer } from './loop.js';
import { keepForGood } from './past.js';

/** Starts a run. Whatever can be wrong with the config fails before a folder is made. */
export async function startRun(
  config: TrainConfig,
  out: string | undefined,
  controls: Controls,
  network?: NetworkFunction,
): Promise<TrainResult> {
  if (out !== undefined) checkFolderName(out, 'out');
  const state = await initialState(config, network);
  return withTrainer(state, controls, async (trainer) => {
    const lock = await claimEmpty(out ?? (await newRunFolder()));
    try {
      return await runLoop(lock, trainer, { seconds: 0, eventsBytes: 0 }, controls);
    } finally {
      lock.release();
    }
  });
}

/** Continues the run in `folder`, with any new `steps` and `backend`. */
export async function resumeRun(
  folder: string,
  { steps, backend }: Pick<TrainSettings, 'steps' | 'backend'>,
  controls: Controls,
): Promise<TrainResult> {
  const lock = claimRun(folder);
  try {
    const { state: stored, logs, savedIn: from } = await readCheckpoint(folder);
    const state = findFiles(stored, from ? { from, to: folder, isCopy: holdsRun(from) } : undefined);
    const config = resolveConfig({
      ...state.config,
      steps: steps ?? state.config.steps,
      backend: backend ?? state.config.backend,
    });
    await checkConfigFile(folder, state.config, config);
    if (config.steps !== state.config.steps && config.steps <= state.steps) {
      throw new InputError(
        `steps is ${config.steps}, expected a new total above the ${state.steps} that ${folder} has played`,
      );
    }
    if (isModuleFile(config.encoder)) await loadEncoder(pathOf(state, config.encoder));
    // A best response that is in training moves to the new backend too.
    const response = state.response && {
      ...state.response,
      config: { ...state.response.config, backend: config.backend },
    };
    const isExtended = config.steps !== state.config.steps && state.steps > 0;
    const extension = isExtended ? { ...scheduleAt(state), steps: state.steps } : state.extension;
    const kept = isExtended && state.steps >= state.config.steps ? await keepForGood(lock, state) : undefined;
    const onStart: Controls['onStart'] = (run) => controls.onStart?.({ ...run, ...(kept && { kept }) });
    const resumed = { ...state, config, response, extension };
    return await withTrainer(resumed, controls, async (trainer) => {
      // Before the checkpoint, so that after a crash between the two, the same command still resumes.
      if (differences(config, state.config).size > 0) await writeConfigFile(lock, config);
      return runLoop(lock, trainer, logs, { ...controls, onStart });
    });
  } finally {
    lock.release();
  }
}
