// tfjs has no seed of its own: each initializer takes one, or else draws from `Math.random`.
import type { Tensor } from '@tensorflow/tfjs-core';
import type { initializers } from '@tensorflow/tfjs-layers';
import { Random } from '../../env/random.js';
import type { Tensorflow } from '../layers-network.js';
import { tf } from './backend.js';

type Initializer = ReturnType<typeof initializers.zeros> & { seed?: number; gain?: number };

/** tfjs's own, which recurrent layers use too, calls methods that only `@tensorflow/tfjs` gives tensors. */
function orthogonal(this: Initializer, shape: number[]): Tensor {
  const columns = shape[shape.length - 1];
  const rows = tf.util.sizeFromShape(shape) / columns;
  return tf.tidy(() => {
    const normal = tf.randomNormal(
      [Math.max(rows, columns), Math.min(rows, columns)],
      0,
      1,
      'float32',
      this.seed,
    );
    const [basis] = tf.linalg.qr(normal);
    return tf.reshape(tf.mul(rows < columns ? tf.transpose(basis) : basis, this.gain ?? 1), shape);
  });
}

/**
 * Gives a new layer, and those within it, seeded copies of their initializers, since layers may share one. A seed that
 * was `drawn` here is drawn again, since a bidirectional layer makes both of its halves from one layer's settings.
 */
function seedLayer(layer: unknown, random: Random, drawn: Set<number>): void {
  if (!(layer instanceof tf.layers.Layer)) return;
  for (const [name, part] of Object.entries(layer)) {
    seedLayer(part, random, drawn);
    if (!name.endsWith('Initializer') || !('seed' in Object(part))) continue;
    const copy = Object.create(part as Initializer) as Initializer;
    if (!copy.seed || drawn.has(copy.seed)) drawn.add((copy.seed = 1 + random.below(2 ** 31)));
    if (copy.getClassName() === 'Orthogonal') copy.apply = orthogonal;
    Reflect.set(layer, name, copy);
  }
}

/** tfjs, with `layers` whose first weights follow from `seed`, unless they are given seeds or weights of their own. */
export function withSeededLayers(seed: number): Tensorflow {
  const random = new Random(seed, 'weights');
  const drawn = new Set<number>();
  const layers = { ...tf.layers };
  for (const [name, make] of Object.entries(tf.layers)) {
    // The others are classes.
    if (!/^[a-z]/.test(name)) continue;
    Reflect.set(layers, name, (...args: unknown[]) => {
      const layer: unknown = Reflect.apply(make, undefined, args);
      seedLayer(layer, random, drawn);
      return layer;
    });
  }
  return { ...tf, layers };
}
