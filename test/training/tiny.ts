import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadModel } from '../../models/files/load.js';
import type { TrainSettings } from '../../training/config.js';
import { train, type TrainOptions } from '../../training/train.js';
import { scratch } from '../cli.js';

/** A run of a fraction of a second that still has every part: tables, shards, snapshots and evaluations. */
export const TINY = {
  steps: 30_000,
  players: [3, 5],
  rules: ['standard', 'tactical'],
  hidden: [16, 12],
  league: { members: ['advice'] },
  ppo: { games: 48, horizon: 16, minibatches: 4, shards: 4 },
  evaluation: { against: ['threshold:5'], deals: 4, every: 10_000 },
} satisfies TrainSettings;

/** A run's metrics, without those that measure time. */
export function learningOf(folder: string) {
  return readFileSync(join(folder, 'metrics.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => ({ ...JSON.parse(line), seconds: 0, stepsPerSecond: 0, phases: 0 }));
}

export const checksumIn = async (folder: string) => (await loadModel(folder)).metadata.checksum;
export const tiny = (options: TrainOptions = {}) =>
  train({ ...TINY, workers: 1, out: scratch(), ...options });

export function stopAfter(iterations: number): TrainOptions {
  const controller = new AbortController();
  return { signal: controller.signal, onProgress: () => --iterations === 0 && controller.abort() };
}
