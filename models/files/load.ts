import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf } from '../../input/errors.js';
import { unreadable } from '../../io/documents.js';
import { packageFile } from '../../io/package-files.js';
import { type Model, MODEL_FILE } from '../model.js';
import { readModel } from '../read-model.js';
import { isShipped } from '../shipped.js';
import { findPastModel } from './past.js';

/** The folder of the model called `name`: a shipped one's, one from a run's past, or else `name` itself. */
export function modelFolder(name: string): string {
  return isShipped(name) ? packageFile('models', 'shipped', name) : (findPastModel(name) ?? name);
}

/** Reads and checks the model in `folder`. */
export function loadModel(folder: string): Promise<Model> {
  return readModel({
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
}
