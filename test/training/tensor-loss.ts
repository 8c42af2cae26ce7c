// The whole loss in tfjs, around the example of PPO: the baseline of the benchmarks, and the oracle of the tests.
import * as tf from '@tensorflow/tfjs-core';
import type { LayersModel } from '@tensorflow/tfjs-layers';
import { packageFile } from '../../io/package-files.js';
import { importFunction } from '../../io/user-module.js';
import { FIRST_VALUE, firstShareLogit, TAKE_LOGIT } from '../../models/model.js';
import {
  ADVANTAGE,
  type LossSettings,
  OLD_PROB,
  PLAYERS,
  type Samples,
  SELF_PLAY,
  SHARE_WEIGHT,
  SURE,
  TARGETS,
  TEACHER_PROB,
  TOOK,
} from '../../training/ppo/loss.js';

type Loss = (samples: object) => Record<string, tf.Tensor>;
const ppo = await importFunction<Loss>('loss', packageFile('examples', 'ppo-loss.mjs'), 'that gives terms');

function columns(matrix: tf.Tensor, first: number, count = 1): tf.Tensor {
  return tf.slice(matrix, [0, first], [-1, count]);
}

/** The loss and its `STATISTICS`, both summed over the samples. Call it inside `tidy`. */
export function tensorLoss(
  model: LayersModel,
  samples: Samples,
  settings: LossSettings,
): { loss: tf.Scalar; sums: tf.Tensor } {
  const { seats, clip, distillation } = settings;
  const matrix = (data: Float32Array): tf.Tensor =>
    tf.tensor2d(data, [samples.rows, data.length / samples.rows]);
  const outputs = model.apply(matrix(samples.observations)) as tf.Tensor;
  const labels = matrix(samples.labels);
  const present = tf.cast(tf.less(tf.range(0, seats), columns(labels, PLAYERS)), 'float32');
  const isSure = tf.cast(tf.greaterEqual(columns(labels, OLD_PROB), SURE), 'float32');
  const weight = tf.add(tf.mul(isSure, settings.thinning - 1), 1);
  const sum = (terms: tf.Tensor): tf.Tensor => tf.sum(tf.mul(tf.reshape(terms, [samples.rows, -1]), weight));

  const logit = columns(outputs, TAKE_LOGIT);
  const direction = tf.sub(tf.mul(columns(labels, TOOK), 2), 1);
  const oldProb = columns(labels, OLD_PROB);
  const { policy, value, entropy } = ppo({
    tf,
    logits: logit,
    oldLogits: tf.mul(direction, tf.log(tf.div(oldProb, tf.sub(1, oldProb)))),
    actions: columns(labels, TOOK),
    advantages: columns(labels, ADVANTAGE),
    values: tf.mul(columns(outputs, FIRST_VALUE, seats), present),
    returns: columns(labels, TARGETS, seats),
    clip,
    entropyWeight: -1,
    valueWeight: 1,
  });
  const [policyLoss, valueLoss, entropies] = [policy, value, entropy].map(sum);
  const imitation = sum(tf.sub(tf.softplus(logit), tf.mul(logit, columns(labels, TEACHER_PROB))));

  const shareLogits = tf.add(
    columns(outputs, firstShareLogit(seats), seats),
    tf.mul(tf.sub(present, 1), 1e4),
  );
  const shareTargets = tf.mul(columns(labels, TARGETS + seats, seats), columns(labels, SELF_PLAY));
  const shareLoss = tf.neg(sum(tf.mul(tf.logSoftmax(shareLogits), shareTargets)));

  const ratio = tf.div(tf.sigmoid(tf.mul(logit, direction)), oldProb);
  const kl = sum(tf.sub(tf.sub(ratio, 1), tf.log(tf.maximum(ratio, 1e-12))));
  const clipped = sum(tf.cast(tf.greater(tf.abs(tf.sub(ratio, 1)), clip), 'float32'));
  const terms = [
    tf.mul(tf.sub(policyLoss, tf.mul(entropies, settings.entropy)), 1 - distillation),
    tf.mul(imitation, distillation),
    tf.mul(valueLoss, settings.valueWeight),
    tf.mul(shareLoss, SHARE_WEIGHT),
  ];
  return {
    loss: tf.addN(terms) as tf.Scalar,
    sums: tf.stack([policyLoss, valueLoss, entropies, kl, clipped, imitation]),
  };
}

/** The gradient of the summed loss, flat like the weights, followed by the summed `STATISTICS`. */
export function autodiffGradient(model: LayersModel, samples: Samples, settings: LossSettings): Float32Array {
  return tf.tidy(() => {
    const variables = model.getWeights() as tf.Variable[];
    const statistics: tf.Tensor[] = [];
    const { grads } = tf.variableGrads(() => {
      const { loss, sums } = tensorLoss(model, samples, settings);
      statistics.push(tf.keep(sums));
      return loss;
    }, variables);
    const flat = tf.concat([...variables.map(({ name }) => tf.reshape(grads[name], [-1])), ...statistics]);
    tf.dispose(statistics);
    return flat.dataSync<'float32'>();
  });
}
