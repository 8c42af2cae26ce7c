// A run's agents, as the lists of styles and of networks that the shaders read. Saved games hold indices into
// these lists, so their order must not change.
import type { AgentSpec } from '../../agents/spec.js';
import type { EncoderSpec } from '../../env/encoders/index.js';
import { Random } from '../../env/random.js';
import type { Rules } from '../../env/rules.js';
import { InputError, quote } from '../../input/errors.js';
import { sitsAt, SNAPSHOTS, tableSizesOf, type TrainConfig } from '../config.js';
import { drawTunedTraits } from '../league/families.js';
import { STYLES_PER_SIZE } from '../league/population.js';
import { drawTraits, type Traits } from '../../agents/styles.js';
import { isOutcomeName } from '../ppo/reward.js';
import { beyondRelu } from '../own-network.js';
import { type LeagueState, sizesOf, type TrainerState } from '../state.js';
import { ENCODER_VERSION } from './features.js';

/** The kinds of agent. */
export const KINDS = { LEARNER: 0, STYLE: 1, ADVICE: 2, NETWORK: 3, STYLES: 4 } as const;

/** Scripted styles are drawn on the host, so that the shaders need no copy of their distribution. */
export const SCRIPTED_STYLES = 8192;
/** For each table size. */
const TUNED_STYLES = 1024;

/** `count` agents of one kind, from index `first` on. */
interface Pool {
  readonly kind: number;
  readonly first: number;
  readonly count: number;
}

interface FrozenNetwork {
  readonly encoder: EncoderSpec;
  readonly sizes: readonly number[];
  /** Absent for a snapshot or a best response, which comes later. */
  readonly weights?: Float32Array;
}

/** The scripted styles, and then the tuned ones of each table size. */
export function drawnStyles(config: TrainConfig): Traits[] {
  const random = new Random(config.seed, 'league', -2);
  return [
    ...Array.from({ length: SCRIPTED_STYLES }, () => drawTraits(random)),
    ...tableSizesOf(config).flatMap((players) =>
      Array.from({ length: TUNED_STYLES }, () => drawTunedTraits(random, players)),
    ),
  ];
}

function hasShader({ custom, version }: EncoderSpec): boolean {
  return !custom && version === ENCODER_VERSION;
}

/** `random` and the threshold bots are styles with hardly any traits. */
function traitsOfBot(bot: string): Partial<Traits> | undefined {
  if (bot === 'random') return { blunders: 1, milksUpTo: -Infinity };
  const threshold = /^threshold:(.*)$/.exec(bot);
  // Prices are whole, so rounding down changes nothing, and an f32 then holds the limit exactly.
  return threshold ? { base: Math.floor(Number(threshold[1])), milksUpTo: -Infinity } : undefined;
}

function refusal(what: string): InputError {
  return new InputError(
    `the webgpu backend cannot run ${what}. It runs ReLU stacks with built-in encoders and without search, ` +
      'threshold bots, random, advice and styles. Use the wasm backend for the rest.',
  );
}

/** It needs no GPU, so a run that cannot work there is refused on any machine. */
export class Roster {
  /** The drawn styles, then the bots. The evolved styles come before these, with the indices of their tallies. */
  readonly fixedStyles: Partial<Traits>[];
  /** The snapshots come first, then the best responses, then the models of the config. */
  readonly networks: FrozenNetwork[];
  readonly teacher?: Pool;
  private readonly members: readonly Pool[];

  /** It throws for anything that the shaders cannot run. */
  constructor(private readonly state: TrainerState) {
    const { config, encoder } = state;
    if (!hasShader(encoder)) throw refusal(`the encoder ${quote(encoder.name)}, version ${encoder.version}`);
    if (state.topology) {
      throw new InputError(
        `the webgpu backend trains only ReLU stacks, and this network has ${beyondRelu(state.topology)}. Use the wasm backend`,
      );
    }
    if (!isOutcomeName(config.reward)) throw refusal(`the reward ${quote(config.reward)}`);
    if (config.loss !== undefined) throw refusal(`the loss ${quote(config.loss)}`);
    const own = { encoder, sizes: sizesOf(state) };
    this.networks = Array.from({ length: this.firstResponse + config.league.rounds }, () => own);
    this.fixedStyles = drawnStyles(config);
    this.members = state.members.map((member) => this.enlist(member));
    this.teacher = state.teacher && this.enlist(state.teacher);
  }

  get firstResponse(): number {
    return this.state.config.league.snapshots > 0 ? SNAPSHOTS : 0;
  }

  /** Who may be drawn at a table, and how often. Every table has the same number of pools. */
  poolsAt(rules: Rules, { snapshots, responses, population }: LeagueState): [weight: number, Pool][] {
    const { config } = this.state;
    const { league } = config;
    const { members, firstResponse } = this;
    const size = tableSizesOf(config).indexOf(rules.players);
    const firstTuned = population.length + SCRIPTED_STYLES + TUNED_STYLES * size;
    return [
      ...league.members.map((member, index): [number, Pool] => [
        sitsAt(member, rules) ? member.weight : 0,
        members[index],
      ]),
      [league.selfPlay, { kind: KINDS.LEARNER, first: 0, count: 0 }],
      [league.evolved, { kind: KINDS.STYLE, first: STYLES_PER_SIZE * size, count: STYLES_PER_SIZE }],
      [league.scripted, { kind: KINDS.STYLE, first: population.length, count: SCRIPTED_STYLES }],
      [league.tuned, { kind: KINDS.STYLE, first: firstTuned, count: TUNED_STYLES }],
      [league.snapshots, { kind: KINDS.NETWORK, first: 0, count: snapshots.length }],
      [league.responses, { kind: KINDS.NETWORK, first: firstResponse, count: responses.length }],
    ];
  }

  private enlist(spec: AgentSpec): Pool {
    if (spec.kind === 'model' && spec.model.sizes && !spec.search && hasShader(spec.model.metadata.encoder)) {
      const { metadata, sizes, weights } = spec.model;
      if (metadata.encoder.hiddenChips === 'even' && !this.state.config.hiddenChips)
        throw refusal(`the agent ${quote(spec.name)}, which guesses at chips, in a run that shows them`);
      const first = this.networks.push({ encoder: metadata.encoder, sizes, weights }) - 1;
      return { kind: KINDS.NETWORK, first, count: 1 };
    }
    if (spec.kind === 'bot' && spec.bot === 'advice') return { kind: KINDS.ADVICE, first: 0, count: 1 };
    if (spec.kind === 'bot' && spec.bot === 'styles') return { kind: KINDS.STYLES, first: 0, count: 1 };
    const traits = spec.kind === 'bot' && traitsOfBot(spec.bot);
    if (!traits) throw refusal(`the agent ${quote(spec.name)}`);
    const first = this.state.population.length + this.fixedStyles.push(traits) - 1;
    return { kind: KINDS.STYLE, first, count: 1 };
  }
}
