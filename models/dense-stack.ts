// Dense layers in a chain: what the kernels, ONNX and PyTorch can take of a tfjs model, and give to one.
import { InputError, quote } from '../input/errors.js';
import { SMOOTH } from './kernels.js';
import type { Architecture } from './model.js';
import { type KernelActivation, reluActivations } from './network.js';
import { describeLayer, type LayerJson, type LayersData, splitWeights, type Topology } from './topology.js';

// oxfmt-ignore
export const ACTIVATIONS = [
  'linear', 'relu', 'relu6', 'leakyRelu', 'elu', 'selu', 'gelu', 'swish', 'mish', 'sigmoid', 'softplus', 'softsign', 'tanh',
] as const;

/** An activation, by its name in tfjs. */
export type Activation = (typeof ACTIVATIONS)[number];

export interface Dense {
  /** A row for each input. */
  kernel: Float32Array;
  bias: Float32Array;
  activation: Activation;
  /** The slope of `leakyRelu` below 0. */
  alpha?: number;
}

/** A dense layer without its weights. */
type Outline = Omit<Dense, 'kernel' | 'bias'> & { units: number; hasBias?: boolean };

/** The layers that pass their inputs on unchanged at inference. */
export const IDLE = ['InputLayer', 'Dropout', 'AlphaDropout', 'GaussianDropout', 'GaussianNoise'];

function activationOf({
  class_name: kind,
  config,
}: LayerJson): Pick<Dense, 'activation' | 'alpha'> | undefined {
  if (kind === 'LeakyReLU') return { activation: 'leakyRelu', alpha: Number(config.alpha) };
  if (kind === 'ReLU' && (config.max_value ?? null) === null) return { activation: 'relu' };
  if (kind === 'ELU') return { activation: 'elu' };
  const activation = ACTIVATIONS.find((name) => name === (config.activation ?? 'linear'));
  return activation && ['Dense', 'Activation'].includes(kind) ? { activation } : undefined;
}

/** A model's layers, with those of nested models in their place. One that does not just follow the last is `branched`. */
function unnested(model: LayerJson): { layer: LayerJson; branched: boolean }[] {
  return (model.config.layers ?? []).flatMap((layer, index, layers) => {
    const sources = layer.inbound_nodes?.flat().map(([name]) => name);
    const branched = sources !== undefined && sources.join() !== (layers[index - 1]?.name ?? '');
    return layer.config.layers && !branched ? unnested(layer) : [{ layer, branched }];
  });
}

/** The network as dense layers, or else what keeps it from being that. */
function readStack(topology: Topology): Outline[] | string {
  const chain = unnested(topology.json).filter(({ layer }) => layer.class_name !== 'InputLayer');
  const foreign =
    chain.find(({ layer }) => !IDLE.includes(layer.class_name) && !activationOf(layer)) ??
    chain.find(({ branched }) => branched);
  if (foreign) {
    const { class_name: kind, config } = foreign.layer;
    const detail = ['Dense', 'Activation'].includes(kind) && !foreign.branched;
    return describeLayer(foreign.layer) + (detail ? `, whose activation is ${quote(config.activation)}` : '');
  }
  const stack: Outline[] = [];
  for (const { layer } of chain) {
    const applied = activationOf(layer);
    const last = stack.at(-1);
    if (!applied) continue;
    if (layer.class_name === 'Dense')
      stack.push({ units: Number(layer.config.units), hasBias: layer.config.use_bias !== false, ...applied });
    else if (last?.activation === 'linear') Object.assign(last, applied);
    else if (applied.activation !== 'linear') return describeLayer(layer);
  }
  return stack;
}

function withWeights(stack: readonly Outline[], { topology, weights }: LayersData): Dense[] {
  const tensors = splitWeights(topology.tensors, weights);
  return stack.map(({ units, hasBias, ...applied }) => ({
    kernel: tensors.shift() ?? new Float32Array(),
    bias: (hasBias ? tensors.shift() : undefined) ?? new Float32Array(units),
    ...applied,
  }));
}

