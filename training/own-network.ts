// A network of the user's own: from their function to a topology and weights that a run can hold.
import type { layers } from '@tensorflow/tfjs-layers';
import * as z from 'zod';
import { createEncoder, type EncoderSpec } from '../env/encoders/index.js';
import { InputError, isInputError, messageOf, quote } from '../input/errors.js';
import { importFunction, isModuleFile } from '../io/user-module.js';
import { architectureOf, topologyOf } from '../models/dense-stack.js';
import { startTensorflow } from '../models/files/load.js';
import { boundingLayers, boundOf, describeBound } from '../models/last-layers.js';
import { dataOf, isLayersModel, type LayersModel, trainedTensors } from '../models/layers-model.js';
import { type Model, outputCount } from '../models/model.js';
import type { LayersApi } from '../models/tfjs/types.js';
import {
  allLayers,
  describeLayer,
  type LayerJson,
  type LayersData,
  ownersOf,
  type Topology,
} from '../models/topology.js';
import { treatmentsOf } from './ppo/treatments.js';

/** What a network's function is given. For all of tfjs's types, write `NetworkContext<typeof tf>`. */
export interface NetworkContext<Tensorflow = LayersApi> {
  /** TensorFlow.js, with core and layers. Its layers, initializers and random tensors follow the run's seed. */
  tf: Tensorflow;
  inputs: number;
  outputs: number;
  /** The names of the inputs. */
  features: string[];
}

/** Makes a `tf.LayersModel` from `[batch, inputs]` to `[batch, outputs]`. */
export type NetworkFunction = {
  // As a method's, the parameter may be declared with a fuller type of `tf`.
  build(context: NetworkContext): LayersModel | Promise<LayersModel>;
}['build'];

/** What a run's config has in place of a function that `train` was given. */
export const IN_CODE = '(a function)';

export const networkSettingSchema = z
  .string()
  .refine((name) => isModuleFile(name) || name === IN_CODE, 'expected a .js file');

/** Calls the function that `setting` names, or the `given` one that it stands for. */
export async function buildNetwork(
  setting: string,
  given: NetworkFunction | undefined,
  encoder: EncoderSpec,
  seed: number,
): Promise<LayersData> {
  if (setting === IN_CODE && !given)
    throw new InputError('the network of these settings was a function: give it again, or name its file');
  const build =
    given ??
    (await importFunction<NetworkFunction>(
      'network',
      setting,
      'from { tf, inputs, outputs } to a LayersModel',
    ));
  const features = createEncoder(encoder).features.map(({ name }) => name);
  const [inputs, outputs] = [features.length, outputCount(encoder.seats)];
  await startTensorflow();
  const { seededTensorflow } = await import('../models/tfjs/seeded.js');
  const made: layers.Layer[] = [];
  try {
    const model: unknown = await build({ tf: seededTensorflow(seed, made), inputs, outputs, features });
    if (!isLayersModel(model))
      throw new InputError(`the network's function gave ${quote(model)}, expected a tf.LayersModel`);
    const network = await dataOf(model, inputs, [outputs]);
    checkFrozen(model, network.topology);
    return network;
  } catch (cause) {
    throw isInputError(cause)
      ? cause
      : new InputError(`cannot build the network ${setting}: ${messageOf(cause)}`, { cause });
  } finally {
    // Only the layers that came from this `tf` are the run's to free. Any others are the caller's.
    for (const weight of new Set(made.flatMap((layer) => layer.weights))) weight.dispose();
  }
}

/** A topology can only say that a whole layer is frozen. */
function checkFrozen(model: LayersModel, topology: Topology): void {
  const trained = trainedTensors(model);
  const owners = ownersOf(topology);
  const part = owners.find(({ config }, at) => config.trainable && !trained.has(topology.tensors[at].name));
  if (part && !unsupportedPart(part))
    throw new InputError(`cannot train ${describeLayer(part)} with only some of its weights frozen`);
}

const UNSTEADY =
  'PPO compares the probability of a move in an update with that in play, and this would make them differ for the same weights';

