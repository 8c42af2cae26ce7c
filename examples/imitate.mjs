// Learns to play as one player of a file of records does, and saves the model. Run:
//   nothanks eval champion --against benchmark-1 --deals 100 --record games.msgpack
//   node examples/imitate.mjs games.msgpack champion runs/imitation
import '@tensorflow/tfjs-backend-wasm';
import * as tf from '@tensorflow/tfjs-core';
import * as tfl from '@tensorflow/tfjs-layers';
import { encode, Game, readRecords, saveModel } from 'nothanks-rl';

const [file = 'games.msgpack', player = 'champion', folder = 'runs/imitation'] = process.argv.slice(2);
const observation = 'derived';
const RATES = [1e-2, 1e-2, 1e-2, 1e-2, 5e-3, 5e-3, 2e-3, 2e-3, 5e-4, 2e-4];

// Every move in which the player had a choice.
const samples = [];
let table;
for await (const { agents, game: saved } of readRecords(file)) {
  table = { players: saved.players, rules: saved.rules };
  const game = Game.restore({ ...saved, moves: '' });
  for (const letter of saved.moves) {
    const action = letter === 't' ? 'take' : 'pass';
    if (agents[game.player] === player && game.legalActions().length > 1)
      samples.push({ inputs: encode(game.position(), { observation }), took: +(action === 'take') });
    game.play(action);
  }
}
if (samples.length === 0) throw new Error(`${file} has no move of a player named ${player}`);

await tf.setBackend('wasm');
const inputs = tf.tensor2d(samples.map((sample) => sample.inputs));
const moves = tf.tensor2d(samples.map(({ took }) => [took]));
const model = tfl.sequential({
  layers: [
    tfl.layers.dense({ units: 64, activation: 'relu', inputShape: [inputs.shape[1]] }),
    tfl.layers.dense({ units: 32, activation: 'relu' }),
    // The logit of taking.
    tfl.layers.dense({ units: 1 }),
  ],
});
const optimizer = tf.train.adam();
model.compile({ optimizer, loss: (took, logit) => tf.sub(tf.softplus(logit), tf.mul(logit, took)) });
for (const rate of RATES) {
  optimizer.learningRate = rate;
  const { history } = await model.fit(inputs, moves, { batchSize: 256, verbose: 0 });
  console.log(`cross-entropy ${history.loss[0].toFixed(3)} on ${samples.length} moves`);
}

await saveModel(folder, { model, observation, ...table });
console.log(`Saved in ${folder}. Rate it with: nothanks eval ${folder} --against benchmark-1`);
