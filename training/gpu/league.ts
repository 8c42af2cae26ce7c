// ../league/league.ts on the GPU: the host lists who may be drawn, and the shader draws for each game.
import type { AgentSpec } from '../../agents/spec.js';
import type { EncoderSpec } from '../../env/encoders/index.js';
import { Random } from '../../env/random.js';
import type { Rules } from '../../env/rules.js';
import { InputError, quote } from '../../input/errors.js';
import { weightCount } from '../../models/network.js';
import { sitsAt, tableSizesOf, tablesOf } from '../config.js';
import { SNAPSHOTS } from '../league/league.js';
import { STYLES_PER_SIZE, traitsOf } from '../league/population.js';
import { drawTraits, TRAIT_RANGES, type Traits } from '../league/styles.js';
import { isOutcomeName } from '../ppo/reward.js';
import { type LeagueState, sizesOf, type TrainerState } from '../state.js';
import type { Device } from './device.js';
import { slotsOf } from './features.js';
import { constants, words } from './kernel.js';
import { UNITS_AT_ONCE } from './opponents.js';
import { rulesFields } from './table.js';

/** The kinds of agent. Saved games hold these numbers, and indices into the lists of styles and of networks. */
export const KINDS = { LEARNER: 0, STYLE: 1, ADVICE: 2, NETWORK: 3 } as const;

/** Scripted styles are drawn once, on the host, so that their distribution is written down only once. */
const SCRIPTED_STYLES = 8192;
/** WGSL need not handle infinities, and no price comes near this. */
const HUGE = 1e9;
/** What a game and its view take of a workgroup's shared memory, at most. */
const GAME_SHARED_WORDS = 512;

/** `count` agents of one kind, from index `first` on. */
interface Pool {
  readonly kind: number;
  readonly first: number;
  readonly count: number;
}

interface FrozenNetwork {
  readonly encoder: EncoderSpec;
  readonly sizes: readonly number[];
  /** Absent for a snapshot or a best response, which `update` brings. */
  readonly weights?: Float32Array;
}

const TRAIT_NAMES = Object.keys(TRAIT_RANGES) as (keyof Traits)[];

function traitFields(traits: Partial<Traits>): Float32Array {
  return Float32Array.from(TRAIT_NAMES, (name) => Math.max(-HUGE, Math.min(HUGE, traits[name] ?? 0)));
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
    `the webgpu backend cannot run ${what}. It runs models with built-in encoders and without search, ` +
      'threshold bots, random and advice. Use the wasm backend for the rest.',
  );
}

/** Every agent of a run but the learner, sorted into the lists that the shader reads. It needs no GPU. */
export class Roster {
  /** The evolved styles come first, so that their indices are those of their tallies. Then scripted ones, then bots. */
  readonly bots: Partial<Traits>[] = [];
  /** The snapshots come first, then the best responses, then the models of the config. */
  readonly networks: FrozenNetwork[];
  readonly members: readonly Pool[];
  readonly teacher?: Pool;

  /** It throws for anything that the shaders cannot run. */
  constructor(private readonly state: TrainerState) {
    const { config, encoder } = state;
    if (encoder.custom) throw refusal(`the encoder ${quote(encoder.name)}`);
    if (!isOutcomeName(config.reward)) throw refusal(`the reward ${quote(config.reward)}`);
    const own = { encoder, sizes: sizesOf(state) };
    this.networks = Array.from({ length: this.firstResponse + config.league.rounds }, () => own);
    this.members = state.members.map((member) => this.enlist(member));
    this.teacher = state.teacher && this.enlist(state.teacher);
  }

  get firstResponse(): number {
    return this.state.config.league.snapshots > 0 ? SNAPSHOTS : 0;
  }

  private enlist(spec: AgentSpec): Pool {
    if (spec.kind === 'model' && !spec.search && !spec.model.metadata.encoder.custom) {
      const { metadata, sizes, weights } = spec.model;
      const first = this.networks.push({ encoder: metadata.encoder, sizes, weights }) - 1;
      return { kind: KINDS.NETWORK, first, count: 1 };
    }
    if (spec.kind === 'bot' && spec.bot === 'advice') return { kind: KINDS.ADVICE, first: 0, count: 1 };
    const traits = spec.kind === 'bot' && traitsOfBot(spec.bot);
    if (!traits) throw refusal(`the agent ${quote(spec.name)}`);
    const first = this.state.population.length + SCRIPTED_STYLES + this.bots.push(traits) - 1;
    return { kind: KINDS.STYLE, first, count: 1 };
  }
}

