// ../league/league.ts on the GPU: the host lists who may be drawn, and the shader draws for each series.
import { InputError } from '../../input/errors.js';
import { PROFILE_SIZE } from '../../env/profiles.js';
import { weightCount } from '../../models/network.js';
import { tablesOf, weightedTables } from '../config.js';
import { seriesLengths } from '../league/league.js';
import { traitsOf } from '../league/population.js';
import type { LeagueState, TrainerState } from '../state.js';
import type { Device } from './device.js';
import { isOfProfile, slotsOf, VIEW_WORDS } from './features.js';
import { constants, startsOf, words } from './kernel.js';
import { traitFields, UNITS_AT_ONCE } from './opponents.js';
import { KINDS, type Roster, SCRIPTED_STYLES } from './roster.js';
import { gameWords, rulesFields } from './table.js';

/** For the small variables in a workgroup's shared memory, and the padding of all. */
const SPARE_WORDS = 128;

const DRAW = /* wgsl */ `
${constants({ ...KINDS, SCRIPTED_STYLES })}
// It is drawn by a ticket below upTo that no earlier pool took. An empty one seats the learner.
struct Pool { kind: i32, first: i32, count: i32, upTo: f32 }
struct LeagueTable { rules: Rules, upTo: f32, pools: array<Pool, POOLS> }
// Its weights start at this word of frozen, and its inputs' slots at this item of league.slots.
struct Network { weights: i32, slots: i32, layers: i32, sizes: array<i32, MAX_SIZES> }
struct League {
  mixed: f32, outnumber: f32, noHistory: f32, hiddenChips: f32, sampling: f32, bias: f32, swaps: f32,
  shortest: i32, longest: i32,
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

// Each seat that the agent "styles" takes gets a scripted style of its own.
fn seated(agent: Agent) -> Agent {
  if (agent.kind != STYLES) { return agent; }
  return Agent(STYLE, EVOLVED + below(AGENT, SCRIPTED_STYLES), 0);
}

fn drawPlayers() {
  let isMixed = chance(AGENT, league.mixed);
  let outnumbers = chance(AGENT, league.outnumber);
  var agent = Agent(LEARNER, 0, 0);
  for (var seat = 0; seat < league.tables[series.at].rules.players; seat++) {
    if (seat > 1 && outnumbers) {
      agent = Agent(LEARNER, 0, 0);
    } else if (seat == 1 || (seat > 1 && isMixed)) {
      agent = drawOpponent(series.at);
    }
    seats[seat].agent = seated(agent);
  }
  series.temperature = i32(chance(AGENT, league.sampling));
}

fn drawSeries() {
  let ticket = fraction(DEAL);
  var at = 0;
  while (at < TABLES - 1 && ticket >= league.tables[at].upTo) { at++; }
  let length = league.shortest + below(DEAL, league.longest - league.shortest + 1);
  var hidden = select(NOTHING, HISTORY, chance(DEAL, league.noHistory));
  if (chance(DEAL, league.hiddenChips)) { hidden = CHIPS; }
  var swapsAt = 0;
  if (length > 1 && chance(DEAL, league.swaps)) { swapsAt = 1 + below(DEAL, length - 1); }
  series = Series(at, length, swapsAt, below(DEAL, league.tables[at].rules.players), hidden, 0);
}

fn startGame() {
  let isNewSeries = series.gamesLeft == 0;
  if (isNewSeries) { drawSeries(); }
  if (isNewSeries || series.gamesLeft == series.swapsAt) { drawPlayers(); }
  if (PROFILE_WORDS > 0) { ageProfiles(isNewSeries); }
  deal(league.tables[series.at].rules, series.firstPlayer);
  series.firstPlayer = seatAt(1);
  series.gamesLeft--;
}

// Whether the seats from this one on hold this agent.
fn areAll(first: i32, agent: Agent) -> bool {
  for (var seat = first; seat < table.players; seat++) {
    if (seats[seat].agent.kind != agent.kind || seats[seat].agent.index != agent.index) { return false; }
  }
  return true;
}
`;

export class GpuLeague {
  /** The struct `League`, and the weights of the frozen networks. */
  readonly buffers: Record<'league' | 'frozen', GPUBuffer>;
  /** WGSL that needs `TABLE`, `PROFILES`, `OPPONENTS` and the two buffers. */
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
    const { mixed, outnumber, noHistory, hiddenChips, sampling, bias, swaps } = state.config.league;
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
        swaps,
      ),
      seriesLengths(state.config),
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

    const { seats } = state.encoder;
    const widest = Math.max(1, ...networks.flatMap(({ sizes }) => sizes));
    const maxUnits = UNITS_AT_ONCE * Math.ceil(widest / UNITS_AT_ONCE);
    if (2 * maxUnits + gameWords(seats) + VIEW_WORDS + SPARE_WORDS > device.maxSharedWords)
      throw new InputError(
        `the GPU has too little shared memory for an opponent with a layer of ${widest} units`,
      );
    this.code = `${constants({
      // Only a run in which some network reads profiles pays for them.
      PROFILE_WORDS: slots.flat().some(isOfProfile) ? seats * PROFILE_SIZE : 0,
      EVOLVED: state.population.length,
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
