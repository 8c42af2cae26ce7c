// tfjs has no seed of its own: each function that draws numbers takes one, or else uses `Math.random`.
import type { Tensor } from '@tensorflow/tfjs-core';
import type { initializers, layers } from '@tensorflow/tfjs-layers';
import { Random } from '../../env/random.js';
import type { Tensorflow } from './types.js';
import { tf } from './backend.js';

type Initializer = ReturnType<typeof initializers.zeros> & { seed?: number; gain?: number };

/** The functions that draw, and the place of the seed among their arguments. */
const SEED_PLACES = {
  randomNormal: 4,
  randomStandardNormal: 2,
  randomUniform: 4,
  randomUniformInt: 3,
  randomGamma: 4,
  truncatedNormal: 4,
  multinomial: 2,
  dropout: 3,
};

/** tfjs's own, which recurrent layers use too, calls methods that only `@tensorflow/tfjs` gives tensors. */
function orthogonal(shape: number[], { seed, gain = 1 }: Initializer): Tensor {
  const columns = shape[shape.length - 1];
  const rows = tf.util.sizeFromShape(shape) / columns;
  return tf.tidy(() => {
    const normal = tf.randomNormal([Math.max(rows, columns), Math.min(rows, columns)], 0, 1, 'float32', seed);
    const [basis] = tf.linalg.qr(normal);
    return tf.reshape(tf.mul(rows < columns ? tf.transpose(basis) : basis, gain), shape);
  });
}

/** A copy of `initializer` that draws a seed for each use, unless it has one of its own. */
function seeded(initializer: Initializer, draw: () => number): Initializer {
  const copy = Object.create(initializer) as Initializer;
  copy.apply = (shape, dtype) => {
    const once = Object.assign(Object.create(initializer) as Initializer, {
      seed: initializer.seed || draw(),
    });
    return once.getClassName() === 'Orthogonal'
      ? orthogonal(shape as number[], once)
      : once.apply(shape, dtype);
  };
  return copy;
}

/** Seeds the initializers of a new layer, and of those within it. */
function seedLayer(layer: unknown, draw: () => number): void {
  if (!(layer instanceof tf.layers.Layer)) return;
  for (const [name, part] of Object.entries(layer)) {
    seedLayer(part, draw);
    if (name.endsWith('Initializer') && part) Reflect.set(layer, name, seeded(part as Initializer, draw));
  }
}

/** `factories`, each of which passes what it makes through `finish`. The classes among them, in capitals, stay. */
function finishing<Factories extends object, Made>(
  factories: Factories,
  finish: (made: Made) => Made,
): Factories {
  const entries = Object.entries(factories).map(([name, make]: [string, (...args: unknown[]) => Made]) => [
    name,
    /^[a-z]/.test(name) ? (...args: unknown[]) => finish(make(...args)) : make,
  ]);
  return Object.fromEntries(entries) as Factories;
}

/** tfjs, whose layers, initializers and random tensors follow from `seed`. Each layer that it makes is added to `made`. */
export function seededTensorflow(seed: number, made: layers.Layer[] = []): Tensorflow {
  const random = new Random(seed, 'weights');
  const draw = (): number => 1 + random.below(2 ** 31);
  const drawing = Object.entries(SEED_PLACES).map(([name, place]): [string, unknown] => [
    name,
    (...args: unknown[]): unknown => {
      args[place] ??= draw();
      return Reflect.apply(tf[name as keyof typeof SEED_PLACES], undefined, args);
    },
  ]);
  return {
    ...tf,
    ...Object.fromEntries(drawing),
    util: { ...tf.util, shuffle: (items) => random.shuffle(items as number[]) },
    initializers: finishing(tf.initializers, (initializer: Initializer) => seeded(initializer, draw)),
    layers: finishing(tf.layers, (layer: layers.Layer) => {
      seedLayer(layer, draw);
      made.push(layer);
      return layer;
    }),
  };
}
