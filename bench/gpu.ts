// Training on the GPU beside training on every core, with the default league. It needs the package webgpu.
// The arguments are numbers of games, each of which gets a row.
import { availableParallelism } from 'node:os';
import { resolveConfig, type TrainConfig } from '../training/config.js';
import { adapterName, findAdapter } from '../training/gpu/adapter.js';
import type { Phases } from '../training/ppo/learner.js';
import { Trainer } from '../training/ppo/trainer.js';
import { initialState } from '../training/initial-state.js';
import { printMarkdown } from './markdown.js';
import { compact, rates, type Work } from './measure.js';

const PHASES = ['rollout', 'gradient', 'optimizer'] as const;

async function startTrainer(backend: TrainConfig['backend'], games: number): Promise<Trainer> {
  const ppo = { games, minibatches: 8, shards: 16 };
  const state = await initialState(resolveConfig({ backend, steps: 1e12, hidden: [128, 128], ppo }));
  return Trainer.create(state, availableParallelism());
}

function secondOfTraining(trainer: Trainer, spent?: Phases): Work {
  return async () => {
    const [before, end] = [trainer.steps, performance.now() + 1000];
    while (performance.now() < end) {
      const { phases } = await trainer.iterate();
      if (spent) for (const phase of PHASES) spent[phase] += phases[phase];
    }
    return trainer.steps - before;
  };
}

const adapter = adapterName(await findAdapter());
const rows: string[][] = [];
for (const games of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [512, 4096]) {
  const [cpu, gpu] = [await startTrainer('wasm', games), await startTrainer('webgpu', games)];
  const spent: Phases = { rollout: 0, gradient: 0, optimizer: 0 };
  const { wasm, webgpu } = await rates(
    { wasm: secondOfTraining(cpu), webgpu: secondOfTraining(gpu, spent) },
    3,
  );
  await Promise.all([cpu.stop(), gpu.stop()]);
  const total = spent.rollout + spent.gradient + spent.optimizer;
  const shares = PHASES.map((phase) => (total > 0 ? `${Math.round((100 * spent[phase]) / total)}%` : '–'));
  rows.push([`${games}`, compact(wasm), compact(webgpu), `${(webgpu / wasm).toPrecision(2)}×`, ...shares]);
}
printMarkdown(
  `Two layers of 128, on ${availableParallelism()} cores and on ${adapter}`,
  ['games', 'wasm steps/s', 'webgpu steps/s', 'ratio', ...PHASES],
  rows,
);
