// ../league/league.ts on the GPU: the host lists who may be drawn, and the shader draws for each game.
import { InputError } from '../../input/errors.js';
import { weightCount } from '../../models/network.js';
import { tablesOf, weightedTables } from '../config.js';
import { traitsOf } from '../league/population.js';
import { TRAIT_RANGES, type Traits } from '../../agents/styles.js';
import type { LeagueState, TrainerState } from '../state.js';
import type { Device } from './device.js';
import { slotsOf } from './features.js';
import { constants, words } from './kernel.js';
import { UNITS_AT_ONCE } from './opponents.js';
import { KINDS, type Roster } from './roster.js';
import { rulesFields } from './table.js';

/** WGSL need not handle infinities, and no price comes near this. */
const HUGE = 1e9;
/** What a game and its view take of a workgroup's shared memory, at most. */
const GAME_SHARED_WORDS = 512;

const TRAIT_NAMES = Object.keys(TRAIT_RANGES) as (keyof Traits)[];

function traitFields(traits: Partial<Traits>): Float32Array {
  return Float32Array.from(TRAIT_NAMES, (name) => Math.max(-HUGE, Math.min(HUGE, traits[name] ?? 0)));
}

const DRAW = /* wgsl */ `
${constants(KINDS)}
// It is drawn by a ticket below upTo that no earlier pool took. An empty one seats the learner.
struct Pool { kind: i32, first: i32, count: i32, upTo: f32 }
struct LeagueTable { rules: Rules, upTo: f32, pools: array<Pool, POOLS> }
// Its weights start at this word of frozen, and its inputs' slots at this item of league.slots.
struct Network { weights: i32, slots: i32, layers: i32, sizes: array<i32, MAX_SIZES> }
struct League {
  mixed: f32, outnumber: f32, noHistory: f32, hiddenChips: f32, sampling: f32, bias: f32,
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
  let ticket = fraction(DEAL);
  var at = 0;
  while (at < TABLES - 1 && ticket >= league.tables[at].upTo) { at++; }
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
  var hidden = select(NOTHING, HISTORY, chance(DEAL, league.noHistory));
  if (chance(DEAL, league.hiddenChips)) { hidden = CHIPS; }
  deal(league.tables[at].rules, hidden, i32(chance(AGENT, league.sampling)));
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
    const { networks, teacher, fixedStyles } = roster;
    const { mixed, outnumber, noHistory, hiddenChips, sampling, bias } = state.config.league;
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
      Float32Array.of(
        mixed,
        outnumber,
        noHistory,
        state.config.hiddenChips ? 1 : hiddenChips,
        sampling,
        bias,
      ),
      [teacher?.kind ?? KINDS.LEARNER, teacher?.first ?? 0, 0],
      ...described,
      ...slots,
    ]);
    this.tablesStart = head.length;
    const contents = words([head, this.changingPart(state), ...fixedStyles.map(traitFields)]);
    this.buffers = {
      league: device.buffer('the league', contents),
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
      POOLS: roster.poolsAt(tablesOf(state.config)[0], state).length,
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
    const weighted = weightedTables(this.state.config);
    const upTo = startsOf(weighted.map(({ weight }) => weight)).slice(1);
    const tables = weighted.flatMap(({ rules }, table) => {
      const pools = this.roster.poolsAt(rules, league);
      const ends = startsOf(pools.map(([weight]) => weight)).slice(1);
      const fields = pools.flatMap(([, { kind, first, count }], index) => [
        [kind, first, count],
        Float32Array.of(ends[index] / ends[pools.length - 1]),
      ]);
      return [rulesFields(rules), Float32Array.of(upTo[table] / upTo[upTo.length - 1]), ...fields];
    });
    return words([...tables, ...league.population.map(traitsOf).map(traitFields)]);
  }
}
