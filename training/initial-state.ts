// From a config to the state before a run's first step.
import { totalmem } from 'node:os';
import { resolveAgent, startAgent } from '../agents/external/load.js';
import { expandBenchmark } from '../agents/external/names.js';
import type { AgentSpec } from '../agents/spec.js';
import { policyOf } from '../env/agent.js';
import { createEncoder, type EncoderSpec, encoderSpecFor } from '../env/encoders/index.js';
import { Game } from '../env/game.js';
import { Random } from '../env/random.js';
import { type Rules, rulesOptionsOf } from '../env/rules.js';
import { InputError, isInputError } from '../input/errors.js';
import { chainOf, topologyOf } from '../models/dense-stack.js';
import { modelFolder, openModel, resolveEncoder } from '../models/files/load.js';
import { FLOAT } from '../models/kernels.js';
import { type Model, TAKE_LOGIT } from '../models/model.js';
import { layersOf, weightCount } from '../models/network.js';
import { sizeOf, type Topology } from '../models/topology.js';
import { configSchema, sitsAt, SNAPSHOTS, tablesOf, type TrainConfig } from './config.js';
import { listFiles, withoutOutputs } from './files.js';
import {
  behindGate,
  buildNetwork,
  checkTrainable,
  hasSameLayers,
  type NetworkFunction,
  reluWidths,
} from './own-network.js';
import { loadReward } from './ppo/reward.js';
import { widened } from './start-model.js';
import { architectureIn, type Design, freshState, sizesOf, type TrainerState } from './state.js';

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

/**
 * A parent's network, deaf at first to the inputs that were always 0 in its training. Their weights are as they were
 * drawn, so a run that shows it these inputs would begin with a worse player than the model is.
 */
function withoutUntrainedWeights(
  parent: Model,
  topology: Topology | undefined,
  { hiddenChips, league }: TrainConfig,
): { topology?: Topology; weights: Float32Array } {
  const { weights } = parent;
  const { encoder, config } = parent.metadata;
  const sawHistory = !encoder.hiddenChips && (config.league as { noHistory?: number })?.noHistory !== 1;
  const isNew = createEncoder(encoder).features.map(
    ({ name, secret }) =>
      !hiddenChips &&
      ((secret === true && encoder.hiddenChips === true) ||
        (!sawHistory && league.noHistory < 1 && /^(history|habits\d)\./.test(name))),
  );
  if (!isNew.includes(true)) return { topology, weights };
  const units = chainOf(parent)?.sizes[1];
  if (!units) return behindGate({ topology: topology ?? topologyOf(parent), weights }, isNew);
  return { topology, weights: weights.map((weight, at) => (isNew[Math.floor(at / units)] ? 0 : weight)) };
}

/** The inputs of a run, and the model that it starts from, if any. */
async function startingPoint(config: TrainConfig): Promise<{ encoder: EncoderSpec; parent?: Model }> {
  const { start, hiddenChips } = config;
  const choice = await resolveEncoder(config.encoder);
  if (start === undefined) return { encoder: encoderSpecFor(choice, tablesOf(config), hiddenChips) };

  const model = await openModel(modelFolder(start));
  const parent = widened(model, choice) ?? model;
  const { hiddenChips: wereHidden, ...own } = parent.metadata.encoder;
  try {
    // A model that has seen chips would be lost among zeros, so it is shown a guess at them instead.
    const shown: EncoderSpec = hiddenChips ? { ...own, hiddenChips: wereHidden || 'even' } : own;
    return { encoder: encoderSpecFor(shown, tablesOf(config)), parent };
  } catch (error) {
    throw isInputError(error) ? new InputError(`cannot start from ${start}: ${error.message}`) : error;
  }
}

