import { createEncoder, type EncoderSpec, encoderSpecFor } from '../env/encoders/index.js';
import { InputError } from '../env/errors.js';
import { Random } from '../env/random.js';
import { outputCount, TAKE_LOGIT } from '../models/heads.js';
import { layersOf, weightCount } from '../models/layers.js';
import { loadModel } from '../models/load-model.js';
import { bytesOf, checksumOf, type Model, MODEL_FORMAT } from '../models/model.js';
import { modelFolder } from '../models/shipped.js';
import { sitsAt, tablesOf, type TrainConfig } from './config.js';
import { loadMember, type Member } from './league/members.js';
import { freshOptimizerState, type OptimizerState } from './ppo/optimizer.js';
import type { RolloutState } from './ppo/rollout.js';

/** All that a run's future depends on, as plain data. */
export interface TrainerState {
  readonly config: TrainConfig;
  readonly encoder: EncoderSpec;
  readonly steps: number;
  readonly iteration: number;
  readonly weights: Float32Array;
  readonly optimizer: OptimizerState;
  readonly members: readonly Member[];
  /** The opponents of `config.evaluation`. */
  readonly judges: readonly Member[];
  readonly snapshots: readonly Float32Array[];
  /** By shard. Empty until the first games are dealt. */
  readonly rollouts: readonly RolloutState[];
}

type Design = Pick<TrainerState, 'config' | 'encoder'>;

export function sizesOf({ config, encoder }: Design): number[] {
  return [createEncoder(encoder).features.length, ...config.hidden, outputCount(encoder.seats)];
}

export function modelOf(design: Design, weights: Float32Array, steps: number): Model {
  const { config, encoder } = design;
  return {
    sizes: sizesOf(design),
    weights,
    metadata: {
      formatVersion: MODEL_FORMAT,
      encoder,
      reward: config.reward,
      winShares: config.reward === 'win' && config.league.selfPlay > 0,
      players: [...new Set(config.players)].sort((a, b) => a - b),
      rules: [...new Map(config.rules.map((rules) => [JSON.stringify(rules), rules])).values()],
      config,
      seed: config.seed,
      steps,
      checksum: checksumOf(bytesOf(weights)),
    },
  };
}

/** Most good moves are passes, and a coin would rarely see a card gather tokens. */
const PASS_BIAS = -1.5;

/** He's initialisation, with the heads near zero. */
function initialWeights(sizes: readonly number[], seed: number): Float32Array {
  const random = new Random(seed, 'weights');
  const weights = new Float32Array(weightCount(sizes));
  for (const { inputs, kernel, bias, end } of layersOf(sizes)) {
    const isHeads = end === weights.length;
    const bound = Math.sqrt(6 / inputs) * (isHeads ? 0.05 : 1);
    for (let at = kernel; at < bias; at++) weights[at] = random.between(-bound, bound);
    if (isHeads) weights[bias + TAKE_LOGIT] = PASS_BIAS;
  }
  return weights;
}

/** The model to start from, once it is known to fit the config. */
async function startingModel(start: string, config: TrainConfig, needed: EncoderSpec): Promise<Model> {
  const model = await loadModel(modelFolder(start));
  const { name, seats, minCard, maxCard } = model.metadata.encoder;
  const hidden = model.sizes.slice(1, -1);
  const misfit = (problem: string): InputError => new InputError(`cannot start from ${start}: ${problem}`);
  if (name !== config.encoder)
    throw misfit(`its encoder is "${name}", but the config's is "${config.encoder}"`);
  if (hidden.join() !== config.hidden.join()) {
    throw misfit(
      `its hidden layers are [${hidden.join(', ')}], but the config's are [${config.hidden.join(', ')}]`,
    );
  }
  if (seats < needed.seats)
    throw misfit(`it has room for ${seats} players, but the config has ${needed.seats}`);
  if (name === 'planes' && (minCard > needed.minCard || maxCard < needed.maxCard)) {
    throw misfit(`it has planes for the cards ${minCard} to ${maxCard}, but the config plays others`);
  }
  return model;
}

/** The state before the first step. It reads every model that the config names, so bad input fails here. */
export async function initialState(config: TrainConfig): Promise<TrainerState> {
  const tables = tablesOf(config);
  const needed = encoderSpecFor(config.encoder, tables);
  const start = config.start === undefined ? undefined : await startingModel(config.start, config, needed);
  const encoder = start?.metadata.encoder ?? needed;
  const weights = start?.weights ?? initialWeights(sizesOf({ config, encoder }), config.seed);
  const members = await Promise.all(
    config.league.members.map((member) =>
      loadMember(
        member.agent,
        tables.filter((table) => sitsAt(member, table)),
      ),
    ),
  );
  const judges = await Promise.all(
    config.evaluation.against.map((name) => loadMember(name, tables.slice(0, 1))),
  );
  const optimizer = freshOptimizerState(weights.length);
  return {
    config,
    encoder,
    steps: 0,
    iteration: 0,
    weights,
    optimizer,
    members,
    judges,
    snapshots: [],
    rollouts: [],
  };
}
