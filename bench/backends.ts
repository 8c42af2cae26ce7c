// Where tfjs-node overtakes the wasm backend. It needs tfjs-node installed, and takes widths as arguments.
import { availableParallelism } from 'node:os';
import { printTable } from '../cli/print.js';
import { resolveConfig } from '../training/config.js';
import { Trainer } from '../training/ppo/trainer.js';
import { initialState } from '../training/initial-state.js';
import { compact, rates } from './measure.js';

async function speedOf(backend: 'wasm' | 'tensorflow', hidden: number[]): Promise<number> {
  const config = resolveConfig({ backend, hidden, ppo: { games: 1024, horizon: 4, minibatches: 2 } });
  const trainer = await Trainer.create(await initialState(config), availableParallelism());
  const iterate = async (): Promise<number> => {
    const [before, end] = [trainer.steps, performance.now() + 1000];
    while (performance.now() < end) await trainer.iterate();
    return trainer.steps - before;
  };
  const speed = await rates({ iterate }, 3);
  await trainer.stop();
  return speed.iterate;
}

const rows: string[][] = [];
for (const width of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [64, 256, 1024, 2048]) {
  const wasm = await speedOf('wasm', [width, width]);
  const tensorflow = await speedOf('tensorflow', [width, width]);
  rows.push([`${width}, ${width}`, compact(wasm), compact(tensorflow), `${(tensorflow / wasm).toFixed(2)}×`]);
}
printTable(['hidden layers', 'wasm steps/s', 'tensorflow steps/s', 'ratio'], rows);
