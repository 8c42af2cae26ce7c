import { mkdir } from 'node:fs/promises';
import { z } from 'zod';
import {
  createEncoder,
  ENCODER_NAMES,
  type EncoderChoice,
  encoderChoiceSchema,
  encoderSpecFor,
} from '../../env/encoders/index.js';
import { playersSchema, resolveRules, type RulesChoice, rulesChoiceSchema } from '../../env/rules.js';
import { InputError, messageOf } from '../../input/errors.js';
import { validate } from '../../input/validate.js';
import { FIRST_VALUE, outputCount } from '../heads.js';
import { bytesOf, checksumOf, type Model, MODEL_FORMAT } from '../model.js';
import { layersOf, weightCount } from '../network.js';
import { loadModel } from './load.js';
import { writeModel } from './save.js';

/** A dense layer's weights. */
export interface DenseLayer {
  /** A row of `bias.length` numbers for each input, one row after another, as tfjs holds them. */
  kernel: ArrayLike<number>;
  bias: ArrayLike<number>;
}

/** A network trained elsewhere, and the environment that it was trained in. */
export interface SaveModelOptions {
  /**
   * ReLU layers, then a linear one. Its outputs are the logit of taking; or the logits of passing and taking; or the
   * logit of taking and a value for each seat; or all the outputs of a trained model.
   */
  layers: readonly DenseLayer[];
  /** Its inputs, as an environment's option. Default `planes`. */
  observation?: EncoderChoice;
  /** Default false. */
  hiddenChips?: boolean;
  /** The table sizes that it plays. Its inputs are those of the largest. Default 3. */
  players?: number | readonly number[];
  /** The rules that it plays. Default `standard`. */
  rules?: RulesChoice | readonly RulesChoice[];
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

const optionsSchema = z.strictObject({
  layers: z.array(z.strictObject({ kernel: numbersSchema, bias: numbersSchema })).min(1),
  observation: encoderChoiceSchema(ENCODER_NAMES).default('planes'),
  hiddenChips: z.boolean().default(false),
  players: z.union([playersSchema, z.array(playersSchema).min(1)]).default(3),
  rules: z.union([z.array(rulesChoiceSchema).min(1), rulesChoiceSchema]).default('standard'),
  winShares: z.boolean().default(false),
});

/** The rows of the last layer's kernel or bias, with all of a model's outputs. Those that the network lacks are 0. */
function widen(rows: ArrayLike<number>, units: number, outputs: number): Float32Array {
  return new Float32Array((rows.length / units) * outputs).map((_, at) => {
    const column = at % outputs;
    const row = ((at - column) / outputs) * units;
    if (units === 2) return column === 0 ? rows[row + 1] - rows[row] : 0;
    return column < units ? rows[row + column] : 0;
  });
}

function checkLayers(layers: readonly DenseLayer[], inputs: number, source: string): void {
  layers.forEach(({ kernel, bias }, index) => {
    const given = index === 0 ? inputs : layers[index - 1].bias.length;
    if (kernel.length === given * bias.length) return;
    throw new InputError(
      `layer ${index + 1} takes ${kernel.length / bias.length} inputs, but ${index === 0 ? source : 'the layer before it'} gives ${given}`,
    );
  });
}

function modelFrom(options: SaveModelOptions): Model {
  const { layers, observation, hiddenChips, winShares, ...table } = validate(
    optionsSchema,
    options,
    'options',
  );
  const players = [...new Set([table.players].flat())].sort((a, b) => a - b);
  const rules = [table.rules].flat();
  const tables = players.flatMap((size) => rules.map((choice) => resolveRules(size, choice)));
  const encoder = encoderSpecFor(observation, tables, hiddenChips);
  const inputs = createEncoder(encoder).features.length;
  checkLayers(layers, inputs, `the observation "${encoder.name}" for ${encoder.seats} players`);

  const outputs = outputCount(encoder.seats);
  const { kernel, bias } = layers[layers.length - 1];
  const widths = winShares ? [outputs] : [1, 2, FIRST_VALUE + encoder.seats, outputs];
  if (!widths.includes(bias.length))
    throw new InputError(`the last layer has ${bias.length} outputs, expected ${widths.join(' or ')}`);
  const hidden = layers.slice(0, -1);
  const all = [
    ...hidden,
    { kernel: widen(kernel, bias.length, outputs), bias: widen(bias, bias.length, outputs) },
  ];
  const sizes = [inputs, ...all.map((layer) => layer.bias.length)];
  const weights = new Float32Array(weightCount(sizes));
  layersOf(sizes).forEach((layer, index) => {
    weights.set(all[index].kernel, layer.kernel);
    weights.set(all[index].bias, layer.bias);
  });
  const run = { reward: winShares ? 'win' : 'unknown', config: {}, seed: 0, steps: 0 };
  const checksum = checksumOf(bytesOf(weights));
  return {
    sizes,
    weights,
    metadata: { formatVersion: MODEL_FORMAT, encoder, winShares, players, rules, ...run, checksum },
  };
}

/**
 * Makes a model's folder from a network trained elsewhere. It replaces a model that was saved this way, and refuses
 * to replace one that `train` made.
 */
export async function saveModel(folder: string, options: SaveModelOptions): Promise<void> {
  validate(z.string().min(1), folder, 'folder');
  const model = modelFrom(options);
  const old = await loadModel(folder).catch(() => undefined);
  if (old && Object.keys(old.metadata.config).length > 0)
    throw new InputError(`${folder} holds the model of a training run, expected another folder`);
  await mkdir(folder, { recursive: true }).catch((error: unknown) => {
    throw new InputError(`cannot make the folder ${folder}: ${messageOf(error)}`);
  });
  await writeModel(folder, model);
}
