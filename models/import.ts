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
import { InputError, quote } from '../input/errors.js';
import {
  type Activation,
  ACTIVATIONS,
  architectureOf,
  type Dense,
  denseLayersOf,
  fromDenseLayers,
} from './dense-stack.js';
import { boundingLayers, boundOf, describeBound, lastLayers } from './last-layers.js';
import { dataOf, isLayersModel, type LayersModel } from './layers-model.js';
import {
  bytesOf,
  checksumOf,
  FIRST_VALUE,
  metadataSchema,
  type Model,
  MODEL_FORMAT,
  outputCount,
} from './model.js';
import type { LayerJson, LayersData } from './topology.js';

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

/** The activations whose results have both signs, so that they can stand for a choice. */
const SIGNED = ['tanh', 'softsign', 'elu', 'selu', 'swish', 'mish', 'gelu', 'gelu_new'];

/** Takes off a last activation that turns logits into probabilities, and refuses one that would fix the move. */
function exposeLogits({ topology }: LayersData): void {
  const [first, ...others] = lastLayers(topology);
  const isPair = topology.outputs === 2;
  const isOneWide = topology.outputs === 1 || first?.config.units === 1;
  const undone = isPair ? others.length === 0 && 'softmax' : isOneWide && 'sigmoid';
  if (first && boundOf(first) === undone && !first.config.layer && !('return_sequences' in first.config)) {
    if (first.class_name === 'Softmax') first.class_name = 'Activation';
    first.config.activation = 'linear';
  }
  // A pair is compared, so it may be Q-values of any range. The outputs after the logit may be bounded values.
  const wrong = boundingLayers(topology).find((layer, at) => {
    const bound = boundOf(layer);
    return bound === 'softmax' || (bound && at === 0 && !isPair && !SIGNED.includes(bound));
  });
  if (wrong) {
    throw new InputError(
      `the network's ${topology.outputs} outputs come from ${describeBound(wrong)}, expected logits: leave that activation out`,
    );
  }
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
    // Otherwise a logit and one value would be read as passing and taking, or a value as the logit.
    const [first, ...others] = model.outputs.map(({ shape }) => shape[1]);
    if (
      others.length > 0 &&
      (others.join() === '1' || (first !== 1 && first !== FIRST_VALUE + encoder.seats))
    ) {
      throw new InputError(
        `the network has outputs of ${[first, ...others].join(' and ')} numbers, expected the logit of taking first, and then a value for each of ${encoder.seats} seats`,
      );
    }
    network = await dataOf(model, inputs, widths, `, with ${source}`);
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
