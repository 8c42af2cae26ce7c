// A page that brings its own tfjs, and has a tanh network with a residual play a few moves.
import '@tensorflow/tfjs-backend-cpu';
import * as core from '@tensorflow/tfjs-core';
import * as layers from '@tensorflow/tfjs-layers';
import { Game, loadModelAgent } from 'nothanks-rl/agents';
import { encode } from 'nothanks-rl/env';

const tf = { ...core, ...layers };
const input = tf.input({ shape: [143] });
const dense = (units, activation) => tf.layers.dense({ units, activation });
const first = dense(8, 'tanh').apply(input);
const joined = tf.layers.add().apply([first, dense(8, 'tanh').apply(first)]);
const model = tf.model({ inputs: input, outputs: dense(1, 'sigmoid').apply(joined) });
const agent = await loadModelAgent(model, { tf });

const game = Game.deal({ seed: 3 });
const positions = ['pass', 'pass', 'take', 'pass', 'take'].map((action) => {
  game.play(action);
  return game.position();
});
const predicted = [...model.predict(tf.tensor(positions.map((position) => encode(position)))).dataSync()];
const decided = positions.map((position) => agent.decide(position).probabilities.take);
console.log(JSON.stringify({ predicted, decided }));
