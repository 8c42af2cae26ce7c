// Training with the default config, end to end with the league, against a plain tfjs loop.
import { availableParallelism } from 'node:os';
import { printTable } from '../cli/print.js';
import { useBackend } from '../models/tfjs/backend.js';
import { resolveConfig } from '../training/config.js';
import type { Phases } from '../training/ppo/learner.js';
import { Trainer } from '../training/ppo/trainer.js';
import { initialState } from '../training/initial-state.js';
import { type TrainerState } from '../training/state.js';
import { compact, rates, type Work } from './measure.js';
import { plainLoop } from './plain-loop.js';

const ITERATIONS = 12;

/** A default run a quarter of the way in, when games have their usual length. */
async function warmState(): Promise<TrainerState> {
  const config = resolveConfig({});
  const trainer = await Trainer.create(await initialState(config), availableParallelism());
  while (trainer.steps < config.steps / 4) await trainer.iterate();
  const state = await trainer.state();
  await trainer.stop();
  return state;
}

function timed(trainer: Trainer, spent: Phases): Work {
  return async () => {
    const before = trainer.steps;
    for (let iteration = 0; iteration < ITERATIONS; iteration++) {
      const { phases } = await trainer.iterate();
      for (const phase of ['rollout', 'gradient', 'optimizer'] as const) spent[phase] += phases[phase];
    }
    return trainer.steps - before;
  };
}

await useBackend('wasm');
const state = await warmState();
const runs = await Promise.all(
  [1, 2, 1].map(async (workers) => {
    const spent: Phases = { rollout: 0, gradient: 0, optimizer: 0 };
    return { spent, trainer: await Trainer.create(state, workers) };
  }),
);
const [one, two, twin] = runs.map(({ trainer, spent }) => timed(trainer, spent));
const apart: Work = async () => (await Promise.all([one(), twin()])).reduce((sum, steps) => sum + steps);
const speed = await rates({ plain: await plainLoop(state), one, two, apart }, 7);
await Promise.all(runs.map(({ trainer }) => trainer.stop()));

function row(name: string, rate: number, spent?: Phases): string[] {
  const seconds = spent ? Object.values(spent) : [];
  const total = seconds.reduce((sum, phase) => sum + phase, 0);
  const shares = [0, 1, 2].map((phase) => (spent ? `${Math.round((100 * seconds[phase]) / total)}%` : ''));
  return [name, compact(rate), `${(rate / speed.plain).toFixed(1)}×`, ...shares];
}

printTable(
  ['trainer', 'steps/s', 'ratio', 'rollout', 'gradient', 'optimizer'],
  [
    row('plain tfjs-wasm loop', speed.plain),
    row('1 worker', speed.one, runs[0].spent),
    row('2 workers', speed.two, runs[1].spent),
    row('2 separate runs of 1 worker', speed.apart),
  ],
);
console.log(
  `Two workers give ${(speed.two / speed.one).toFixed(2)} times one, and two separate runs ${(speed.apart / speed.one).toFixed(2)}.`,
);
