// The built-in loss, written out as a start for your own. See docs/training.md.
// Run `nothanks train --loss examples/ppo-loss.mjs`.
export default function ppo(samples) {
  const { tf, logits, oldLogits, actions, advantages, values, returns } = samples;
  const { clip, entropyWeight, valueWeight } = samples;
  // The logit of passing is minus that of taking.
  const signs = tf.sub(tf.mul(actions, 2), 1);
  const ratios = tf.div(tf.sigmoid(tf.mul(logits, signs)), tf.sigmoid(tf.mul(oldLogits, signs)));
  const clipped = tf.clipByValue(ratios, 1 - clip, 1 + clip);
  const entropies = tf.sub(tf.softplus(logits), tf.mul(logits, tf.sigmoid(logits)));
  return {
    policy: tf.neg(tf.minimum(tf.mul(ratios, advantages), tf.mul(clipped, advantages))),
    value: tf.mul(tf.sum(tf.squaredDifference(values, returns), 1), valueWeight / 2),
    entropy: tf.mul(entropies, -entropyWeight),
  };
}
