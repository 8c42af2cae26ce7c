import * as tf from '@tensorflow/tfjs-core';
import { beforeAll, describe, expect, it } from 'vitest';
import { advicePolicy } from '../../agents/baselines.js';
import { Random } from '../../env/random.js';
import mmd from '../../examples/mmd-loss.mjs';
import ppo from '../../examples/ppo-loss.mjs';
import { useBackend } from '../../models/tfjs/backend.js';
import { resolveConfig } from '../../training/config.js';
import { initialState } from '../../training/initial-state.js';
import { addOwnTerms, lossGradient, OLD_PROB, PLAYERS, sampleWidth } from '../../training/ppo/loss.js';
import { OwnLoss } from '../../training/ppo/own-loss.js';
import { playedTrajectory, samplesAt } from './tiny.js';

const settings = { seats: 5, clip: 0.2, entropy: 0.3, valueWeight: 0.7, distillation: 0.3, thinning: 3 };
const [ROWS, OUTPUTS] = [200, 11];
let batch;

beforeAll(async () => {
  await useBackend('wasm');
  const state = await initialState(
    resolveConfig({ players: [3, 5], ppo: { games: 50, shards: 1, horizon: 8 } }),
  );
  // A player who is often sure, so that some rows count three times.
  state.weights[state.weights.length - OUTPUTS] = -2.7;
  const trajectory = playedTrajectory(state, advicePolicy);
  const oldOutputs = trajectory.outputs.slice(0, ROWS * OUTPUTS);
  const random = new Random(1);
  const outputs = oldOutputs.map((output) => output + random.between(-2, 2));
  batch = { ...samplesAt(trajectory, [0, 1, 2, 3]), outputs, oldOutputs };
});

const labelAt = (row: number, label: number) => batch.labels[row * sampleWidth(5) + label];
const weightAt = (row: number) => (labelAt(row, OLD_PROB) >= 15 / 16 ? 3 : 1);
const near = (values: Iterable<number>) => [...values].map((value) => expect.closeTo(value, 4));

/** The gradient at the outputs and the sums, as a run with `loss` has them. */
function differentiate(loss?) {
  const own = loss && new OwnLoss('mine.mjs', loss, true).differentiate(batch, settings, 0.25);
  const [gradient, sums, terms] = [new Float32Array(ROWS * OUTPUTS), new Float64Array(6), new Map()];
  lossGradient(batch, batch.outputs, settings, gradient, sums, own?.terms);
  if (own) addOwnTerms(batch, own, 0, settings, gradient, terms);
  return { gradient: [...gradient], sums, terms: Object.fromEntries(terms) };
}

