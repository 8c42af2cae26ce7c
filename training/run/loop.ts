import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { startAgent } from '../../agents/external/load.js';
import { asAgentName } from '../../agents/external/names.js';
import { buildAgent } from '../../agents/spec.js';
import { evaluate } from '../../arena/evaluate.js';
import { meanOf } from '../../arena/statistics.js';
import type { Agent, AsyncAgent } from '../../env/agent.js';
import { prepareModel } from '../../models/files/load.js';
import type { Model } from '../../models/model.js';
import { firstTable, periodOf, type TrainConfig } from '../config.js';
import { Trainer } from '../ppo/trainer.js';
import { modelOf, type TrainerState } from '../state.js';
import type { LogMarks } from './checkpoint.js';
import { saveRun } from './folder.js';
import type { FolderLock } from './lock.js';
import { Logs } from './logs.js';
import type { Metrics } from './metrics.js';
import { Past } from './past.js';

/** How a run is carried out. None of it changes the result. */
export interface RunControls {
  /** Threads. Default: one for each core, up to `ppo.shards`. */
  workers?: number;
  /** Seconds between saves, at most 30. Default 15. */
  saveEvery?: number;
  /** Stops the run and saves it. An iteration that does not end within two seconds is dropped. */
  signal?: AbortSignal;
  /** Called before the first iteration. If a finished run is extended, `kept` names the model that it finished with. */
  onStart?: (run: TrainResult & { kept?: string }) => void;
  /** Called after each iteration. */
  onProgress?: (metrics: Metrics) => void;
}

export type Controls = RunControls & { workers: number; saveEvery: number };

/** A run, as far as it has got. */
export interface TrainResult {
  /** It holds the model, so its path is an agent's name. */
  folder: string;
  config: TrainConfig;
  steps: number;
  /** False for a run that has steps left, which `resume` continues. */
  finished: boolean;
}

/** How long work may go on after the signal. To finish it loses nothing, but nobody wants to wait long. */
const GRACE_MS = 2000;

/** What `work` gives, or nothing if it has not ended `GRACE_MS` after `signal`. */
async function withGrace<Result>(
  signal: AbortSignal | undefined,
  work: Promise<Result>,
): Promise<Result | undefined> {
  if (!signal) return work;
  const ended = new AbortController();
  const deadline = async (): Promise<undefined> => {
    if (!signal.aborted) await once(signal, 'abort', { signal: ended.signal });
    return setTimeout(GRACE_MS, undefined, { signal: ended.signal });
  };
  return Promise.race([work, deadline()]).finally(() => ended.abort());
}

/** Calls `work` with a trainer that is known to be able to run, unless the signal came first. */
export async function withTrainer<Result>(
  state: TrainerState,
  { workers, signal }: Pick<Controls, 'workers' | 'signal'>,
  work: (trainer: Trainer) => Promise<Result>,
): Promise<Result> {
  // This thread plays the learner's evaluations.
  const release = await prepareModel(modelOf(state, state.weights, state.steps), 'the network');
  let trainer: Trainer | undefined;
  try {
    trainer = await Trainer.create(state, workers);
    await withGrace(signal, trainer.started);
    return await work(trainer);
  } finally {
    await trainer?.stop();
    release();
  }
}

async function winSharesOf(
  model: Model,
  against: (Agent | AsyncAgent)[],
  config: TrainConfig,
  onProgress: () => void,
): Promise<Record<string, number>> {
  const agent = buildAgent({ kind: 'model', name: 'learner', model });
  const table = { ...firstTable(config), hiddenChips: config.hiddenChips };
  // Always the same seed, so that every point of every curve is measured on the same deals.
  const { deals } = config.evaluation;
  const { results } = await evaluate({ agent, against, ...table, deals, seed: 0, workers: 1, onProgress });
  return Object.fromEntries(results.map(({ opponent, winShare }) => [opponent, winShare]));
}

/** Trains until the config's steps or the signal, in the folder of `lock`. After an error, the last save stands. */
export async function runLoop(
  lock: FolderLock,
  trainer: Trainer,
  marks: LogMarks,
  { saveEvery, signal, onStart, onProgress }: Controls,
): Promise<TrainResult> {
  const { config, judges } = await trainer.state();
  const opponents: (Agent | AsyncAgent)[] = [];
  const every = config.evaluation.every ?? periodOf(config);
  const period = (steps: number): number => Math.floor(steps / every);
  const ended = new AbortController();
  let logs: Logs | undefined;
  let savedAt = 0;

  const save = async (): Promise<TrainResult> => {
    savedAt = performance.now();
    const state = await trainer.state();
    await saveRun(lock, { state, logs: logs?.mark() ?? marks });
    return {
      folder: asAgentName(lock.folder),
      config,
      steps: state.steps,
      finished: state.steps >= config.steps,
    };
  };

  /** One iteration, and if one is due, a model for the run's past and its evaluation. It writes nothing. */
  const advance = async (): Promise<Omit<Metrics, 'seconds' | 'stepsPerSecond'> & { model?: Model }> => {
    const previousSteps = trainer.steps;
    const { learning, phases } = await trainer.iterate();
    const { iteration, steps } = trainer;
    const isDue = iteration === 1 || period(steps) > period(previousSteps) || steps >= config.steps;
    const model = isDue ? trainer.model() : undefined;
    const winShares =
      model && opponents.length > 0
        ? await winSharesOf(model, opponents, config, () => ended.signal.throwIfAborted())
        : undefined;
    return { iteration, steps, ...learning, winShares, phases, model };
  };

  try {
    let saved = await save();
    logs = await Logs.open(lock, marks, trainer.iteration);
    const past = await Past.open(lock, config, trainer.steps);
    for (const judge of judges) opponents.push(await startAgent(judge, { ask: 'async' }));
    onStart?.(saved);
    const began = performance.now();
    let [previous, iterationMs] = [began, 0];
    while (trainer.steps < config.steps && !signal?.aborted) {
      // The signal may drop an iteration as long as the last, and with it all that has not been saved.
      if (previous - savedAt >= 1000 * saveEvery || iterationMs > GRACE_MS) saved = await save();
      const [previousSteps, start] = [trainer.steps, performance.now()];
      const progress = await withGrace(signal, advance());
      if (!progress) return saved;
      const { model, ...learned } = progress;
      const winShare = learned.winShares && meanOf(Object.values(learned.winShares));
      if (model) await past.add({ steps: learned.steps, previousSteps, winShare }, model);
      const now = performance.now();
      const seconds = marks.seconds + (now - began) / 1000;
      const stepsPerSecond = Math.round((1000 * (learned.steps - previousSteps)) / (now - previous));
      [previous, iterationMs] = [now, now - start];
      const metrics: Metrics = { ...learned, seconds, stepsPerSecond };
      logs.write(metrics);
      onProgress?.(metrics);
    }
    return await save();
  } finally {
    ended.abort();
    logs?.close();
    for (const opponent of opponents) await opponent.close?.();
  }
}