const DRAW = /* wgsl */ `
${constants(KINDS)}
// It is drawn by a ticket below upTo that no earlier pool took. An empty one seats the learner.
struct Pool { kind: i32, first: i32, count: i32, upTo: f32 }
struct LeagueTable { rules: Rules, pools: array<Pool, POOLS> }
// Its weights start at this word of frozen, and its inputs' slots at this item of league.slots.
struct Network { weights: i32, slots: i32, layers: i32, sizes: array<i32, MAX_SIZES> }
struct League {
  mixed: f32, outnumber: f32, noHistory: f32, sampling: f32, bias: f32,
  teacher: Agent,
  networks: array<Network, NETWORKS>,
  // The learner's come first.
  slots: array<i32, SLOTS>,
  tables: array<LeagueTable, TABLES>,
  styles: array<Traits>,
}

fn drawOpponent(at: i32) -> Agent {
  let ticket = fraction(AGENT);
  var index = 0;
  while (index < POOLS - 1 && ticket >= league.tables[at].pools[index].upTo) { index++; }
  let pool = league.tables[at].pools[index];
  if (pool.count == 0) { return Agent(LEARNER, 0, 0); }
  var agent = Agent(pool.kind, pool.first + below(AGENT, pool.count), 0);
  if (agent.kind == NETWORK && chance(AGENT, 0.5)) { agent.lean = league.bias * (2 * fraction(AGENT) - 1); }
  return agent;
}

fn startGame() {
  let at = below(DEAL, TABLES);
  let isMixed = chance(AGENT, league.mixed);
  let outnumbers = chance(AGENT, league.outnumber);
  for (var seat = 0; seat < league.tables[at].rules.players; seat++) {
    var agent = seats[1].agent;
    if (seat == 0 || (seat > 1 && outnumbers)) {
      agent = Agent(LEARNER, 0, 0);
    } else if (seat == 1 || isMixed) {
      agent = drawOpponent(at);
    }
    seats[seat].agent = agent;
  }
  deal(league.tables[at].rules, !chance(DEAL, league.noHistory), i32(chance(AGENT, league.sampling)));
}

// Whether the seats from this one on hold this agent.
fn areAll(first: i32, agent: Agent) -> bool {
  for (var seat = first; seat < table.players; seat++) {
    if (seats[seat].agent.kind != agent.kind || seats[seat].agent.index != agent.index) { return false; }
  }
  return true;
}
`;

/** Each item's start, when they lie end to end, and then the end of the last. */
function startsOf(lengths: readonly number[]): number[] {
  let end = 0;
  return [0, ...lengths.map((length) => (end += length))];
}

export class GpuLeague {
  /** The struct `League`, and the weights of the frozen networks. */
  readonly buffers: Record<'league' | 'frozen', GPUBuffer>;
  /** WGSL that needs `TABLE`, `OPPONENTS` and the two buffers. */
  readonly code: string;
  /** The weights of the largest frozen network. */
  readonly maxWeights: number;
  private readonly weightStarts: readonly number[];
  /** The word at which the part that changes starts: the tables, and the evolved styles after them. */
  private readonly tablesStart: number;
  private readonly uploaded = new Set<number>();

