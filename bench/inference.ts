// One position at a time: the kernels against `model.predict`, and a whole move of the champion.
import type { Tensor } from '@tensorflow/tfjs-core';
import { NetworkPolicy } from '../agents/network.js';
import { printTable } from '../cli/print.js';
import { decide, PolicyAgent } from '../env/agent.js';
import { createEncoder } from '../env/encoders/index.js';
import { Game } from '../env/game.js';
import { Random } from '../env/random.js';
import { topologyOf } from '../models/dense-stack.js';
import { modelFolder, openModel } from '../models/files/load.js';
import { buildLayersModel, networkOf } from '../models/layers-network.js';
import { tf, useBackend } from '../models/tfjs/backend.js';
import { Series } from '../env/series.js';
import { compact, rates, type Work } from './measure.js';

await useBackend('wasm');
const model = await openModel(modelFolder(process.argv[2] ?? 'champion'));
const policy = new NetworkPolicy('model', model);
const agent = new PolicyAgent('model', policy);
const random = new Random(1);

const games: Game[] = [];
for (const game = Game.deal({ seed: 1 }); !game.over; game.move(decide(policy, game.table, random))) {
  if (!game.table.forced) games.push(game.clone());
}
const positions = games.map((game) => game.position());
const { rules } = games[0].table;
const series = new Series(rules);
series.begin({ rules, seats: [policy, policy, policy], games: 6, temperature: 0 }, random);
while (!series.isLastGame) {
  series.deal(random);
  series.playOn();
}
const { earlier } = series.game.position();
const encoder = createEncoder(model.metadata.encoder);
const observations = games.map(({ table }) => {
  const observation = new Float32Array(encoder.features.length);
  encoder.write(table, table.player, observation, 0);
  return observation;
});

function over<Item>(items: readonly Item[], passes: number, use: (item: Item) => unknown): Work {
  return () => {
    for (let pass = 0; pass < passes; pass++) for (const item of items) use(item);
    return passes * items.length;
  };
}

const stock = await buildLayersModel(tf, { topology: topologyOf(model), weights: model.weights });
const network = networkOf(model, 1);
const speed = await rates({
  'model.predict': over(observations, 20, (inputs) =>
    tf.tidy(() => (stock.predict(tf.tensor2d(inputs, [1, inputs.length])) as Tensor).dataSync()),
  ),
  kernels: over(observations, 500, (inputs) => {
    network.inputs.set(inputs);
    network.forward(1);
  }),
  'agent.act: check, encode, decide': over(positions, 100, (position) => agent.act(position, random)),
  'the same, with five earlier games': over(positions, 10, (position) =>
    agent.act({ ...position, earlier }, random),
  ),
});
printTable(
  [`network ${model.sizes?.join('-') ?? 'on tfjs'}`, 'positions/s', 'µs each', 'ratio'],
  Object.entries(speed).map(([name, rate]) => [
    name,
    compact(rate),
    (1e6 / rate).toFixed(1),
    `${(rate / speed['model.predict']).toFixed(1)}×`,
  ]),
);
