// A network of the user's own: from their function to a topology and weights that a run can hold.
import * as z from 'zod';
import { createEncoder, type EncoderSpec } from '../env/encoders/index.js';
import { InputError, isInputError, messageOf, quote } from '../input/errors.js';
import { importFunction, isModuleFile } from '../io/user-module.js';
import { architectureOf, topologyOf } from '../models/dense-stack.js';
import { startTensorflow } from '../models/files/load.js';
import { dataOf, isLayersModel, type LayersModel } from '../models/import.js';
import { type Model, outputCount } from '../models/model.js';
import {
  allLayers,
  describeLayer,
  type LayerJson,
  type LayersData,
  type Topology,
} from '../models/topology.js';

/** What a network's function is given. In TypeScript, name the type of `tf`: `NetworkContext<typeof tf>`. */
export interface NetworkContext<Tensorflow = unknown> {
  /** TensorFlow.js, with core and layers. The run's seed fixes the first weights of these layers. */
  tf: Tensorflow;
  inputs: number;
  outputs: number;
  /** The names of the inputs. */
  features: string[];
}

/** Makes a `tf.LayersModel` from `[batch, inputs]` to `[batch, outputs]`. */
export type NetworkFunction = (context: NetworkContext<never>) => LayersModel | Promise<LayersModel>;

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
  const tf = await startTensorflow();
  const { withSeededLayers } = await import('../models/tfjs/seeded.js');
  const { numTensors } = tf.memory();
  let model: unknown;
  try {
    model = await build({ tf: withSeededLayers(seed) as never, inputs, outputs, features });
    if (!isLayersModel(model))
      throw new InputError(`the network's function gave ${quote(model)}, expected a tf.LayersModel`);
    return await dataOf(model, inputs, [outputs]);
  } catch (cause) {
    throw isInputError(cause)
      ? cause
      : new InputError(`cannot build the network ${setting}: ${messageOf(cause)}`, { cause });
  } finally {
    // A model that was there before is the caller's.
    if (isLayersModel(model) && tf.memory().numTensors > numTensors) model.dispose();
  }
}

/** PPO compares a move's probability now with that when it was made, so an update must see the network as play did. */
function unsupportedPart(layer: LayerJson): string | undefined {
  if (/Dropout|Noise|BatchNormalization/.test(layer.class_name))
    return `${describeLayer(layer)}, which acts differently in play and in an update`;
  const [setting] =
    Object.entries(layer.config).find(
      ([name, value]) => /dropout|regularizer|constraint|stateful/.test(name) && value,
    ) ?? [];
  return setting && `the ${setting} of ${describeLayer(layer)}`;
}

export function checkTrainable({ json }: Topology): void {
  const part = allLayers(json).map(unsupportedPart).find(Boolean);
  if (part) throw new InputError(`cannot train ${part}: leave it out`);
}

/** The hidden widths of a network that the kernels can train. */
export function reluWidths(network: LayersData): number[] | undefined {
  const isFrozen = allLayers(network.topology.json).some(({ config }) => config.trainable === false);
  return isFrozen ? undefined : architectureOf(network.topology).sizes?.slice(1, -1);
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
