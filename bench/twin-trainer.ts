// A run of its own on a second thread, which shows what two cores give when they share no work at all.
import { parentPort, workerData } from 'node:worker_threads';

import { Trainer } from '../training/ppo/trainer.js';
import type { TrainerState } from '../training/state.js';

const trainer = await Trainer.start(workerData as TrainerState, 1);

async function iterate(iterations: number): Promise<void> {
  const before = trainer.steps;
  for (let iteration = 0; iteration < iterations; iteration++) await trainer.iterate();
  parentPort?.postMessage(trainer.steps - before);
}

parentPort?.on('message', (iterations: number) => void iterate(iterations));
