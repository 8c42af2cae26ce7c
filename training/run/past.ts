import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { remove, removeLeftovers, replaceJson, unwritable } from '../../io/atomic-file.js';
import {
  bestOf,
  PAST_FOLDER,
  PAST_FORMAT,
  PAST_INDEX,
  pastFolder,
  type PastModel,
  readPast,
} from '../../models/files/past.js';
import { writeModel } from '../../models/files/save.js';
import type { Model } from '../../models/model.js';
import { periodOf, type TrainConfig } from '../config.js';
import { modelOf, type TrainerState } from '../state.js';
import type { FolderLock } from './lock.js';

/** The models to keep: the first of each period, the best, and every one that the run finished with. */
function modelsToKeep(models: readonly PastModel[], config: TrainConfig): PastModel[] {
  const length = periodOf(config, config.evaluation.every);
  const period = ({ steps }: PastModel): number => Math.floor(steps / length);
  const best = bestOf(models);
  return models.filter(
    (model, index) =>
      index === 0 ||
      period(model) > period(models[index - 1]) ||
      model === best ||
      model.finished ||
      model.steps >= config.steps,
  );
}

/** The earlier models of a run, which `RUN@best` and `RUN@STEPS` name. */
export class Past {
  private constructor(
    private readonly lock: FolderLock,
    private readonly config: TrainConfig,
    private models: readonly PastModel[],
  ) {}

  /** Drops the models that came after the save at `steps`: the run will make them again, or others. */
  static async open(lock: FolderLock, config: TrainConfig, steps: number): Promise<Past> {
    const past = new Past(lock, config, readPast(lock.folder));
    if (past.models.length > 0) await past.list(past.models.filter((model) => model.steps <= steps));
    return past;
  }

  /** It replaces an entry of the same steps. */
  async add(entry: PastModel, model: Model): Promise<void> {
    const earlier = this.models.filter(({ steps }) => steps < entry.steps);
    const kept = modelsToKeep([...earlier, entry], this.config);
    if (!kept.includes(entry)) return;
    const path = pastFolder(this.lock.renew(), entry.steps);
    await mkdir(path, { recursive: true }).catch((error: unknown) => {
      throw unwritable(path, error);
    });
    await writeModel(path, model);
    await this.list(kept);
  }

  /** The index changes after a model is written and before one is removed, so all that it lists is there. */
  private async list(models: readonly PastModel[]): Promise<void> {
    const root = join(this.lock.renew(), PAST_FOLDER);
    await replaceJson(join(root, PAST_INDEX), { formatVersion: PAST_FORMAT, models });
    this.models = models;
    await removeLeftovers(root);
    for (const name of await readdir(root)) {
      const isDropped = /^\d+$/.test(name) && !models.some(({ steps }) => String(steps) === name);
      if (isDropped) await remove(join(root, name));
    }
  }
}

/** Marks the model of a finished run as one that no extension thins out, and gives its name as an agent. */
export async function keepForGood(lock: FolderLock, state: TrainerState): Promise<string> {
  const { config, steps, weights } = state;
  const listed = readPast(lock.folder).find((model) => model.steps === steps);
  const past = await Past.open(lock, config, steps);
  await past.add(
    { steps, previousSteps: config.steps - 1, ...listed, finished: true },
    modelOf(state, weights, steps),
  );
  return `${lock.folder}@${config.steps}`;
}
