// Any tfjs Layers model as a `Network`. tfjs is handed in, so that a page's bundle holds it only if the page wants it.
import type * as core from '@tensorflow/tfjs-core';
import type * as layers from '@tensorflow/tfjs-layers';
import { InputError, messageOf } from '../input/errors.js';
import { chainOf, topologyOf } from './dense-stack.js';
import { type Architecture, bytesOf } from './model.js';
import { DenseNetwork, type Network } from './network.js';
import { forwardFault, leavesOf } from './tfjs/faults.js';
import type { Tensorflow } from './tfjs/types.js';
import {
  allLayers,
  describeLayer,
  type LayerJson,
  type LayersData,
  splitWeights,
  type Topology,
} from './topology.js';

/** A new tfjs model, which the caller disposes of. */
export async function buildLayersModel(
  tf: Tensorflow,
  { topology, weights }: LayersData,
): Promise<layers.LayersModel> {
  const artifacts = {
    // The weights are given, and the orthogonal initializer would need all of `@tensorflow/tfjs`.
    modelTopology: JSON.parse(JSON.stringify(topology.json), (key, value: unknown) =>
      key.endsWith('_initializer') ? 'zeros' : value,
    ) as LayerJson,
    weightSpecs: topology.tensors.map((tensor) => ({ ...tensor, dtype: 'float32' as const })),
    weightData: bytesOf(weights).slice().buffer,
  };
  return tf.loadLayersModel(tf.io.fromMemory(artifacts)).catch((cause: unknown) => {
    throw new InputError(`tfjs cannot build its layers: ${messageOf(cause).split('\n')[0]}`, { cause });
  });
}

/**
 * The one tfjs model that serves all of a thread's networks of a topology, each lending it their weights in turn.
 * So a network owns no tensors, and snapshots and reloaded models are collected like any other object.
 */
interface Graph {
  readonly tf: Tensorflow;
  readonly model: layers.LayersModel;
  /** In the order of the flat list of weights. */
  readonly variables: readonly core.Variable[];
  /** The weights that the variables hold. */
  loaded?: Float32Array;
  users: number;
}

const graphs = new Map<string, Graph>();

/** tfjs's own tiles its operands to the whole batch, which takes dozens of times as long as the rest of a pass. */
function normalizeByBroadcast(tf: Tensorflow, layer: layers.layers.Layer): void {
  const { axis, epsilon } = layer.getConfig() as { axis: number[]; epsilon: number };
  const [gamma, beta] = ['/gamma', '/beta'].map((end) =>
    layer.weights.find(({ originalName }) => originalName.endsWith(end)),
  );
  layer.call = (inputs) => {
    const [x] = [inputs].flat();
    const shape = x.shape.map((length, at) => (axis.includes(at) ? length : 1));
    const centered = tf.sub(x, tf.mean(x, axis, true));
    const normal = tf.mul(centered, tf.rsqrt(tf.add(tf.mean(tf.square(centered), axis, true), epsilon)));
    const scaled = gamma ? tf.mul(normal, tf.reshape(gamma.read(), shape)) : normal;
    return beta ? tf.add(scaled, tf.reshape(beta.read(), shape)) : scaled;
  };
}

async function buildGraph(tf: Tensorflow, network: LayersData): Promise<Graph> {
  const stock = Object.keys(tf.layers).map((name) => name.toLowerCase());
  const custom = allLayers(network.topology.json).find(
    ({ class_name: kind, config }) => !config.layers && !stock.includes(kind.toLowerCase()),
  );
  // One that the user has registered would work here, and then fail on every other thread and machine.
  if (custom) throw new InputError(`${describeLayer(custom)} is not one of the layers that come with tfjs`);
  const { inputs, outputs, tensors } = network.topology;
  const model = await buildLayersModel(tf, network);
  for (const layer of leavesOf(model))
    if (layer.getClassName() === 'LayerNormalization') normalizeByBroadcast(tf, layer);
  const fault = forwardFault(tf, model, inputs, outputs);
  if (fault) {
    model.dispose();
    throw new InputError(fault);
  }
  const byName = new Map(model.weights.map((weight) => [weight.originalName, weight.read()]));
  return { tf, model, variables: tensors.map(({ name }) => byName.get(name) as core.Variable), users: 0 };
}

/** Lets this thread make networks of a topology, until the function that it gives is called. Errors start with `label`. */
export async function prepareGraph(tf: Tensorflow, network: LayersData, label: string): Promise<() => void> {
  const key = JSON.stringify(network.topology);
  const built =
    graphs.get(key) ??
    (await buildGraph(tf, network).catch((cause: unknown) => {
      throw new InputError(`${label} is unsupported: ${messageOf(cause)}`, { cause });
    }));
  // Another caller may have built the same meanwhile.
  const graph = graphs.get(key) ?? built;
  if (graph !== built) built.model.dispose();
  graphs.set(key, graph);
  graph.users++;
  return () => {
    if (--graph.users > 0) return;
    graphs.delete(key);
    graph.model.dispose();
  };
}

/** A network of any layers, on the backend that tfjs has at the moment. `prepareGraph` comes first. */
export class LayersNetwork implements Network {
  readonly inputs: Float32Array;
  readonly outputs: Float32Array;
  protected readonly graph: Graph;
  private weights = new Float32Array();

  constructor(
    protected readonly topology: Topology,
    readonly capacity: number,
  ) {
    const graph = graphs.get(JSON.stringify(topology));
    if (!graph) throw new Error('this thread has not prepared the layers of the model');
    this.graph = graph;
    this.inputs = new Float32Array(capacity * topology.inputs);
    this.outputs = new Float32Array(capacity * topology.outputs);
  }

  setWeights(weights: Float32Array): void {
    this.weights = new Float32Array(weights);
  }

  forward(rows: number): void {
    this.loadWeights();
    this.graph.tf.tidy(() => void this.apply(rows));
  }

  protected loadWeights(): void {
    const { graph, weights } = this;
    if (graph.loaded === weights) return;
    const { tf, variables } = graph;
    const parts = splitWeights(this.topology.tensors, weights);
    tf.tidy(() => variables.forEach((variable, at) => variable.assign(tf.tensor(parts[at], variable.shape))));
    graph.loaded = weights;
  }

  /** Fills `outputs`, and gives them as a tensor too. */
  protected apply(rows: number): core.Tensor {
    const { tf, model } = this.graph;
    const { inputs } = this.topology;
    const batch = tf.tensor2d(this.inputs.subarray(0, rows * inputs), [rows, inputs]);
    const outputs = model.apply(batch, { training: false }) as core.Tensor;
    this.outputs.set(outputs.dataSync());
    return outputs;
  }
}

/** A network of the model's kind, with its weights. */
export function networkOf(model: Architecture & { weights: Float32Array }, capacity: number): Network {
  const chain = chainOf(model);
  const network = chain
    ? new DenseNetwork(chain.sizes, capacity, chain.activations)
    : new LayersNetwork(topologyOf(model), capacity);
  network.setWeights(model.weights);
  return network;
}
