// tfjs's errors name an operation. Trying a model's layers one by one finds the layer.
import type { Tensor } from '@tensorflow/tfjs-core';
import type { layers, LayersModel } from '@tensorflow/tfjs-layers';
import { messageOf } from '../../input/errors.js';
import type { Tensorflow } from './types.js';
import { describeLayer } from '../topology.js';

const ROWS = 2;

/** One layer on its own. It makes tensors, so it belongs in a `tidy`. */
interface Trial {
  readonly name: string;
  readonly layer: layers.Layer;
  readonly inputs: Tensor[];
  run(this: void, inputs: Tensor[]): Tensor;
}

/** A model's layers, with those of nested models in their place. */
export function leavesOf(model: LayersModel): layers.Layer[] {
  return model.layers
    .flatMap((layer) => ('layers' in layer ? leavesOf(layer as LayersModel) : [layer]))
    .filter((layer) => layer.getClassName() !== 'InputLayer');
}

export function trialsOf(tf: Tensorflow, model: LayersModel): Trial[] {
  return leavesOf(model).map((layer) => {
    const name = describeLayer({ class_name: layer.getClassName(), config: { name: layer.name } });
    const inputs = [layer.getInputAt(0)]
      .flat()
      .map(({ shape }) => tf.ones(shape.map((length) => length ?? ROWS)));
    const run: Trial['run'] = (given) =>
      [layer.apply(given.length > 1 ? given : given[0], { training: false }) as Tensor | Tensor[]].flat()[0];
    return { name, layer, inputs, run };
  });
}

/** The first line of what `work` throws. */
export function failureOf(work: () => unknown): string | undefined {
  try {
    work();
    return undefined;
  } catch (error) {
    return messageOf(error).split('\n')[0];
  }
}

function checkShape({ shape }: Tensor, expected: readonly (number | null)[]): void {
  const [found, wanted] = [shape, expected].map((lengths) => `[batch, ${lengths.slice(1).join(', ')}]`);
  if (found !== wanted) throw new Error(`it gives the shape ${found} in place of ${wanted}`);
}

/** Why `model` does not map rows of `inputs` numbers to rows of `outputs`, if it does not. */
export function forwardFault(
  tf: Tensorflow,
  model: LayersModel,
  inputs: number,
  outputs: number,
): string | undefined {
  return tf.tidy(() => {
    const failure = failureOf(() =>
      checkShape(model.predictOnBatch(tf.zeros([ROWS, inputs])) as Tensor, [null, outputs]),
    );
    if (!failure) return undefined;
    for (const { name, layer, inputs: given, run } of trialsOf(tf, model)) {
      const own = failureOf(() => checkShape(run(given), [layer.getOutputAt(0)].flat()[0].shape));
      if (own) return `tfjs cannot run ${name} with these settings: ${own}`;
    }
    return `it does not map [batch, ${inputs}] to [batch, ${outputs}]: ${failure}`;
  });
}
