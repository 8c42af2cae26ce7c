// From a config to the state before a run's first step.
import { totalmem } from 'node:os';
import { resolve } from 'node:path';
import { resolveAgent, startAgent } from '../agents/external/load.js';
import type { AgentSpec } from '../agents/spec.js';
import { policyOf } from '../env/agent.js';
import { createEncoder, type EncoderSpec, encoderSpecFor } from '../env/encoders/index.js';
import { Random } from '../env/random.js';
import type { Rules } from '../env/rules.js';
import { InputError, isInputError } from '../input/errors.js';
import { resolveEncoder } from '../models/files/encoders.js';
import { loadModel, modelFolder } from '../models/files/load.js';
import { TAKE_LOGIT } from '../models/heads.js';
import { FLOAT } from '../models/kernels.js';
import type { Model } from '../models/model.js';
import { layersOf, weightCount } from '../models/network.js';
import { sitsAt, SNAPSHOTS, tablesOf, type TrainConfig } from './config.js';
import { findRewardFile } from './ppo/reward.js';
import { type Design, freshState, sizesOf, type TrainerState } from './state.js';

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
 * A model's weights, with zeros for the inputs that were always 0 in its training. Those weights are as they were
 * drawn, so a run that shows it these inputs would begin with a worse player than the model is.
 */
function withoutUntrainedWeights({
  metadata: { encoder, config },
  sizes = [],
  weights,
}: Model): Float32Array {
  const sawHistory = !encoder.hiddenChips && (config.league as { noHistory?: number })?.noHistory !== 1;
  const cleared = weights.slice();
  createEncoder(encoder).features.forEach(({ name, secret }, input) => {
    if ((secret && encoder.hiddenChips === true) || (!sawHistory && /^(history|habits\d)\./.test(name)))
      cleared.fill(0, input * sizes[1], (input + 1) * sizes[1]);
  });
  return cleared;
}

/** The inputs and the first weights: those of `config.start`, or else new ones. */
async function startingPoint(config: TrainConfig): Promise<{ encoder: EncoderSpec; weights?: Float32Array }> {
  const { start, hiddenChips } = config;
  const choice = await resolveEncoder(config.encoder);
  if (start === undefined) return { encoder: encoderSpecFor(choice, tablesOf(config), hiddenChips) };

  const model = await loadModel(modelFolder(start));
  const { hiddenChips: wereHidden, ...own } = model.metadata.encoder;
  try {
    // A model that has seen chips would be lost among zeros, so it is shown a guess at them instead.
    const shown: EncoderSpec = hiddenChips ? { ...own, hiddenChips: wereHidden || 'even' } : own;
    return { encoder: encoderSpecFor(shown, tablesOf(config)), weights: withoutUntrainedWeights(model) };
  } catch (error) {
    throw isInputError(error) ? new InputError(`cannot start from ${start}: ${error.message}`) : error;
  }
}

/** Refuses a run whose gradients, samples and frozen networks would not fit. */
function checkMemory(design: Design): void {
  const { hidden, ppo, league } = design.config;
  const sizes = sizesOf(design);
  // A gradient for each shard; two threads' arrays; and each frozen network, with a save's copy.
  const copies = ppo.shards + 24 + 3 * (league.rounds + (league.snapshots > 0 ? SNAPSHOTS : 0));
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
  const rewardFile = await findRewardFile(config.reward);
  const weights = inherited ?? initialWeights(sizesOf({ config, encoder }), config.seed);
  const members = await Promise.all(
    config.league.members.map((member) =>
      resolveOpponent(
        member.agent,
        tables.filter((table) => sitsAt(member, table)),
      ),
    ),
  );
  const judges = await Promise.all(
    config.evaluation.against.map((name) => resolveOpponent(name, tables.slice(0, 1))),
  );
  const teacher = config.teacher === undefined ? undefined : await resolveOpponent(config.teacher, tables);
  return { ...freshState({ config, encoder }, weights), members, teacher, judges, rewardFile };
}
