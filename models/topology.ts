// What a tfjs Layers model says of itself in its files. Reading that here spares loading tfjs.
import { concatBytes } from '@noble/hashes/utils.js';
import * as z from 'zod';
import { InputError, quote } from '../input/errors.js';
import { FLOAT } from './kernels.js';

/** A layer as tfjs writes it. A model is a layer too, and so is a wrapper such as `TimeDistributed`. */
export interface LayerJson {
  class_name: string;
  config: {
    name?: string;
    activation?: string | null;
    batch_input_shape?: (number | null)[] | null;
    layers?: LayerJson[];
    layer?: LayerJson;
    /** Of an `RNN`, and of its `StackedRNNCells`. */
    cell?: LayerJson;
    cells?: LayerJson[];
    /** Of a functional model: each input's and each output's layer, node and tensor. */
    input_layers?: [string, ...unknown[]][];
    output_layers?: [string, ...unknown[]][];
    [setting: string]: unknown;
  };
  name?: string;
  /** In a functional model: for each use of the layer, where its inputs come from. */
  inbound_nodes?: [string, ...unknown[]][][];
}

const linksSchema = z.array(z.tuple([z.string()], z.unknown()));

export const layerSchema: z.ZodType<LayerJson> = z.lazy(() =>
  z.looseObject({
    class_name: z.string().default('Sequential'),
    config: z.looseObject({
      name: z.string().optional(),
      activation: z.string().nullish(),
      batch_input_shape: z.array(z.int().nullable()).nullish(),
      layers: z.array(layerSchema).min(1).optional(),
      layer: layerSchema.optional(),
      cell: layerSchema.optional(),
      cells: z.array(layerSchema).optional(),
      input_layers: linksSchema.optional(),
      output_layers: linksSchema.optional(),
    }),
    name: z.string().optional(),
    inbound_nodes: z.array(linksSchema).optional(),
  }),
);

const tensorSchema = z.object({ name: z.string().default(''), shape: z.array(z.int().min(0)) });

/** One of a network's kernels, biases and the like. */
export type TensorSpec = z.output<typeof tensorSchema>;

export const topologySchema = z.object({
  inputs: z.int(),
  outputs: z.int(),
  json: layerSchema,
  /** In the order of the flat list of weights. */
  tensors: z.array(tensorSchema),
});

/** A tfjs Layers model without its weights. */
export type Topology = z.output<typeof topologySchema>;

/** A network of any layers, as plain data. */
export interface LayersData {
  readonly topology: Topology;
  readonly weights: Float32Array;
}

/** A tensor as a weights manifest lists it. */
export const storedTensorSchema = tensorSchema.extend({
  dtype: z.string(),
  group: z.string().optional(),
  quantization: z.unknown().optional(),
});

export function sizeOf({ shape }: TensorSpec): number {
  return shape.reduce((size, length) => size * length, 1);
}

/** `layer` and all that are nested in it, from the input on. */
export function allLayers(layer: LayerJson): LayerJson[] {
  const { layers = [], layer: wrapped } = layer.config;
  return [layer, ...[...layers, ...(wrapped ? [wrapped] : [])].flatMap(allLayers)];
}

export function describeLayer({ class_name: kind, config }: LayerJson): string {
  return `the ${quote(kind).slice(1, -1)} layer ${quote(config.name ?? '')}`;
}

/** The place among `layers` of the one that holds a tensor. One layer's name may start with another's and a slash. */
function ownerOf(tensor: string, layers: readonly LayerJson[]): number {
  const lengths = layers.map(({ config: { name = '' } }) =>
    tensor.startsWith(`${name}/`) ? name.length : 0,
  );
  return lengths.indexOf(Math.max(...lengths));
}

/** The layer that holds each tensor. */
export function ownersOf({ json, tensors }: Topology): LayerJson[] {
  const layers = allLayers(json).filter(({ config }) => !config.layers);
  return tensors.map(({ name }) => layers[ownerOf(name, layers)]);
}

/**
 * A model's own tensors from a weights file. tfjs writes frozen layers last and may add an optimizer's state, so
 * they are put in one order by their names: layer by layer, and a kernel before its bias.
 */
export function gatherWeights(
  json: LayerJson,
  stored: readonly z.output<typeof storedTensorSchema>[],
  bytes: Uint8Array,
): { tensors: TensorSpec[]; weights: Float32Array } {
  const layers = allLayers(json).filter(({ config }) => !config.layers);
  let end = 0;
  const own = stored
    .map(({ name, shape, group }) => ({
      name,
      shape,
      group,
      layer: ownerOf(name, layers),
      bytes: bytes.subarray(end, (end += sizeOf({ name, shape }) * FLOAT)),
    }))
    .filter(({ group }) => group !== 'optimizer')
    .sort((a, b) => a.layer - b.layer || +(a.name < b.name) - +(a.name > b.name));
  if (bytes.length !== end) throw new InputError(`its weights have ${bytes.length} bytes, expected ${end}`);
  const twin = own.find(({ name }, at) => name && name === own[at + 1]?.name);
  if (twin) throw new InputError(`two of its layers have weights called ${quote(twin.name)}: rename one`);
  const weights = new Float32Array(concatBytes(...own.map((tensor) => tensor.bytes)).buffer);
  if (!weights.every(Number.isFinite)) throw new InputError('some of its weights are not finite');
  return { tensors: own.map(({ name, shape }) => ({ name, shape })), weights };
}

/** Each tensor's part of a flat list that is laid out like the weights. */
export function splitWeights(tensors: readonly TensorSpec[], flat: Float32Array): Float32Array[] {
  let end = 0;
  return tensors.map((tensor) => flat.subarray(end, (end += sizeOf(tensor))));
}
