import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openModel } from '../../models/files/load.js';
import type { TrainSettings } from '../../training/config.js';
import type { Policy } from '../../env/agent.js';
import { DenseNetwork } from '../../models/network.js';
import { League } from '../../training/league/league.js';
import { writeAdvantages } from '../../training/ppo/advantages.js';
import { Collector } from '../../training/ppo/collector.js';
import { sampleWidth } from '../../training/ppo/loss.js';
import type { Trajectory } from '../../training/ppo/trajectory.js';
import { sizesOf, type TrainerState } from '../../training/state.js';
import { train, type TrainOptions } from '../../training/train.js';
import { scratch } from '../cli.js';

/** A run of a fraction of a second that still has every part: tables, shards, snapshots and evaluations. */
export const TINY = {
  steps: 30_000,
  players: [3, 5],
  rules: ['standard', 'tactical'],
  hidden: [16, 12],
  league: { snapshots: 0.15, tuned: 0.1, hiddenChips: 0.1, members: ['advice'] },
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

export const checksumIn = async (folder: string) => (await openModel(folder)).metadata.checksum;
export const tiny = (options: TrainOptions = {}) =>
  train({ ...TINY, workers: 1, out: scratch(), ...options });

export function stopAfter(iterations: number): TrainOptions {
  const controller = new AbortController();
  return { signal: controller.signal, onProgress: () => --iterations === 0 && controller.abort() };
}

/** A state's first iteration of games, played on this thread with its own weights, with the advantages written. */
export function playedTrajectory(state: TrainerState, teacher?: Policy, members: Policy[] = []) {
  const network = new DenseNetwork(sizesOf(state), 21);
  network.setWeights(state.weights);
  const collector = new Collector(state, { reward: 'win', league: new League(state, members), teacher }, 0);
  collector.collect(network, 0.5);
  writeAdvantages(collector.trajectory, state.config.ppo);
  return collector.trajectory;
}

/** Every sample of the steps `times`. */
export function samplesAt({ games, inputs, seats, observations, labels }: Trajectory, times: number[]) {
  const rowsOf = (values: Float32Array, width: number) =>
    Float32Array.from(
      times.flatMap((time) => [...values.subarray(time * games * width, (time + 1) * games * width)]),
    );
  return {
    rows: times.length * games,
    observations: rowsOf(observations, inputs),
    labels: rowsOf(labels, sampleWidth(seats)),
  };
}
