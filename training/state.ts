import type { AgentSpec } from '../agents/spec.js';
import { createEncoder, type EncoderSpec } from '../env/encoders/index.js';
import type { VectorEnvState } from '../env/gym/vector-env.js';
import type { RandomState } from '../env/random.js';
import {
  type Architecture,
  bytesOf,
  checksumOf,
  type Model,
  MODEL_FORMAT,
  outputCount,
} from '../models/model.js';
import type { Topology } from '../models/topology.js';
import { tableSizesOf, type TrainConfig, variantsOf } from './config.js';
import { initialPopulation, type Population } from './league/population.js';
import { isOutcomeName } from './ppo/reward.js';
import type { Extension } from './ppo/schedule.js';

export interface OptimizerState {
  readonly firstMoment: Float32Array;
  readonly secondMoment: Float32Array;
  /** β₁ and β₂ to the power of the number of updates. */
  readonly decays: readonly [number, number];
}

export const BETAS = [0.9, 0.99] as const;

function freshOptimizerState(weights: number): OptimizerState {
  return { firstMoment: new Float32Array(weights), secondMoment: new Float32Array(weights), decays: BETAS };
}

/** What fixes the network's inputs and shape. */
export interface Design {
  readonly config: TrainConfig;
  readonly encoder: EncoderSpec;
  /** Of a network that is not the ReLU stack of `config.hidden`. */
  readonly topology?: Topology;
}

/** The opponents that a run makes for itself. The networks have the learner's design. */
export interface LeagueState {
  readonly snapshots: readonly Float32Array[];
  readonly responses: readonly Float32Array[];
  readonly population: Population;
}

/** A shard's games in flight, and the generator of the learner's moves in them. */
export interface ShardState {
  readonly random: RandomState;
  readonly env: VectorEnvState;
}

/** The sum of the squares of all returns so far, by which a reward of the user's own is scaled. */
export interface ReturnSizes {
  readonly squares: number;
  readonly count: number;
}

/** What a backend changes. Games in flight are in one backend's form, and another deals new ones. */
export interface LearnerState {
  readonly weights: Float32Array;
  readonly optimizer: OptimizerState;
  /** Absent where the reward is not scaled: if it is built in, or the run is of an earlier release. */
  readonly returnSizes?: ReturnSizes;
  /** The CPU's games. Empty until the first are dealt. */
  readonly shards: readonly ShardState[];
  /** The GPU's games, as its shaders hold them. */
  readonly deviceGames?: Uint8Array;
}

/** A module or a program of the user's that a run depends on. */
export interface RunFile {
  /** As the config gives it. */
  readonly name: string;
  /** The module's file, or the folder that the program runs in, when it was last found. */
  readonly path: string;
  /** Of the module, or of the files that the command names. */
  readonly digests: Readonly<Record<string, string>>;
}

/** All that a run's future depends on, as plain data. */
export interface TrainerState extends Design, LeagueState, LearnerState {
  /** The steps of its best responses count too. */
  readonly steps: number;
  readonly iteration: number;
  readonly members: readonly AgentSpec[];
  readonly teacher?: AgentSpec;
  /** The opponents of `config.evaluation`. */
  readonly judges: readonly AgentSpec[];
  readonly files: readonly RunFile[];
  readonly extension?: Extension;
  /** The best response that is in training, while the learner waits. */
  readonly response?: TrainerState;
}

export function sizesOf({ config, encoder }: Design): number[] {
  return [createEncoder(encoder).features.length, ...config.hidden, outputCount(encoder.seats)];
}

export function architectureIn(design: Design): Architecture {
  return design.topology ? { topology: design.topology } : { sizes: sizesOf(design) };
}

export function modelOf(design: Design, weights: Float32Array, steps: number): Model {
  const { config, encoder } = design;
  return {
    ...architectureIn(design),
    weights,
    metadata: {
      formatVersion: MODEL_FORMAT,
      encoder,
      reward: config.reward,
      winShares: config.reward === 'win' && config.league.selfPlay > 0,
      ...(config.houseRules && { houseRules: true }),
      players: tableSizesOf(config),
      rules: variantsOf(config),
      config,
      seed: config.seed,
      steps,
      checksum: checksumOf(bytesOf(weights)),
    },
  };
}

/** A state with these weights that has played no step, and has no opponents from outside. */
export function freshState({ config, encoder, topology }: Design, weights: Float32Array): TrainerState {
  return {
    config,
    encoder,
    topology,
    steps: 0,
    iteration: 0,
    weights,
    optimizer: freshOptimizerState(weights.length),
    returnSizes: isOutcomeName(config.reward) ? undefined : { squares: 0, count: 0 },
    shards: [],
    members: [],
    judges: [],
    files: [],
    snapshots: [],
    responses: [],
    population: initialPopulation(config),
  };
}
