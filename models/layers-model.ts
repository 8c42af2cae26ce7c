// A caller's `tf.LayersModel`, from whichever copy of tfjs, and its copy as plain data.
import * as z from 'zod';
import { InputError, messageOf } from '../input/errors.js';
import { validate } from '../input/validate.js';
import {
  describeLayer,
  gatherWeights,
  type LayerJson,
  layerSchema,
  type LayersData,
  ownersOf,
  storedTensorSchema,
  type Topology,
} from './topology.js';

/** What is used of a `tf.LayersModel`. tfjs's own types would make every caller set `skipLibCheck`. */
export interface LayersModel {
  readonly inputs: readonly { readonly shape: readonly (number | null)[] }[];
  readonly outputs: readonly { readonly shape: readonly (number | null)[] }[];
  readonly trainableWeights: readonly { readonly originalName: string }[];
  predict(inputs: object): object;
  save(handler: object): Promise<unknown>;
  getUserDefinedMetadata(): unknown;
  dispose(): unknown;
}

export function isLayersModel(value: unknown): value is LayersModel {
  return typeof value === 'object' && value !== null && 'getUserDefinedMetadata' in value;
}

/** The names of the tensors that tfjs itself would train. */
export function trainedTensors(model: LayersModel): Set<string> {
  return new Set(model.trainableWeights.map(({ originalName }) => originalName));
}

/** tfjs freezes a nested model without a mark on its layers, so its own topology would thaw them. */
function markFrozen(topology: Topology, trained: Set<string>): void {
  const owners = ownersOf(topology);
  const active = owners.filter((_, at) => trained.has(topology.tensors[at].name));
  for (const owner of owners) if (!active.includes(owner)) owner.config.trainable = false;
}

/** Gives a model with several outputs one, which has them side by side. */
function joinOutputs({ config }: LayerJson): void {
  const { layers = [], output_layers: ends = [] } = config;
  if (ends.length < 2) return;
  const name = 'nothanks_outputs';
  const links = ends.map((end): [string, ...unknown[]] => [...end, {}]);
  layers.push({ class_name: 'Concatenate', config: { name, axis: -1 }, name, inbound_nodes: [links] });
  config.output_layers = [[name, 0, 0]];
}

/** What is read of a layer itself, since its topology lacks some of this. */
interface Layer {
  readonly name: string;
  readonly layers?: readonly Layer[];
  readonly layer?: Layer;
  readonly dataFormat?: string;
  readonly sharedAxes?: readonly number[];
  getClassName(): string;
}

/** Every model is played from its topology, on wasm, so a layer that goes wrong there is of no use on any backend. */
function faultOf(layer: Layer): string | undefined {
  const kind = layer.getClassName();
  if (kind === 'RandomWidth') return 'it draws a new width in every call';
  if (kind === 'Conv1D' && layer.dataFormat === 'channelsFirst')
    return 'tfjs does not save its dataFormat "channelsFirst". Permute its input, and use "channelsLast"';
  if (kind === 'Conv3DTranspose' || kind === 'MaxPooling3D') return "tfjs's wasm backend computes it wrongly";
  if (layer.sharedAxes?.some((axis, _, { length }) => axis > length))
    return "tfjs's wasm backend computes it wrongly unless its sharedAxes are the first ones";
  return undefined;
}

function checkLayer(layer: Layer): void {
  const fault = faultOf(layer);
  const json = { class_name: layer.getClassName(), config: { name: layer.name } };
  if (fault) throw new InputError(`cannot use ${describeLayer(json)}: ${fault}`);
  [layer.layers ?? layer.layer ?? []].flat().forEach(checkLayer);
}

const artifactsSchema = z.object({
  modelTopology: layerSchema,
  weightSpecs: z.array(storedTensorSchema),
  weightData: z.custom<ArrayBuffer>(),
});

/** A copy of `model`, if it maps rows of `inputs` numbers to rows of one of these `widths`. `why` explains those. */
export async function dataOf(
  model: LayersModel,
  inputs: number,
  widths: readonly number[],
  why = '',
): Promise<LayersData> {
  checkLayer(model as LayersModel & Layer);
  const shapeOf = (tensors: LayersModel['inputs']): string =>
    tensors.map(({ shape }) => `[${shape.map((length) => length ?? 'batch').join(', ')}]`).join(' and ');
  const [takes, gives] = [shapeOf(model.inputs), shapeOf(model.outputs)];
  const outputs = model.outputs.reduce(
    (sum, { shape }) => sum + (shape.length === 2 ? Number(shape[1]) : NaN),
    0,
  );
  if (takes !== `[batch, ${inputs}]` || !widths.includes(outputs)) {
    throw new InputError(
      `the network maps ${takes || 'nothing'} to ${gives || 'nothing'}, expected [batch, ${inputs}] to [batch, ${widths.join(' or ')}]${why}`,
    );
  }
  let saved: unknown;
  await model.save({ save: (artifacts: unknown) => (saved = artifacts) });
  const { modelTopology, weightSpecs, weightData } = validate(artifactsSchema, saved, 'the network');
  // Through JSON, so that it is what a file would give.
  const json = JSON.parse(JSON.stringify(modelTopology)) as LayerJson;
  joinOutputs(json);
  try {
    const { tensors, weights } = gatherWeights(json, weightSpecs, new Uint8Array(weightData));
    const topology = { inputs, outputs, json, tensors };
    markFrozen(topology, trainedTensors(model));
    return { topology, weights };
  } catch (error) {
    throw new InputError(`the network is damaged: ${messageOf(error)}`);
  }
}
