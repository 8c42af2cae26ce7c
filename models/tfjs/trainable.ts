// The backward pass of a tfjs model.
import type { Variable } from '@tensorflow/tfjs-core';
import { InputError } from '../../input/errors.js';
import { LayersNetwork, prepareGraph } from '../layers-network.js';
import type { Trainable } from '../trainable-network.js';
import { type LayersData, splitWeights } from '../topology.js';
import { INSTALL_TFJS_NODE, tf, useBackend } from './backend.js';
import { failureOf, trialsOf } from './faults.js';
import { mendWasm } from './mends.js';

/** Rows in one pass: enough that the cost of a call no longer counts. */
const CAPACITY = 2048;

export class TrainableLayersNetwork extends LayersNetwork implements Trainable {
  readonly gradient: Float32Array;
  readonly outputGradient: Float32Array;
  /** Each variable that is not frozen, with its part of `gradient`. */
  private readonly parts: Map<Variable, Float32Array>;

  /** It sets up tfjs for itself, so it wants a thread of its own. It fails if the backend lacks a gradient. */
  static async start(network: LayersData, backend: 'wasm' | 'tensorflow'): Promise<TrainableLayersNetwork> {
    await useBackend(backend);
    if (backend === 'wasm') mendWasm();
    await prepareGraph(tf, network, 'the network');
    const trainable = new TrainableLayersNetwork(network);
    trainable.checkGradients();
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
  }

  differentiate(rows: number, writeOutputGradient: () => void): void {
    this.loadWeights();
    tf.tidy(() => {
      const { grads } = tf.variableGrads(() => {
        const outputs = this.apply(rows);
        writeOutputGradient();
        // Not the loss, but a sum that has its gradient.
        return tf.sum(
          tf.mul(outputs, tf.tensor(this.outputGradient.subarray(0, outputs.size), outputs.shape)),
        );
      }, [...this.parts.keys()]);
      for (const [variable, sums] of this.parts) {
        const found = grads[variable.name]?.dataSync() ?? [];
        for (let at = 0; at < found.length; at++) sums[at] += found[at];
      }
    });
  }

  private checkGradients(): void {
    const failure = failureOf(() => this.differentiate(2, () => {}));
    if (!failure) return;
    // The layer at fault fails alone in the same words. A backward pass meets the last such layer first.
    const culprit = tf.tidy(
      () =>
        trialsOf(tf, this.graph.model).findLast(({ layer, inputs, run }) => {
          const weights = layer.trainableWeights.map((weight) => weight.read() as Variable);
          return [
            () => tf.variableGrads(() => tf.sum(run(inputs)), weights),
            () => tf.grads((...given) => tf.sum(run(given)))(inputs),
          ].some((work) => failureOf(work) === failure);
        })?.name,
    );
    const layer = culprit ?? "one of the network's layers";
    throw new InputError(
      failure.includes("backend 'wasm'")
        ? `the wasm backend has no gradient for ${layer} (${failure}). Install tfjs-node with "${INSTALL_TFJS_NODE}", and use the tensorflow backend.`
        : `tfjs has no gradient for ${layer} (${failure}): leave it out, or put it before every trained layer`,
    );
  }
}
