// A tanh network on tfjs, beside a plain tfjs loop and the kernels' ReLU stack of its size. It needs tfjs-node
// installed, and takes widths as arguments. Every trainer has one thread, but libtensorflow uses all the cores.
import { printTable } from '../cli/print.js';
import type { Tensorflow } from '../models/tfjs/types.js';
import { useBackend } from '../models/tfjs/backend.js';
import { resolveConfig, type TrainSettings } from '../training/config.js';
import { initialState } from '../training/initial-state.js';
import { IN_CODE, type NetworkContext, type NetworkFunction } from '../training/own-network.js';
import { Trainer } from '../training/ppo/trainer.js';
import type { TrainerState } from '../training/state.js';
import { compact, rates, type Work } from './measure.js';
import { plainLoop } from './plain-loop.js';

function tanhStack(units: number): NetworkFunction {
  return ({ tf, inputs, outputs }: NetworkContext<Tensorflow>) =>
    tf.sequential({
      layers: [
        tf.layers.dense({ units, activation: 'tanh', inputShape: [inputs] }),
        tf.layers.dense({ units, activation: 'tanh' }),
        tf.layers.dense({ units: outputs }),
      ],
    });
}

const trainers: Trainer[] = [];

async function trained(state: TrainerState): Promise<Work> {
  const trainer = await Trainer.create(state, 1);
  trainers.push(trainer);
  return async () => {
    const before = trainer.steps;
    await trainer.iterate();
    return trainer.steps - before;
  };
}

const rows: string[][] = [];
for (const width of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [64, 256]) {
  const stateOf = (settings: TrainSettings): Promise<TrainerState> =>
    initialState(resolveConfig({ hidden: [width, width], ...settings }), tanhStack(width));
  for (const backend of ['wasm', 'tensorflow'] as const) {
    await useBackend(backend);
    const state = await stateOf({ backend, network: IN_CODE });
    const { tanh, plain, kernels } = await rates(
      {
        tanh: await trained(state),
        plain: await plainLoop(state),
        kernels: await trained(await stateOf({})),
      },
      7,
    );
    await Promise.all(trainers.splice(0).map((trainer) => trainer.stop()));
    const ratios = [tanh / plain, tanh / kernels].map((ratio) => `${ratio.toFixed(2)}×`);
    rows.push([`${width}, ${width}`, backend, ...[tanh, plain, kernels].map(compact), ...ratios]);
  }
}
printTable(['tanh layers', 'backend', 'steps/s', 'plain loop', 'kernels', 'to plain', 'to kernels'], rows);
