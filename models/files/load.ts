import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf } from '../../input/errors.js';
import { unreadable } from '../../io/documents.js';
import { packageFile } from '../../io/package-files.js';
import { prepareGraph, type Tensorflow } from '../layers-network.js';
import { type Architecture, type Model, MODEL_FILE } from '../model.js';
import { readModel } from '../read-model.js';
import { isShipped } from '../shipped.js';
import { findPastModel } from './past.js';

/** The folder of the model called `name`: a shipped one's, one from a run's past, or else `name` itself. */
export function modelFolder(name: string): string {
  return isShipped(name) ? packageFile('models', 'shipped', name) : (findPastModel(name) ?? name);
}

/** @internal tfjs is slow to load, so it waits until a model needs it. Its types must stay out of the package's. */
export async function startTensorflow(): Promise<Tensorflow> {
  return (await import('../tfjs/backend.js')).useAnyBackend();
}

/** Lets this thread run a model of either kind, until the function that it gives is called. Errors start with `label`. */
export async function prepareModel(
  { topology, weights }: Architecture & { weights: Float32Array },
  label = 'the model',
): Promise<() => void> {
  if (!topology) return () => {};
  return prepareGraph(await startTensorflow(), { topology, weights }, label);
}

/** Reads and checks the model in `folder`, and lets this thread run it. */
export async function loadModel(folder: string): Promise<Model> {
  const model = await readModel({
    place: folder,
    json: () =>
      readFile(join(folder, MODEL_FILE)).catch((error: unknown) => {
        throw unreadable(join(folder, MODEL_FILE), error);
      }),
    weights: (file) =>
      readFile(join(folder, file)).catch((error: unknown) => {
        if (codeOf(error) === 'ENOENT') return undefined;
        throw unreadable(join(folder, file), error);
      }),
  });
  await prepareModel(model, `the model in ${folder}`);
  return model;
}
