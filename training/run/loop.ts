import { setImmediate } from 'node:timers/promises';
import { startAgent } from '../../agents/external/load.js';
import { buildAgent } from '../../agents/spec.js';
import { evaluate } from '../../arena/evaluate.js';
import { meanOf } from '../../arena/statistics.js';
import type { Agent } from '../../env/agent.js';
import type { Model } from '../../models/model.js';
import type { TrainConfig } from '../config.js';
import { Trainer } from '../ppo/trainer.js';
import type { Checkpoint } from './checkpoint.js';
import { asAgentName, saveRun } from './folder.js';
import type { FolderLock } from './lock.js';
import { Logs } from './logs.js';
import type { Metrics } from './metrics.js';
import { Past } from './past.js';

/** How a run is carried out. None of it changes the result. */
export interface RunControls {
  /** Threads, the caller's included. Default: one for each core, up to `ppo.shards`. */
  workers?: number;
  /** Seconds between saves, at most 30. Default 15. */
  saveEvery?: number;
  /** Stops the run and saves it. An iteration that does not end within two seconds is dropped. */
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
  signal: AbortSignal,
): Promise<Record<string, number>> {
  const agent = buildAgent({ kind: 'model', name: 'learner', model });
  const table = { players: config.players[0], rules: config.rules[0], hiddenChips: config.hiddenChips };
  // Always the same seed, so that every point of every curve is measured on the same deals.
  const { results } = await evaluate({
    agent,
    against,
    ...table,
    deals: config.evaluation.deals,
    seed: 0,
    workers: 1,
    onProgress: () => signal.throwIfAborted(),
  });
  return Object.fromEntries(results.map(({ opponent, winShare }) => [opponent, winShare]));
}

/** How long an iteration may go on after the signal. To finish it loses nothing, but nobody wants to wait long. */
const GRACE_MS = 2000;

/** Calls `work` with a signal that is aborted `GRACE_MS` after `signal`. Gives nothing if that cuts it short. */
async function withGrace<Result>(
  signal: AbortSignal | undefined,
  work: (deadline: AbortSignal) => Promise<Result>,
): Promise<Result | undefined> {
  const deadline = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const start = (): void => void (timer = setTimeout(() => deadline.abort(), GRACE_MS));
  if (signal?.aborted) start();
  signal?.addEventListener('abort', start);
  try {
    return await work(deadline.signal);
  } catch (error) {
    if (deadline.signal.aborted) return undefined;
    throw error;
  } finally {
    signal?.removeEventListener('abort', start);
    clearTimeout(timer);
  }
}

/** Trains from `checkpoint` until the config's steps or the signal. After an error, the last save stands. */
export async function runLoop(
  folder: string,
  lock: FolderLock,
  checkpoint: Checkpoint,
  { workers, saveEvery, signal, onStart, onProgress }: RunControls & { workers: number; saveEvery: number },
): Promise<TrainResult> {
  const { config } = checkpoint.state;
  const opponents = await Promise.all(
    checkpoint.state.judges.map((spec) => startAgent(spec, { ask: 'imported' })),
  );
  const trainer = await Trainer.start(checkpoint.state, workers);
  const period = (steps: number): number => Math.floor(steps / config.evaluation.every);
  let logs: Logs | undefined;
  let savedAt = 0;

  const save = async (): Promise<TrainResult> => {
    savedAt = performance.now();
    const state = await trainer.state();
    lock.renew();
    await saveRun(folder, { state, logs: logs?.mark() ?? checkpoint.logs });
    return { folder: asAgentName(folder), config, steps: state.steps, finished: state.steps >= config.steps };
  };

  /** One iteration, and if one is due, an evaluation and a model for the run's past. */
  const advance = async (
    past: Past,
    deadline: AbortSignal,
  ): Promise<Omit<Metrics, 'seconds' | 'stepsPerSecond'>> => {
    const previousSteps = trainer.steps;
    const { learning, phases } = await trainer.iterate(deadline);
    const { iteration, steps } = trainer;
    let winShares: Metrics['winShares'];
    if (iteration === 1 || period(steps) > period(previousSteps) || steps >= config.steps) {
      const model = trainer.model();
      if (opponents.length > 0) winShares = await winSharesOf(model, opponents, config, deadline);
      lock.renew();
      const winShare = winShares && meanOf(Object.values(winShares));
      await past.add({ steps, previousSteps, winShare }, model);
    }
    return { iteration, steps, ...learning, winShares, phases };
  };

  try {
    let saved = await save();
    logs = await Logs.open(folder, checkpoint.logs, trainer.iteration);
    const past = await Past.open(folder, config, trainer.steps);
    onStart?.(saved);
    const began = performance.now();
    let [previous, iterationMs] = [began, 0];
    while (trainer.steps < config.steps && !signal?.aborted) {
      // The signal may drop an iteration as long as the last, and with it all that has not been saved.
      if (previous - savedAt >= 1000 * saveEvery || iterationMs > GRACE_MS) saved = await save();
      const [before, start] = [trainer.steps, performance.now()];
      const progress = await withGrace(signal, (deadline) => advance(past, deadline));
      if (!progress) return saved;
      const now = performance.now();
      const seconds = checkpoint.logs.seconds + (now - began) / 1000;
      const stepsPerSecond = Math.round((1000 * (progress.steps - before)) / (now - previous));
      [previous, iterationMs] = [now, now - start];
      const metrics: Metrics = { ...progress, seconds, stepsPerSecond };
      lock.renew();
      logs.write(metrics);
      onProgress?.(metrics);
      // With one worker a short iteration may wait for no event, and then a signal would never be heard.
      await setImmediate();
    }
    return await save();
  } finally {
    logs?.close();
    await Promise.all([trainer.stop(), ...opponents.map((agent) => agent.close?.())]);
  }
}
