// Double DQN in plain TensorFlow.js. It trains a network, saves it as a model and rates it.
// Run `node examples/dqn.mjs runs/dqn [STEPS] [SEED]`.
import '@tensorflow/tfjs-backend-wasm';
import * as tf from '@tensorflow/tfjs-core';
import * as tfl from '@tensorflow/tfjs-layers';
import { evaluate, loadAgent, saveModel, VectorEnv } from 'nothanks-rl';

const [folder = 'runs/dqn', ...numbers] = process.argv.slice(2);
const [STEPS = 1_200_000, SEED = 1] = numbers.map(Number);
const OBSERVATION = 'derived';
const GAMES = 256;
const REPLAY_SIZE = 256 * GAMES;
const BATCH = 256;
const LEARNING_RATE = 2e-3;
const DISCOUNT = 0.97;
const TARGET_EVERY = 25;
const EXPLORATION = 0.1;
// The reward is the fall in the learner's own score, which every move changes.
const REWARD_SCALE = 1 / 16;

await tf.setBackend('wasm');
let seed = SEED * 1e6;

// Each game has two new scripted strangers, so that the learner cannot settle on the flaws of one.
const env = new VectorEnv({
  numEnvs: GAMES,
  opponents: [await loadAgent('styles')],
  observation: OBSERVATION,
  reward: 'scoreChange',
});
const [inputs] = env.singleObservationSpace.shape;

/** The outputs are the Q-values of passing and of taking. */
function network() {
  const dense = (config) =>
    tfl.layers.dense({ kernelInitializer: tfl.initializers.glorotUniform({ seed: seed++ }), ...config });
  return tfl.sequential({
    layers: [
      dense({ units: 64, activation: 'relu', inputShape: [inputs] }),
      dense({ units: 32, activation: 'relu' }),
      dense({ units: 2 }),
    ],
  });
}
const [model, target] = [network(), network()];
const optimizer = tf.train.adam(LEARNING_RATE);

const draw = (count) => tf.tidy(() => tf.randomUniform([count], 0, 1, 'float32', seed++).dataSync());
const rowOf = (observations, game) => observations.subarray(game * inputs, (game + 1) * inputs);

const replay = [];
let now = env.reset({ seed: SEED });

/** Plays a move in every game, mostly the best one, and remembers it. */
function play(turn, exploration) {
  const { observations } = now;
  const best = tf.tidy(() =>
    tf.argMax(model.predictOnBatch(tf.tensor2d(observations, [GAMES, inputs])), 1).dataSync(),
  );
  const coins = draw(GAMES);
  const actions = best.map((action, game) => (coins[game] < exploration ? 1 - action : action));
  now = env.step(actions);
  actions.forEach((action, game) => {
    replay[(turn * GAMES + game) % REPLAY_SIZE] = {
      observation: rowOf(observations, game),
      action,
      reward: REWARD_SCALE * now.rewards[game],
      // After the end this is the next game's, and counts for nothing.
      next: rowOf(now.observations, game),
      discount: now.terminated[game] ? 0 : DISCOUNT,
    };
  });
}

function learn() {
  const batch = Array.from(draw(BATCH), (share) => replay[Math.floor(share * (replay.length - 1))]);
  const column = (name) => tf.tensor1d(batch.map((move) => move[name]));
  const matrix = (name) => {
    const rows = new Float32Array(BATCH * inputs);
    batch.forEach((move, row) => rows.set(move[name], row * inputs));
    return tf.tensor2d(rows, [BATCH, inputs]);
  };
  const valueOf = (values, actions) => tf.sum(tf.mul(values, tf.oneHot(tf.cast(actions, 'int32'), 2)), 1);

  tf.tidy(() => {
    // One network picks the next move and the other values it, so that lucky errors are not believed.
    const next = matrix('next');
    const future = valueOf(target.apply(next), tf.argMax(model.apply(next), 1));
    const goals = tf.add(column('reward'), tf.mul(column('discount'), future));
    const loss = () =>
      tf.mean(tf.square(tf.sub(valueOf(model.apply(matrix('observation')), column('action')), goals)));
    optimizer.minimize(loss, false, model.getWeights());
  });
}

const turns = Math.ceil(STEPS / GAMES);
for (let turn = 0; turn < turns; turn++) {
  const left = 1 - turn / turns;
  optimizer.learningRate = LEARNING_RATE * left;
  if (turn % TARGET_EVERY === 0) target.setWeights(model.getWeights());
  play(turn, EXPLORATION * left);
  learn();
}

await saveModel(folder, { model, observation: OBSERVATION });
const { results } = await evaluate({ agent: folder, against: ['threshold:5', 'advice'], deals: 500 });
for (const { opponent, winShare } of results) {
  console.log(`against ${opponent}: ${(100 * winShare).toFixed(1)}% of the wins; par is 33.3%`);
}