export function denseLayersOf(network: LayersData): Dense[] | undefined {
  const stack = readStack(network.topology);
  return typeof stack === 'string' ? undefined : withWeights(stack, network);
}

/** As `denseLayersOf`, for a `taker` that has no other layers. */
export function requireDenseLayers(network: LayersData, taker: string): Dense[] {
  const stack = readStack(network.topology);
  if (typeof stack !== 'string') return withWeights(stack, network);
  throw new InputError(`${taker} takes only a chain of dense layers, and this model has ${stack}`);
}

function stackTopology(inputs: number, stack: readonly Outline[]): Topology {
  const nameOf = (index: number): string => (index < stack.length - 1 ? `hidden${index + 1}` : 'heads');
  const layers = stack.flatMap(({ units, activation, alpha }, index): LayerJson[] => {
    const name = nameOf(index);
    const config = {
      name,
      units,
      activation,
      ...(index === 0 && { batch_input_shape: [null, inputs], dtype: 'float32' }),
    };
    if (activation !== 'leakyRelu') return [{ class_name: 'Dense', config }];
    return [
      { class_name: 'Dense', config: { ...config, activation: 'linear' } },
      { class_name: 'LeakyReLU', config: { name: `${name}_leaky`, alpha } },
    ];
  });
  return {
    inputs,
    outputs: stack[stack.length - 1].units,
    json: { class_name: 'Sequential', config: { name: 'nothanks', layers } },
    tensors: stack.flatMap(({ units }, index) => [
      { name: `${nameOf(index)}/kernel`, shape: [stack[index - 1]?.units ?? inputs, units] },
      { name: `${nameOf(index)}/bias`, shape: [units] },
    ]),
  };
}

export function fromDenseLayers(stack: readonly Dense[]): LayersData {
  const topology = stackTopology(
    stack[0].kernel.length / stack[0].bias.length,
    stack.map((layer) => ({ ...layer, units: layer.bias.length })),
  );
  return { topology, weights: Float32Array.from(stack.flatMap(({ kernel, bias }) => [...kernel, ...bias])) };
}

/** Either kind of network as a tfjs model. */
export function topologyOf({ sizes, topology }: Architecture): Topology {
  if (topology) return topology;
  const stack = reluActivations(sizes).map((activation, index) => ({ units: sizes[index + 1], activation }));
  return stackTopology(sizes[0], stack);
}

/** Dense layers that the kernels can run. `sizes` lists the inputs and each layer's units. */
export interface Chain {
  readonly sizes: readonly number[];
  readonly activations: readonly KernelActivation[];
}

function isKernelActivation(name: string): name is KernelActivation {
  return ['linear', 'relu', ...SMOOTH].includes(name);
}

/** Decides where a network runs: as this chain on the kernels, or else on tfjs. */
export function chainOf({ sizes, topology }: Architecture): Chain | undefined {
  if (!topology) return { sizes, activations: reluActivations(sizes) };
  const stack = readStack(topology);
  if (typeof stack === 'string' || stack.length === 0) return undefined;
  const activations = stack.map(({ activation }) => activation);
  const shapesOf = ({ tensors }: Topology): string => tensors.map(({ shape }) => shape).join(' ');
  const fits = shapesOf(topology) === shapesOf(stackTopology(topology.inputs, stack));
  return fits && activations.every(isKernelActivation)
    ? { sizes: [topology.inputs, ...stack.map(({ units }) => units)], activations }
    : undefined;
}

export function needsTensorflow(architecture: Architecture): boolean {
  return !chainOf(architecture);
}

/** A ReLU stack is known by its sizes alone, however it was written. */
export function architectureOf(topology: Topology): Architecture {
  const chain = chainOf({ topology });
  const isPlain = chain && chain.activations.join() === reluActivations(chain.sizes).join();
  return isPlain ? { sizes: chain.sizes } : { topology };
}