  constructor(
    private readonly device: Device,
    private readonly state: TrainerState,
    private readonly roster: Roster,
  ) {
    const { networks, teacher, bots } = roster;
    const { mixed, outnumber, noHistory, sampling, bias } = state.config.league;
    const weightCounts = networks.map(({ sizes }) => weightCount(sizes));
    this.weightStarts = startsOf(weightCounts);
    this.maxWeights = Math.max(0, ...weightCounts);

    const slots = [state, ...networks].map(({ encoder }) => slotsOf(encoder));
    const slotStarts = startsOf(slots.map(({ length }) => length));
    const maxSizes = Math.max(1, ...networks.map(({ sizes }) => sizes.length));
    const described = networks.map(({ sizes }, index) => [
      this.weightStarts[index],
      slotStarts[index + 1],
      sizes.length - 1,
      ...Array.from({ length: maxSizes }, (_, layer) => sizes[layer] ?? 0),
    ]);
    // WGSL has no empty arrays.
    if (networks.length === 0) described.push([0, 0, 0, 0]);
    const head = words([
      Float32Array.of(mixed, outnumber, noHistory, sampling, bias),
      [teacher?.kind ?? KINDS.LEARNER, teacher?.first ?? 0, 0],
      ...described,
      ...slots,
    ]);
    this.tablesStart = head.length;
    const random = new Random(state.config.seed, 'league', -2);
    const scripted = Array.from({ length: SCRIPTED_STYLES }, () => drawTraits(random));
    this.buffers = {
      league: device.buffer(
        'the league',
        words([head, this.changingPart(state), ...[...scripted, ...bots].map(traitFields)]),
      ),
      frozen: device.buffer('the frozen networks', this.weightStarts[networks.length]),
    };
    networks.forEach(({ weights }, index) => weights && this.upload(index, weights));
    this.update(state);

    const widest = Math.max(1, ...networks.flatMap(({ sizes }) => [sizes[0] + 3, ...sizes]));
    const maxUnits = UNITS_AT_ONCE * Math.ceil(widest / UNITS_AT_ONCE);
    if (2 * maxUnits + GAME_SHARED_WORDS > device.maxSharedWords)
      throw new InputError(
        `the GPU has too little shared memory for an opponent with a layer of ${widest} units`,
      );
    this.code = `${constants({
      TABLES: tablesOf(state.config).length,
      POOLS: this.poolsAt(tablesOf(state.config)[0], state).length,
      NETWORKS: described.length,
      SLOTS: slotStarts[slots.length],
      MAX_SIZES: maxSizes,
      MAX_UNITS: maxUnits,
    })}\n${DRAW}`;
  }

  update(league: LeagueState): void {
    league.snapshots.forEach((weights, index) => this.upload(index, weights));
    league.responses.forEach((weights, index) => this.upload(this.roster.firstResponse + index, weights));
    this.device.write(this.buffers.league, this.changingPart(league), this.tablesStart);
  }

  private upload(network: number, weights: Float32Array): void {
    if (!this.uploaded.has(network))
      this.device.write(this.buffers.frozen, weights, this.weightStarts[network]);
    this.uploaded.add(network);
  }

  private changingPart(league: LeagueState): Int32Array {
    const tables = tablesOf(this.state.config).flatMap((rules) => {
      const pools = this.poolsAt(rules, league);
      const ends = startsOf(pools.map(([weight]) => weight)).slice(1);
      const fields = pools.flatMap(([, { kind, first, count }], index) => [
        [kind, first, count],
        Float32Array.of(ends[index] / ends[pools.length - 1]),
      ]);
      return [rulesFields(rules), ...fields];
    });
    return words([...tables, ...league.population.map(traitsOf).map(traitFields)]);
  }

  private poolsAt(rules: Rules, { snapshots, responses, population }: LeagueState): [weight: number, Pool][] {
    const { config } = this.state;
    const { league } = config;
    const { members, firstResponse } = this.roster;
    const firstEvolved = STYLES_PER_SIZE * tableSizesOf(config).indexOf(rules.players);
    return [
      ...league.members.map((member, index): [number, Pool] => [
        sitsAt(member, rules) ? member.weight : 0,
        members[index],
      ]),
      [league.selfPlay, { kind: KINDS.LEARNER, first: 0, count: 0 }],
      [league.evolved, { kind: KINDS.STYLE, first: firstEvolved, count: STYLES_PER_SIZE }],
      [league.scripted, { kind: KINDS.STYLE, first: population.length, count: SCRIPTED_STYLES }],
      [league.snapshots, { kind: KINDS.NETWORK, first: 0, count: snapshots.length }],
      [league.responses, { kind: KINDS.NETWORK, first: firstResponse, count: responses.length }],
    ];
  }
}
