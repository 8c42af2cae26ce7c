// PPO by self-play in plain TensorFlow.js. It trains a network, saves it as a model and rates it.
// Run `node examples/ppo.mjs runs/ppo [STEPS] [SEED]`.
import '@tensorflow/tfjs-backend-wasm';
import * as tf from '@tensorflow/tfjs-core';
import * as tfl from '@tensorflow/tfjs-layers';
import { evaluate, loadAgent, saveModel, VectorEnv } from 'nothanks-rl';

const [folder = 'runs/ppo', ...numbers] = process.argv.slice(2);
const [STEPS = 1_500_000, SEED = 1] = numbers.map(Number);
const PLAYERS = 3;
const OBSERVATION = 'derived';
const GAMES = 256;
const HORIZON = 32;
const MINIBATCH = 512;
const LEARNING_RATE = 3e-3;
const GAE_LAMBDA = 0.95;
const CLIP = 0.2;
const ENTROPY_WEIGHT = 0.02;
// The reward is the margin in points, which a new learner feels sooner than a win.
const REWARD_SCALE = 1 / 32;

await tf.setBackend('wasm');
let seed = SEED * 1e6;

// The network plays two seats, and a scripted stranger the third. Alone, it would learn to beat only itself.
const env = new VectorEnv({
  numEnvs: GAMES,
  players: PLAYERS,
  selfPlay: true,
  opponents: [await loadAgent('styles')],
  observation: OBSERVATION,
  reward: 'margin',
});
const [inputs] = env.singleObservationSpace.shape;

// The outputs are the logit of taking, then a value for each seat, counted from the mover.
const dense = (config) =>
  tfl.layers.dense({ kernelInitializer: tfl.initializers.glorotUniform({ seed: seed++ }), ...config });
const model = tfl.sequential({
  layers: [
    dense({ units: 64, activation: 'relu', inputShape: [inputs] }),
    dense({ units: 32, activation: 'relu' }),
    dense({ units: 1 + PLAYERS }),
  ],
});
const optimizer = tf.train.adam(LEARNING_RATE);

const predict = (observations) =>
  tf.tidy(() => model.predictOnBatch(tf.tensor2d(observations, [GAMES, inputs])).arraySync());
const sigmoid = (logit) => 1 / (1 + Math.exp(-logit));
const seatList = Array.from({ length: PLAYERS }, (_, seat) => seat);
/** From the network's order of seats to the environment's. */
const valuesBySeat = (outputs, mover) =>
  seatList.map((seat) => outputs[1 + ((seat - mover + PLAYERS) % PLAYERS)]);

let now = env.reset({ seed: SEED });

/** Plays `HORIZON` moves of every game. It gives them by time and then by game. */
function collect() {
  return Array.from({ length: HORIZON }, () => {
    const { observations, seats } = now;
    const outputs = predict(observations);
    const coins = tf.tidy(() => tf.randomUniform([GAMES], 0, 1, 'float32', seed++).dataSync());
    const actions = outputs.map(([logit], game) => +(coins[game] < sigmoid(logit)));
    now = env.step(actions);
    return actions.map((action, game) => ({
      observation: observations.subarray(game * inputs, (game + 1) * inputs),
      mover: seats[game],
      sign: 2 * action - 1,
      chance: sigmoid((2 * action - 1) * outputs[game][0]),
      values: valuesBySeat(outputs[game], seats[game]),
      rewards: now.seatRewards.subarray(game * PLAYERS, (game + 1) * PLAYERS),
      ended: now.terminated[game],
    }));
  });
}

/** GAE for every seat along a game's one timeline, so a move is credited with what follows it, whoever moves next. */
function addAdvantages(moves) {
  predict(now.observations).forEach((outputs, game) => {
    let next = valuesBySeat(outputs, now.seats[game]);
    let advantages = seatList.map(() => 0);
    for (let time = HORIZON - 1; time >= 0; time--) {
      const move = moves[time][game];
      const { values, rewards, ended, mover } = move;
      advantages = seatList.map(
        (seat) =>
          REWARD_SCALE * rewards[seat] +
          (ended ? 0 : next[seat] + GAE_LAMBDA * advantages[seat]) -
          values[seat],
      );
      move.advantage = advantages[mover];
      move.returns = seatList
        .map((turn) => (mover + turn) % PLAYERS)
        .map((seat) => values[seat] + advantages[seat]);
      next = values;
    }
  });
}

function loss(batch) {
  const column = (name) => tf.tensor(batch.map((move) => move[name]));
  const observations = new Float32Array(batch.length * inputs);
  batch.forEach(({ observation }, row) => observations.set(observation, row * inputs));
  const [logitColumn, values] = tf.split(
    model.apply(tf.tensor2d(observations, [batch.length, inputs])),
    [1, PLAYERS],
    1,
  );
  const logits = tf.squeeze(logitColumn);

  const { mean, variance } = tf.moments(column('advantage'));
  const advantages = tf.div(tf.sub(column('advantage'), mean), tf.add(tf.sqrt(variance), 1e-8));
  const ratio = tf.div(tf.sigmoid(tf.mul(logits, column('sign'))), column('chance'));
  const clipped = tf.clipByValue(ratio, 1 - CLIP, 1 + CLIP);
  const gain = tf.minimum(tf.mul(ratio, advantages), tf.mul(clipped, advantages));
  const entropy = tf.sub(tf.softplus(logits), tf.mul(logits, tf.sigmoid(logits)));
  const valueLoss = tf.mean(tf.square(tf.sub(values, column('returns'))));
  return tf.sub(valueLoss, tf.mean(tf.add(gain, tf.mul(entropy, ENTROPY_WEIGHT))));
}

const iterations = Math.ceil(STEPS / (GAMES * HORIZON));
for (let iteration = 0; iteration < iterations; iteration++) {
  optimizer.learningRate = LEARNING_RATE * (1 - iteration / iterations);
  const moves = collect();
  addAdvantages(moves);
  // A minibatch is every so-manieth move, which spreads it over the whole horizon.
  const samples = moves.flat();
  const minibatches = samples.length / MINIBATCH;
  for (let part = 0; part < minibatches; part++) {
    optimizer.minimize(() => loss(samples.filter((_, index) => index % minibatches === part)));
  }
}

await saveModel(folder, { model, observation: OBSERVATION, players: PLAYERS });
const { results } = await evaluate({ agent: folder, against: ['threshold:5', 'advice'], deals: 500 });
for (const { opponent, winShare } of results) {
  console.log(`against ${opponent}: ${(100 * winShare).toFixed(1)}% of the wins; par is 33.3%`);
}
