import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Settings under which a run takes a few iterations of a few milliseconds. */
export const TINY = {
  steps: 1500,
  hidden: [8],
  ppo: { games: 16, horizon: 16, minibatches: 2, shards: 1 },
  evaluation: { against: ['advice'], deals: 2, every: 500 },
};

export const EVALUATION = { against: ['random', 'threshold:5'], deals: 10 };

export function readJson(...path: string[]) {
  return JSON.parse(readFileSync(join(...path), 'utf8'));
}

export function weightsOf(folder: string) {
  return readFileSync(join(folder, readJson(folder, 'model.json').weightsManifest[0].paths[0])).toString(
    'hex',
  );
}

export function metricsOf(folder: string) {
  const lines = readFileSync(join(folder, 'metrics.jsonl'), 'utf8').trim().split('\n');
  return lines.map((line) => JSON.parse(line));
}

export function write(folder: string, name: string, content: string | object) {
  writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  return join(folder, name);
}