function unsupportedPart(layer: LayerJson): string | undefined {
  const { class_name: kind, config } = layer;
  if (/Dropout|Noise/.test(kind))
    return `${describeLayer(layer)}: ${UNSTEADY}. Leave it out, or use a weight regularizer`;
  if (kind === 'BatchNormalization')
    return `${describeLayer(layer)}: ${UNSTEADY}. Leave it out, or use layerNormalization`;
  const setting = Object.keys(config).find((name) => {
    const value = config[name] as Partial<LayerJson> | undefined;
    if (name.endsWith('_regularizer')) return value && value.class_name !== 'L1L2';
    return value && /dropout|constraint|stateful/.test(name);
  });
  if (!setting) return [config.cell ?? config.cells ?? []].flat().map(unsupportedPart).find(Boolean);
  const reason = /dropout|stateful/.test(setting)
    ? UNSTEADY
    : "only tfjs's L1 and L2 penalties on weights are applied";
  return `the ${setting} of ${describeLayer(layer)}: ${reason}. Leave it out`;
}

/** Refuses a network that a run would not train as its author means. */
export function checkTrainable(topology: Topology): void {
  const part = allLayers(topology.json).map(unsupportedPart).find(Boolean);
  if (part) throw new InputError(`cannot train ${part}`);
  const bounding = boundingLayers(topology).find(boundOf);
  if (bounding) {
    throw new InputError(
      `cannot train a network that ends in ${describeBound(bounding)}: its outputs are logits and values, which must be free to take any size and sign. Leave that activation out`,
    );
  }
  if (treatmentsOf(topology).every(({ isFrozen }) => isFrozen))
    throw new InputError('the network has no trainable weights');
}

/** The hidden widths of a network that is no more than a ReLU stack. */
export function reluWidths({ topology }: LayersData): number[] | undefined {
  const isPlain = treatmentsOf(topology).every(({ isFrozen, l1, l2 }) => !isFrozen && !l1 && !l2);
  return isPlain ? architectureOf(topology).sizes?.slice(1, -1) : undefined;
}

/** What makes a network more than a ReLU stack, for a backend that has nothing else. */
export function beyondRelu(topology: Topology): string {
  const treated = treatmentsOf(topology).findIndex(({ isFrozen, l1, l2 }) => isFrozen || l1 || l2);
  if (treated >= 0) return `frozen or regularized weights in ${describeLayer(ownersOf(topology)[treated])}`;
  const layers = allLayers(topology.json);
  const activated = layers.find((layer) => (boundOf(layer) ?? 'relu') !== 'relu');
  if (activated) return describeBound(activated);
  const other = layers.find(
    ({ class_name: kind, config }) => !config.layers && !/Input|Dense|Activation|^ReLU/.test(kind),
  );
  return other ? describeLayer(other) : 'dense layers that are not such a stack';
}

/** Whether the weights of `model` mean the same in `network`. Names, initializers and frozen layers may differ. */
export function hasSameLayers(network: LayersData, model: Model): boolean {
  const outline = ({ json, tensors }: Topology): string =>
    JSON.stringify([
      tensors.map(({ shape }) => shape),
      allLayers(json).map(({ class_name: kind, config: { activation, alpha }, inbound_nodes: uses }) => [
        kind,
        activation,
        alpha,
        uses?.flat().length,
      ]),
    ]);
  return outline(topologyOf(architectureOf(network.topology))) === outline(topologyOf(model));
}

/** `network` behind a trainable layer that passes on its inputs, but for the `shut` ones. Any layers may read those. */
export function behindGate({ topology, weights }: LayersData, shut: readonly boolean[]): LayersData {
  const { inputs, json, tensors } = topology;
  const name = `gate${tensors.length}`;
  const config = {
    name,
    units: inputs,
    activation: 'linear',
    use_bias: false,
    batch_input_shape: [null, inputs],
  };
  const layers = [{ class_name: 'Dense', config }, json];
  const gated = new Float32Array(inputs * inputs + weights.length);
  shut.forEach((isShut, input) => (gated[input * (inputs + 1)] = +!isShut));
  gated.set(weights, inputs * inputs);
  return {
    topology: {
      ...topology,
      json: { class_name: 'Sequential', config: { name: `behind_${name}`, layers } },
      tensors: [{ name: `${name}/kernel`, shape: [inputs, inputs] }, ...tensors],
    },
    weights: gated,
  };
}
