import { totalmem } from 'node:os';
import { resolve } from 'node:path';
import { resolveAgent, startAgent } from '../agents/external/load.js';
import type { AgentSpec } from '../agents/spec.js';
import { policyOf } from '../env/agent.js';
import { createEncoder, type EncoderSpec, encoderSpecFor } from '../env/encoders/index.js';
import { Random } from '../env/random.js';
import type { Rules } from '../env/rules.js';
import { InputError, isInputError, quote } from '../input/errors.js';
import { resolveEncoder } from '../models/files/encoders.js';
import { loadModel, modelFolder } from '../models/files/load.js';
import { outputCount, TAKE_LOGIT } from '../models/heads.js';
import { FLOAT } from '../models/kernels.js';
import { bytesOf, checksumOf, type Model, MODEL_FORMAT } from '../models/model.js';
import { layersOf, weightCount } from '../models/network.js';
import { sitsAt, SNAPSHOTS, tableSizesOf, tablesOf, type TrainConfig } from './config.js';
import { initialPopulation, type Population } from './league/population.js';
import { resolveReward } from './ppo/reward.js';
import type { RolloutState } from './ppo/rollout.js';
import { agentOfVersion } from './versions.js';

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
}

/** The opponents that a run makes for itself. The networks have the learner's design. */
export interface LeagueState {
  readonly snapshots: readonly Float32Array[];
  readonly responses: readonly Float32Array[];
  readonly population: Population;
}

/** What a backend changes. Games in flight are in one backend's form, and another deals new ones. */
export interface LearnerState {
  readonly weights: Float32Array;
  readonly optimizer: OptimizerState;
  /** The CPU's games, by shard. Empty until the first are dealt. */
  readonly rollouts: readonly RolloutState[];
  /** The GPU's games, as its shaders hold them. */
  readonly deviceGames?: Uint8Array;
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
  /** The best response that is in training, while the learner waits. */
  readonly response?: TrainerState;
}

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
      ...(config.houseRules && { houseRules: true }),
      players: tableSizesOf(config),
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

/** The inputs and the first weights: those of `config.start`, once it is known to fit the config, or else new ones. */
async function startingPoint(config: TrainConfig): Promise<{ encoder: EncoderSpec; weights?: Float32Array }> {
  const { start, hidden, hiddenChips } = config;
  const choice = await resolveEncoder(config.encoder);
  if (start === undefined) return { encoder: encoderSpecFor(choice, tablesOf(config), hiddenChips) };

  const { metadata, sizes = [], weights } = await loadModel(modelFolder(agentOfVersion(config, start)));
  const { hiddenChips: wereHidden, ...own } = metadata.encoder;
  const name = typeof choice === 'string' ? choice : choice.name;
  const widths = sizes.slice(1, -1);
  try {
    // A custom encoder need not be in the config, if the user has named its file in another way.
    if (own.name !== name && !(own.custom && typeof choice === 'string'))
      throw new InputError(`its encoder is ${quote(own.name)}, but the config's is ${quote(name)}`);
    if (widths.join() !== hidden.join())
      throw new InputError(
        `its hidden layers are [${widths.join(', ')}], but the config's are [${hidden.join(', ')}]`,
      );
    // A model that has seen chips would be lost among zeros, so it is shown a guess at them instead.
    const shown: EncoderSpec = hiddenChips ? { ...own, hiddenChips: wereHidden || 'even' } : own;
    return { encoder: encoderSpecFor(shown, tablesOf(config)), weights };
  } catch (error) {
    throw isInputError(error) ? new InputError(`cannot start from ${start}: ${error.message}`) : error;
  }
}

/** Refuses a run whose gradients, samples and frozen networks would not fit. */
function checkMemory(design: Design): void {
  const { hidden, ppo, league } = design.config;
  const sizes = sizesOf(design);
  // A gradient for each shard; the optimizer's arrays and a thread's; and each frozen network, with a save's copy.
  const copies = ppo.shards + 14 + 3 * (league.rounds + (league.snapshots > 0 ? SNAPSHOTS : 0));
  const weights = FLOAT * weightCount(sizes) * copies;
  const samples = FLOAT * ppo.games * ppo.horizon * (sizes[0] + 8 * design.encoder.seats + 6);
  // A container's limit is 0 where there is none, or on some systems absurdly high.
  const available = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  if (weights + samples <= available) return;
  const cause =
    weights > samples
      ? `hidden (${hidden.join(', ')}) or ppo.shards (${ppo.shards})`
      : `ppo.games (${ppo.games}) or ppo.horizon (${ppo.horizon})`;
  throw new InputError(
    `this run needs about ${((weights + samples) / 1e9).toFixed(1)} GB of memory, and this machine has ${(available / 1e9).toFixed(1)} GB: lower ${cause}`,
  );
}

/** A state with these weights that has played no step, and has no opponents from outside. */
export function freshState({ config, encoder }: Design, weights: Float32Array): TrainerState {
  return {
    config,
    encoder,
    steps: 0,
    iteration: 0,
    weights,
    optimizer: freshOptimizerState(weights.length),
    rollouts: [],
    members: [],
    judges: [],
    snapshots: [],
    responses: [],
    population: initialPopulation(config),
  };
}

/** Resolves an opponent, and checks that it can play all of `tables`. */
async function resolveOpponent(name: string, tables: readonly Rules[]): Promise<AgentSpec> {
  const spec = await resolveAgent(name);
  const agent = await startAgent(spec, { ask: 'sync' });
  try {
    for (const rules of tables) policyOf(agent).checkRules?.(rules);
  } finally {
    await agent.close?.();
  }
  // A run may be resumed from another working directory.
  return spec.kind === 'module' ? { kind: 'module', name: resolve(name), path: resolve(name) } : spec;
}

/** The state before the first step. It reads every model that the config names, so bad input fails here. */
export async function initialState(config: TrainConfig): Promise<TrainerState> {
  const tables = tablesOf(config);
  const { encoder, weights: inherited } = await startingPoint(config);
  checkMemory({ config, encoder });
  await resolveReward(config.reward);
  const weights = inherited ?? initialWeights(sizesOf({ config, encoder }), config.seed);
  const members = await Promise.all(
    config.league.members.map((member) =>
      resolveOpponent(
        agentOfVersion(config, member.agent),
        tables.filter((table) => sitsAt(member, table)),
      ),
    ),
  );
  const judges = await Promise.all(
    config.evaluation.against.map((name) => resolveOpponent(name, tables.slice(0, 1))),
  );
  const teacher = config.teacher === undefined ? undefined : await resolveOpponent(config.teacher, tables);
  return { ...freshState({ config, encoder }, weights), members, teacher, judges };
}
