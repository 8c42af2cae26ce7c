// Magnetic mirror descent (Sokota et al., 2023), a regularised policy gradient for self-play. See docs/training.md.
// Run `nothanks train --loss examples/mmd-loss.mjs`.
//
// Two divergences take the place of PPO's clipping. One keeps the policy near the one that played. The other pulls
// it toward a magnet, here the uniform policy, which is what the built-in entropy bonus does already.
const STEP_SIZE = 2;

export default function magneticMirrorDescent({ tf, logits, oldLogits, actions, advantages }) {
  const signs = tf.sub(tf.mul(actions, 2), 1);
  const ratios = tf.div(tf.sigmoid(tf.mul(logits, signs)), tf.sigmoid(tf.mul(oldLogits, signs)));
  // KL(new ‖ old), for two moves.
  const divergences = tf.sub(
    tf.mul(tf.sigmoid(logits), tf.sub(logits, oldLogits)),
    tf.sub(tf.softplus(logits), tf.softplus(oldLogits)),
  );
  return {
    policy: tf.neg(tf.mul(ratios, advantages)),
    proximity: tf.div(divergences, STEP_SIZE),
  };
}