/** The run's design, and its first weights unless they are still to be drawn. */
async function designOf(
  config: TrainConfig,
  build?: NetworkFunction,
): Promise<Design & { weights?: Float32Array }> {
  const { encoder, parent } = await startingPoint(config);
  const own =
    config.network === undefined
      ? undefined
      : await buildNetwork(config.network, build, encoder, config.seed);
  if (own && parent && !hasSameLayers(own, parent))
    throw new InputError(
      `cannot start from ${config.start}: its layers are not those of the network ${config.network}`,
    );
  const layers = own?.topology ?? parent?.topology;
  if (layers) checkTrainable(layers);
  // A plain ReLU stack is the built-in network, whoever wrote it, so the GPU trains it too.
  const hidden = configSchema.shape.hidden.unwrap().safeParse(own && reluWidths(own)).data;
  const topology = hidden ? undefined : layers;
  const network = parent
    ? withoutUntrainedWeights(parent, topology, config)
    : { topology, weights: own?.weights };
  return { config: { ...config, hidden: hidden ?? config.hidden }, encoder, ...network };
}

/** Refuses a run whose gradients, samples and frozen networks would not fit. */
function checkMemory(design: Design): void {
  const { hidden, ppo, league } = design.config;
  const { inputs, tensors } = topologyOf(architectureIn(design));
  // A gradient for each shard; two threads' arrays; and each frozen network, with a save's copy.
  const copies = ppo.shards + 24 + 3 * (league.rounds + (league.snapshots > 0 ? SNAPSHOTS : 0));
  const weights = FLOAT * tensors.reduce((sum, tensor) => sum + sizeOf(tensor), 0) * copies;
  const samples = FLOAT * ppo.games * ppo.horizon * (inputs + 8 * design.encoder.seats + 6);
  // A container's limit is 0 where there is none, or on some systems absurdly high.
  const available = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  if (weights + samples <= available) return;
  const cause =
    weights > samples
      ? `${design.topology ? "the network's size" : `hidden (${hidden.join(', ')})`} or ppo.shards (${ppo.shards})`
      : `ppo.games (${ppo.games}) or ppo.horizon (${ppo.horizon})`;
  throw new InputError(
    `this run needs about ${((weights + samples) / 1e9).toFixed(1)} GB of memory, and this machine has ${(available / 1e9).toFixed(1)} GB: lower ${cause}`,
  );
}

/** Checks that an opponent can play all of `tables`. A program makes a move at each, which shows what it writes. */
async function tryOut(spec: AgentSpec, tables: readonly Rules[]): Promise<void> {
  const agent = await startAgent(spec, { ask: 'sync' });
  try {
    for (const rules of tables) {
      policyOf(agent).checkRules(rules);
      if (spec.kind === 'program')
        agent.act(Game.deal({ players: rules.players, rules: rulesOptionsOf(rules), seed: 0 }).position());
    }
  } finally {
    await agent.close?.();
  }
}

/** The state before the first step. It reads every model that the config names, so bad input fails here. */
export async function initialState(config: TrainConfig, build?: NetworkFunction): Promise<TrainerState> {
  const tables = tablesOf(config);
  const design = await designOf(config, build);
  checkMemory(design);
  await loadReward(config.reward);
  const weights = design.weights ?? initialWeights(sizesOf(design), config.seed);
  const { league, evaluation } = config;
  const members = await Promise.all(league.members.map(({ agent }) => resolveAgent(agent)));
  const judges = await Promise.all(expandBenchmark<string>(evaluation.against).map(resolveAgent));
  const teacher = config.teacher === undefined ? undefined : await resolveAgent(config.teacher);
  const state = listFiles({ ...freshState(design, weights), members, teacher, judges });
  const tablesFor = (member: number): Rules[] =>
    tables.filter((table) => sitsAt(league.members[member], table));
  await Promise.all([
    ...members.map((spec, member) => tryOut(spec, tablesFor(member))),
    ...judges.map((spec) => tryOut(spec, tables.slice(0, 1))),
    teacher && tryOut(teacher, tables),
  ]);
  return withoutOutputs(state);
}