describe('a loss of your own', () => {
  it('that is the example of PPO has the built-in gradient and terms', () => {
    const rows = [...Array(ROWS).keys()];
    expect(new Set(rows.map(weightAt))).toEqual(new Set([1, 3]));
    expect(new Set(rows.map((row) => labelAt(row, PLAYERS)))).toEqual(new Set([3, 5]));
    const [own, { gradient, sums }] = [differentiate(ppo), differentiate()];
    expect(sums[4]).toBeGreaterThan(10);
    expect(own.gradient).toEqual(near(gradient));
    expect(Object.values(own.terms)).toEqual(near([sums[0], 0.7 * sums[1], -0.3 * sums[2]]));
  });

  it.each(['policy', 'value', 'entropy', 'imitation'])('replaces the term %s and no other', (name) => {
    const imitation = ({ logits, teacherChances }) =>
      tf.sub(tf.softplus(logits), tf.mul(logits, teacherChances));
    const { gradient } = differentiate();
    const same = differentiate((samples) => ({
      [name]: { ...ppo(samples), imitation: imitation(samples) }[name],
    }));
    expect(same.gradient).toEqual(near(gradient));
    expect(differentiate(() => ({ [name]: tf.zeros([ROWS]) })).gradient).not.toEqual(near(gradient));
  });

  it('adds any other term, with the weights of thinned rows, and leaves empty seats alone', () => {
    const { gradient } = differentiate(({ logits, values, progress }) => ({
      square: tf.mul(tf.square(logits), progress),
      constructor: tf.sum(values, 1),
    }));
    const expected = differentiate().gradient.map((slope, at) => {
      const [row, column] = [Math.floor(at / OUTPUTS), at % OUTPUTS];
      return (
        slope + weightAt(row) * (column === 0 ? batch.outputs[at] / 2 : +(column <= labelAt(row, PLAYERS)))
      );
    });
    expect(gradient).toEqual(near(expected));
  });

  it('may compare the logits, and stop a gradient', () => {
    const loss = ({ logits, stopGradient }) => ({
      hinge: tf.where(tf.greater(logits, -2), tf.mul(logits, stopGradient(logits)), tf.zerosLike(logits)),
    });
    const { gradient } = new OwnLoss('mine.mjs', loss, false).differentiate(batch, settings, 0);
    expect([...gradient]).toEqual(near(batch.outputs.map((x, at) => (at % OUTPUTS === 0 && x > -2 ? x : 0))));
  });

  it('may join comparisons, and take the log of a chance', () => {
    const loss = ({ tf, logits }) => {
      const [low, high] = [tf.less(logits, -3), tf.greater(logits, -2)];
      const isBetween = tf.logicalAnd(tf.logicalNot(tf.logicalOr(low, high)), tf.less(logits, 0));
      return { log: tf.where(isBetween, tf.logSigmoid(tf.mul(logits, 2)), tf.zerosLike(logits)) };
    };
    const { gradient } = new OwnLoss('mine.mjs', loss, false).differentiate(batch, settings, 0);
    const slope = (x: number) => (x >= -3 && x <= -2 ? 2 / (1 + Math.exp(2 * x)) : 0);
    expect([...gradient]).toEqual(near(batch.outputs.map((x, at) => (at % OUTPUTS === 0 ? slope(x) : 0))));
  });

  it('that is the example of mirror descent has the divergence from the policy that played', () => {
    const { terms } = new OwnLoss('mine.mjs', mmd, false).differentiate(batch, settings, 0);
    const expected = Array.from({ length: ROWS }, (_, row) => {
      const [p, q] = [batch.outputs, batch.oldOutputs].map((all) => 1 / (1 + Math.exp(-all[row * OUTPUTS])));
      return (p * Math.log(p / q) + (1 - p) * Math.log((1 - p) / (1 - q))) / 2;
    });
    expect([...terms.get('proximity')!]).toEqual(near(expected));
  });

  it.each([
    [({ logits }) => logits, 'the loss mine.mjs returned a tensor, expected named terms'],
    [async () => ({}), 'the loss mine.mjs returned a promise'],
    [() => {}, 'the loss mine.mjs returned nothing'],
    [() => ({ odd: 1 }), 'the term "odd" of the loss mine.mjs is 1, expected a tensor'],
    [
      ({ logits }) => ({ odd: tf.mean(logits) }),
      '"odd" of the loss mine.mjs has the shape [], expected [200]',
    ],
    [({ values }) => ({ odd: values }), '"odd" of the loss mine.mjs has the shape [200, 5], expected [200]'],
    [
      ({ logits }) => ({ fine: logits, odd: tf.div(logits, 0) }),
      '"odd" of the loss mine.mjs has a value that is not',
    ],
    [
      ({ logits }) => ({ fine: logits, odd: tf.sqrt(tf.mul(logits, 0)) }),
      '"odd" of the loss mine.mjs has a gradient',
    ],
    [({ logit }) => ({ odd: tf.square(logit) }), 'the loss mine.mjs failed: '],
  ])('is refused with its fault (%#)', (loss, message) => {
    expect(() => differentiate(loss)).toThrow(message);
  });

  it('leaves no tensor behind', () => {
    const before = tf.memory().numTensors;
    differentiate(ppo);
    expect(tf.memory().numTensors).toBe(before);
  });
});
