import { setImmediate } from 'node:timers/promises';
import { startAgent } from '../../agents/external/load.js';
import { buildAgent } from '../../agents/spec.js';
import { evaluate } from '../../arena/evaluate.js';
import type { Agent } from '../../env/agent.js';
import type { Model } from '../../models/model.js';
import type { TrainConfig } from '../config.js';
import { Trainer } from '../ppo/trainer.js';
import type { Checkpoint } from './checkpoint.js';
import { saveRun } from './folder.js';
import type { FolderLock } from './lock.js';
import { Logs } from './logs.js';
import type { Metrics } from './metrics.js';

/** How a run is carried out. None of it changes the result. */
export interface RunControls {
  /** Threads, the caller's included. Default: one for each core, up to `ppo.shards`. */
  workers?: number;
  /** Seconds between saves, at most 30. Default 15. */
  saveEvery?: number;
  /** Stops the run after the present iteration, and saves it. */
  signal?: AbortSignal;
  /** Called once the folder holds the run, before its first iteration. */
  onStart?: (run: TrainResult) => void;
  /** Called after each iteration. */
  onProgress?: (metrics: Metrics) => void;
}

/** A run, as far as it has got. */
export interface TrainResult {
  /** It holds the model, so its path is an agent's name. */
  folder: string;
  config: TrainConfig;
  steps: number;
  /** False for a run that has steps left, which `resume` continues. */
  finished: boolean;
}

async function winSharesOf(
  model: Model,
  against: Agent[],
  config: TrainConfig,
): Promise<Record<string, number>> {
  const agent = buildAgent({ kind: 'model', name: 'learner', model });
  const table = { players: config.players[0], rules: config.rules[0] };
  // Always the same seed, so that every point of every curve is measured on the same deals.
  const { results } = await evaluate({
    agent,
    against,
    ...table,
    deals: config.evaluation.deals,
    seed: 0,
    workers: 1,
  });
  return Object.fromEntries(results.map(({ opponent, winShare }) => [opponent, winShare]));
}

/** Trains from `checkpoint` until the config's steps or the signal. After an error, the last save stands. */
export async function runLoop(
  folder: string,
  lock: FolderLock,
  checkpoint: Checkpoint,
  controls: RunControls & { workers: number; saveEvery: number },
): Promise<TrainResult> {
  const { config } = checkpoint.state;
  const judges = await Promise.all(checkpoint.state.judges.map(startAgent));
  const trainer = await Trainer.start(checkpoint.state, controls.workers);
  const status = (): TrainResult => ({
    folder,
    config,
    steps: trainer.steps,
    finished: trainer.steps >= config.steps,
  });
  const period = (steps: number): number => Math.floor(steps / config.evaluation.every);
  let logs: Logs | undefined;
  let savedAt = 0;
  const save = async (): Promise<void> => {
    savedAt = performance.now();
    const state = await trainer.state();
    lock.renew();
    await saveRun(folder, { state, logs: logs?.mark() ?? checkpoint.logs });
  };

  try {
    await save();
    logs = new Logs(folder, checkpoint.logs);
    controls.onStart?.(status());
    const began = performance.now();
    let previous = began;
    while (!status().finished && !controls.signal?.aborted) {
      if (previous - savedAt >= 1000 * controls.saveEvery) await save();
      const before = trainer.steps;
      const { learning, phases } = await trainer.iterate();
      const { iteration, steps } = trainer;
      const isDue =
        judges.length > 0 && (iteration === 1 || period(steps) > period(before) || status().finished);
      const winShares = isDue ? await winSharesOf(trainer.model(), judges, config) : undefined;
      const now = performance.now();
      const seconds = checkpoint.logs.seconds + (now - began) / 1000;
      const stepsPerSecond = Math.round((1000 * (steps - before)) / (now - previous));
      previous = now;
      const metrics: Metrics = { iteration, steps, ...learning, winShares, seconds, stepsPerSecond, phases };
      lock.renew();
      logs.write(metrics);
      controls.onProgress?.(metrics);
      // With one worker nothing above waits for an event, so a signal would never be heard.
      await setImmediate();
    }
    await save();
    return status();
  } finally {
    logs?.close();
    await trainer.stop();
  }
}
