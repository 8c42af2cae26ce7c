// Networks of one's own, beside a plain tfjs loop and a ReLU stack of their size: tanh layers, which run on the kernels,
// and sigmoid ones, which run on tfjs. It needs tfjs-node installed, and takes widths as arguments. The seconds are
// those of the CPU, since libtensorflow uses all the cores and the other trainers one.
import { printTable } from '../cli/print.js';
import type { Tensorflow } from '../models/tfjs/types.js';
import { useBackend } from '../models/tfjs/backend.js';
import { resolveConfig, type TrainSettings } from '../training/config.js';
import { initialState } from '../training/initial-state.js';
import { IN_CODE, type NetworkContext, type NetworkFunction } from '../training/own-network.js';
import { Trainer } from '../training/ppo/trainer.js';
import type { TrainerState } from '../training/state.js';
import { compact, cpuTime, rates, type Work } from './measure.js';
import { plainLoop } from './plain-loop.js';

const TRIALS = [
  ['tanh', 'wasm'],
  ['sigmoid', 'wasm'],
  ['sigmoid', 'tensorflow'],
] as const;

function stack(units: number, activation: 'tanh' | 'sigmoid'): NetworkFunction {
  return ({ tf, inputs, outputs }: NetworkContext<Tensorflow>) =>
    tf.sequential({
      layers: [
        tf.layers.dense({ units, activation, inputShape: [inputs] }),
        tf.layers.dense({ units, activation }),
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
  for (const [activation, backend] of TRIALS) {
    const stateOf = (settings: TrainSettings): Promise<TrainerState> =>
      initialState(resolveConfig({ hidden: [width, width], ...settings }), stack(width, activation));
    await useBackend(backend);
    const state = await stateOf({ backend, network: IN_CODE });
    const { own, plain, relu } = await rates(
      { own: await trained(state), plain: await plainLoop(state), relu: await trained(await stateOf({})) },
      7,
      cpuTime,
    );
    await Promise.all(trainers.splice(0).map((trainer) => trainer.stop()));
    const ratios = [own / plain, own / relu].map((ratio) => `${ratio.toFixed(2)}×`);
    rows.push([`${activation} ${width}, ${width}`, backend, ...[own, plain, relu].map(compact), ...ratios]);
  }
}
printTable(['layers', 'backend', 'steps/s', 'plain loop', 'ReLU', 'to plain', 'to ReLU'], rows);
