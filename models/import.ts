// A network that was trained elsewhere, as a model.
import * as z from 'zod';
import {
  createEncoder,
  ENCODER_NAMES,
  type EncoderChoice,
  encoderChoiceSchema,
  encoderSpecFor,
} from '../env/encoders/index.js';
import { playersSchema, resolveRules, type RulesChoice, rulesChoiceSchema } from '../env/rules.js';
import { InputError, messageOf, quote } from '../input/errors.js';
import { validate } from '../input/validate.js';
import {
  type Activation,
  ACTIVATIONS,
  architectureOf,
  type Dense,
  denseLayersOf,
  fromDenseLayers,
} from './dense-stack.js';
import {
  bytesOf,
  checksumOf,
  FIRST_VALUE,
  metadataSchema,
  type Model,
  MODEL_FORMAT,
  outputCount,
} from './model.js';
import {
  gatherWeights,
  type LayerJson,
  layerSchema,
  type LayersData,
  storedTensorSchema,
} from './topology.js';

/** What is used of a `tf.LayersModel`. tfjs's own types would make every caller set `skipLibCheck`. */
export interface LayersModel {
  readonly inputs: readonly { readonly shape: readonly (number | null)[] }[];
  readonly outputs: readonly { readonly shape: readonly (number | null)[] }[];
  predict(inputs: object): object;
  save(handler: object): Promise<unknown>;
  getUserDefinedMetadata(): unknown;
  dispose(): unknown;
}

/** A dense layer's weights. */
export interface DenseLayer {
  /** A row of `bias.length` numbers for each input, one row after another, as tfjs holds them. */
  kernel: ArrayLike<number>;
  bias: ArrayLike<number>;
  /** Default `relu`, and `linear` for the last layer. */
  activation?: Activation;
  /** The slope of `leakyRelu` below 0. Default 0.3, as in tfjs. */
  alpha?: number;
}

/** The environment that a network was trained in. The defaults of a model from `loadModel` are its own. */
export interface ModelSettings {
  /** Its inputs, as an environment's option. Default `planes`. */
  observation?: EncoderChoice;
  /** Default false. */
  hiddenChips?: boolean;
  /** The table sizes that it plays. Its inputs are those of the largest. Default 3. */
  players?: number | readonly number[];
  /** The rules that it plays. Default `standard`. */
  rules?: RulesChoice | readonly RulesChoice[];
  /** Whether it also plays other chips, removals and decks within its cards. Default false. */
  houseRules?: boolean;
  /** Whether its last outputs estimate win shares, which `+search` needs. Default false. */
  winShares?: boolean;
}

const numbersSchema = z
  .union(
    [z.array(z.number()), z.instanceof(Float32Array), z.instanceof(Float64Array)],
    'expected a flat list of finite numbers',
  )
  .transform((numbers) => Float32Array.from(numbers))
  .refine(
    (numbers) => numbers.length > 0 && numbers.every(Number.isFinite),
    'expected a flat list of finite numbers',
  );

const denseSchema = z.strictObject({
  kernel: numbersSchema,
  bias: numbersSchema,
  activation: z.enum(ACTIVATIONS).optional(),
  alpha: z.number().default(0.3),
});

export function isLayersModel(value: unknown): value is LayersModel {
  return typeof value === 'object' && value !== null && 'getUserDefinedMetadata' in value;
}

export const importSchema = z.strictObject({
  model: z.custom<LayersModel>(isLayersModel, 'expected a tf.LayersModel').optional(),
  layers: z.array(denseSchema).min(1).optional(),
  observation: encoderChoiceSchema(ENCODER_NAMES).optional(),
  hiddenChips: z.boolean().optional(),
  players: z.union([playersSchema, z.array(playersSchema).min(1)]).optional(),
  rules: z.union([z.array(rulesChoiceSchema).min(1), rulesChoiceSchema]).optional(),
  houseRules: z.boolean().optional(),
  winShares: z.boolean().optional(),
});

function stackOf(
  layers: readonly z.output<typeof denseSchema>[],
  inputs: number,
  source: string,
): LayersData {
  const stack = layers.map((layer, index): Dense => {
    const { kernel, bias, activation = index < layers.length - 1 ? 'relu' : 'linear' } = layer;
    const given = index === 0 ? inputs : layers[index - 1].bias.length;
    if (kernel.length === given * bias.length) return { ...layer, activation };
    throw new InputError(
      `layer ${index + 1} takes ${kernel.length / bias.length} inputs, but ${index === 0 ? source : 'the layer before it'} gives ${given}`,
    );
  });
  return fromDenseLayers(stack);
}

const artifactsSchema = z.object({
  modelTopology: layerSchema,
  weightSpecs: z.array(storedTensorSchema),
  weightData: z.custom<ArrayBuffer>(),
});

/** A copy of `model` as plain data, if it maps rows of `inputs` numbers to rows of one of these `widths`. */
export async function dataOf(
  model: LayersModel,
  inputs: number,
  widths: readonly number[],
): Promise<LayersData> {
  const shapeOf = (tensors: LayersModel['inputs']): string =>
    tensors.map(({ shape }) => `[${shape.map((length) => length ?? 'batch').join(', ')}]`).join(' and ');
  const [takes, gives] = [shapeOf(model.inputs), shapeOf(model.outputs)];
  const outputs = widths.find((width) => gives === `[batch, ${width}]`);
  if (takes !== `[batch, ${inputs}]` || outputs === undefined) {
    throw new InputError(
      `the network maps ${takes || 'nothing'} to ${gives || 'nothing'}, expected [batch, ${inputs}] to [batch, ${widths.join(' or ')}]`,
    );
  }
  let saved: unknown;
  await model.save({ save: (artifacts: unknown) => (saved = artifacts) });
  const { modelTopology, weightSpecs, weightData } = validate(artifactsSchema, saved, 'the network');
  // Through JSON, so that it is what a file would give.
  const json = JSON.parse(JSON.stringify(modelTopology)) as LayerJson;
  try {
    const { tensors, weights } = gatherWeights(json, weightSpecs, new Uint8Array(weightData));
    return { topology: { inputs, outputs, json, tensors }, weights };
  } catch (error) {
    throw new InputError(`the network is damaged: ${messageOf(error)}`);
  }
}

