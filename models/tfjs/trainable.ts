// The backward pass of a tfjs model.
import type { Tensor, Variable } from '@tensorflow/tfjs-core';
import { InputError, messageOf } from '../../input/errors.js';
import { LayersNetwork, prepareGraph } from '../layers-network.js';
import type { Trainable } from '../trainable-network.js';
import { allLayers, describeLayer, type LayersData, ownerOf, splitWeights } from '../topology.js';
import { INSTALL_TFJS_NODE, tf, useBackend } from './backend.js';

/** Rows in one pass: enough that the cost of a call no longer counts. */
const CAPACITY = 2048;

/** Every kernel's gradient is a product with a transposed matrix, which wasm does 7 times faster if told in two steps. */
function transposeFirst(): void {
  const stock = tf.getKernel(tf.BatchMatMul, 'wasm');
  const transpose = tf.getKernel(tf.Transpose, 'wasm').kernelFunc;
  tf.unregisterKernel(tf.BatchMatMul, 'wasm');
  tf.registerKernel({
    ...stock,
    kernelFunc({ inputs, backend, attrs }) {
      const flip = (x: Tensor): Tensor => {
        const perm = [...x.shape.keys()].toSpliced(-2, 2, x.shape.length - 1, x.shape.length - 2);
        return transpose({ inputs: { x }, backend, attrs: { perm } }) as Tensor;
      };
      const { a, b } = inputs as Record<string, Tensor>;
      const operands = { a: attrs?.transposeA ? flip(a) : a, b: attrs?.transposeB ? flip(b) : b };
      const product = stock.kernelFunc({
        inputs: operands,
        backend,
        attrs: { transposeA: false, transposeB: false },
      });
      if (operands.a !== a) tf.backend().disposeData(operands.a.dataId);
      if (operands.b !== b) tf.backend().disposeData(operands.b.dataId);
      return product;
    },
  });
}

export class TrainableLayersNetwork extends LayersNetwork implements Trainable {
  readonly gradient: Float32Array;
  readonly outputGradient: Float32Array;
  /** Each variable that is not frozen, with its part of `gradient`. */
  private readonly parts: Map<Variable, Float32Array>;

  /** It sets up tfjs for itself, so it wants a thread of its own. It fails if the backend lacks a gradient. */
  static async start(network: LayersData, backend: 'wasm' | 'tensorflow'): Promise<TrainableLayersNetwork> {
    await useBackend(backend);
    if (backend === 'wasm') transposeFirst();
    await prepareGraph(tf, network, 'the network');
    const trainable = new TrainableLayersNetwork(network);
    trainable.checkGradients(backend);
    return trainable;
  }

  private constructor({ topology, weights }: LayersData) {
    super(topology, CAPACITY);
    this.setWeights(weights);
    this.gradient = new Float32Array(weights.length);
    this.outputGradient = new Float32Array(this.outputs.length);
    const { model, variables } = this.graph;
    const trained = model.trainableWeights.map((weight) => weight.read());
    const parts = splitWeights(topology.tensors, this.gradient);
    this.parts = new Map(
      variables.flatMap((variable, at) => (trained.includes(variable) ? [[variable, parts[at]]] : [])),
    );
    if (this.parts.size === 0) throw new InputError('the network has no trainable weights');
  }

  differentiate(rows: number, writeOutputGradient: () => void, variables = [...this.parts.keys()]): void {
    this.loadWeights();
    tf.tidy(() => {
      const { grads } = tf.variableGrads(() => {
        const outputs = this.apply(rows);
        writeOutputGradient();
        // Not the loss, but a sum that has its gradient.
        return tf.sum(
          tf.mul(outputs, tf.tensor(this.outputGradient.subarray(0, outputs.size), outputs.shape)),
        );
      }, variables);
      for (const [variable, sums] of this.parts) {
        const found = grads[variable.name]?.dataSync() ?? [];
        for (let at = 0; at < found.length; at++) sums[at] += found[at];
      }
    });
  }

  /** From the outputs backward, so that the first to fail is the layer at fault, or the one under it. */
  private checkGradients(backend: string): void {
    for (const variable of [...this.parts.keys()].reverse()) {
      try {
        this.differentiate(2, () => {}, [variable]);
      } catch (cause) {
        const { json, tensors } = this.topology;
        const layers = allLayers(json);
        const layer = layers[ownerOf(tensors[this.graph.variables.indexOf(variable)].name, layers)];
        const way =
          backend === 'wasm'
            ? ` Install tfjs-node with "${INSTALL_TFJS_NODE}", and use the tensorflow backend.`
            : '';
        throw new InputError(
          `the ${backend} backend has no gradient for ${describeLayer(layer)} (${messageOf(cause)}).${way}`,
          { cause },
        );
      }
    }
  }
}
