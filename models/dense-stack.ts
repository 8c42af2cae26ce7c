// Dense layers in a chain: what the kernels, ONNX and PyTorch can take of a tfjs model, and give to one.
import { InputError, quote } from '../input/errors.js';
import type { Architecture } from './model.js';
import { weightCount } from './network.js';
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

/** The layers that pass their inputs on unchanged at inference. */
const IDLE = ['InputLayer', 'Dropout', 'AlphaDropout', 'GaussianDropout', 'GaussianNoise'];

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
function chainOf(model: LayerJson): { layer: LayerJson; branched: boolean }[] {
  return (model.config.layers ?? []).flatMap((layer, index, layers) => {
    const sources = layer.inbound_nodes?.flat().map(([name]) => name);
    const branched = sources !== undefined && sources.join() !== (layers[index - 1]?.name ?? '');
    return layer.config.layers && !branched ? chainOf(layer) : [{ layer, branched }];
  });
}

/** The network as dense layers, or else what keeps it from being that. */
function readStack({ topology, weights }: LayersData): Dense[] | string {
  const chain = chainOf(topology.json).filter(({ layer }) => layer.class_name !== 'InputLayer');
  const foreign =
    chain.find(({ layer }) => !IDLE.includes(layer.class_name) && !activationOf(layer)) ??
    chain.find(({ branched }) => branched);
  if (foreign) {
    const { class_name: kind, config } = foreign.layer;
    const detail = ['Dense', 'Activation'].includes(kind) && !foreign.branched;
    return describeLayer(foreign.layer) + (detail ? `, whose activation is ${quote(config.activation)}` : '');
  }
  const tensors = splitWeights(topology.tensors, weights);
  const stack: Dense[] = [];
  for (const { layer } of chain) {
    const applied = activationOf(layer);
    const last = stack.at(-1);
    if (!applied) continue;
    if (layer.class_name === 'Dense') {
      const kernel = tensors.shift() ?? new Float32Array();
      const bias = layer.config.use_bias === false ? undefined : tensors.shift();
      stack.push({ kernel, bias: bias ?? new Float32Array(Number(layer.config.units)), ...applied });
    } else if (last?.activation === 'linear') Object.assign(last, applied);
    else if (applied.activation !== 'linear') return describeLayer(layer);
  }
  return stack;
}

export function denseLayersOf(network: LayersData): Dense[] | undefined {
  const stack = readStack(network);
  return typeof stack === 'string' ? undefined : stack;
}

/** As `denseLayersOf`, for a `taker` that has no other layers. */
export function requireDenseLayers(network: LayersData, taker: string): Dense[] {
  const stack = readStack(network);
  if (typeof stack !== 'string') return stack;
  throw new InputError(`${taker} takes only a chain of dense layers, and this model has ${stack}`);
}

function stackTopology(
  inputs: number,
  stack: readonly (Omit<Dense, 'kernel' | 'bias'> & { units: number })[],
): Topology {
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
  const stack = sizes.slice(1).map((units, index, { length }) => ({
    units,
    activation: index < length - 1 ? ('relu' as const) : ('linear' as const),
  }));
  return stackTopology(sizes[0], stack);
}

/** Decides which kind a network is: the kernels take ReLU layers under a linear one, and tfjs all the rest. */
export function architectureOf(network: LayersData): Architecture {
  const { topology } = network;
  const stack = denseLayersOf(network) ?? [];
  const sizes = [topology.inputs, ...stack.map(({ bias }) => bias.length)];
  const fits =
    stack.every(({ activation }, index) => activation === (index < stack.length - 1 ? 'relu' : 'linear')) &&
    stack.length > 0 &&
    weightCount(sizes) === network.weights.length;
  return fits ? { sizes } : { topology };
}