/** The layer that gives a model's outputs. */
function lastLayer(model: LayerJson): LayerJson {
  const { layers, output_layers: outputs } = model.config;
  if (!layers) return model;
  return lastLayer(layers.find(({ name }) => outputs && name === outputs[0][0]) ?? layers[layers.length - 1]);
}

/** Takes off a last activation that turns logits into probabilities, since a model's outputs are the logits. */
function exposeLogits({ topology: { json, outputs } }: LayersData): void {
  const last = lastLayer(json);
  const activation = last.class_name === 'Softmax' ? 'softmax' : last.config.activation;
  // Two sigmoids are Q-values.
  if (activation !== 'softmax' && (activation !== 'sigmoid' || outputs === 2)) return;
  if (outputs !== (activation === 'softmax' ? 2 : 1)) {
    throw new InputError(`the network ends in ${quote(activation)} over ${outputs} outputs, expected logits`);
  }
  if (last.class_name === 'Softmax') last.class_name = 'Activation';
  last.config.activation = 'linear';
}

/** `layer` with all of a model's outputs. Those that it lacks are 0. */
function widen(layer: Dense, outputs: number): Dense {
  const units = layer.bias.length;
  const widened = (rows: Float32Array): Float32Array =>
    new Float32Array((rows.length / units) * outputs).map((_, at) => {
      const column = at % outputs;
      const row = ((at - column) / outputs) * units;
      if (units === 2) return column === 0 ? rows[row + 1] - rows[row] : 0;
      return column < units ? rows[row + column] : 0;
    });
  return { ...layer, kernel: widened(layer.kernel), bias: widened(layer.bias) };
}

/** The network with all of a model's outputs: in its last layer if it is a dense stack, or else in one more. */
function withAllOutputs(network: LayersData, outputs: number): LayersData {
  const { inputs, outputs: units, json, tensors } = network.topology;
  if (units === outputs) return network;
  const stack = denseLayersOf(network);
  const last = stack?.pop();
  if (stack && last?.activation === 'linear') return fromDenseLayers([...stack, widen(last, outputs)]);

  const identity = new Float32Array(units * units).map((_, at) => +(at % (units + 1) === 0));
  const { kernel, bias } = widen(
    { kernel: identity, bias: new Float32Array(units), activation: 'linear' },
    outputs,
  );
  const name = 'nothanks_heads';
  const { layers = [], output_layers: ends } = json.config;
  const heads: LayerJson = {
    class_name: 'Dense',
    config: { name, units: outputs, activation: 'linear' },
    ...(ends && { name, inbound_nodes: [[[...ends[0], {}]]] }),
  };
  const config = { ...json.config, layers: [...layers, heads] };
  if (ends) config.output_layers = [[name, 0, 0]];
  const added = [
    { name: `${name}/kernel`, shape: [units, outputs] },
    { name: `${name}/bias`, shape: [outputs] },
  ];
  return {
    topology: { inputs, outputs, json: { ...json, config }, tensors: [...tensors, ...added] },
    weights: Float32Array.from([...network.weights, ...kernel, ...bias]),
  };
}

export async function importModel({
  model,
  layers,
  ...given
}: z.output<typeof importSchema>): Promise<Model> {
  const own = metadataSchema.safeParse(model?.getUserDefinedMetadata()).data;
  const { observation = own?.encoder ?? 'planes', winShares = own?.winShares ?? false } = given;
  const houseRules = (given.houseRules ?? own?.houseRules) && { houseRules: true };
  const players = [...new Set([given.players ?? own?.players ?? 3].flat())].sort((a, b) => a - b);
  const rules = [given.rules ?? own?.rules ?? 'standard'].flat();
  const tables = players.flatMap((size) => rules.map((choice) => resolveRules(size, choice)));
  const encoder = encoderSpecFor(observation, tables, given.hiddenChips);
  const inputs = createEncoder(encoder).features.length;
  const source = `the observation ${quote(encoder.name)} for ${encoder.seats} players`;
  const outputs = outputCount(encoder.seats);
  const widths = winShares ? [outputs] : [1, 2, FIRST_VALUE + encoder.seats, outputs];

  let network: LayersData;
  if (model && !layers) {
    network = await dataOf(model, inputs, widths).catch((error: unknown) => {
      throw new InputError(`${messageOf(error)}, with ${source}`, { cause: error });
    });
  } else if (layers && !model) network = stackOf(layers, inputs, source);
  else throw new InputError('options needs either a tfjs "model" or its dense "layers"');
  if (!widths.includes(network.topology.outputs))
    throw new InputError(
      `the last layer has ${network.topology.outputs} outputs, expected ${widths.join(' or ')}`,
    );
  exposeLogits(network);
  network = withAllOutputs(network, outputs);

  const { weights } = network;
  const run = { reward: winShares ? 'win' : 'unknown', config: {}, seed: 0, steps: 0 };
  const checksum = checksumOf(bytesOf(weights));
  return {
    ...architectureOf(network.topology),
    weights,
    metadata: {
      formatVersion: MODEL_FORMAT,
      encoder,
      winShares,
      players,
      rules,
      ...houseRules,
      ...run,
      checksum,
    },
  };
}
