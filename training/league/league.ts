import { NetworkPolicy } from '../../agents/network.js';
import type { Policy } from '../../env/agent.js';
import type { Draw, Matchmaker } from '../../env/episode.js';
import { MAX_EARLIER } from '../../env/position.js';
import type { Random } from '../../env/random.js';
import type { Rules } from '../../env/rules.js';
import type { Matchup } from '../../env/series.js';
import type { Hidden, Table } from '../../env/table.js';
import { sitsAt, SNAPSHOTS, tableSizesOf, totalWeight, type TrainConfig, weightedTables } from '../config.js';
import { type Design, type LeagueState, modelOf } from '../state.js';
import { STYLES_PER_SIZE, type Tally, traitsOf, WIN_UNITS } from './population.js';
import { drawTraits, Style } from '../../agents/styles.js';
import { drawTunedTraits } from './families.js';

/** Whether the next snapshot is due, with `taken` of them in the league. */
export function isSnapshotDue(config: TrainConfig, steps: number, taken: number): boolean {
  return (
    config.league.snapshots > 0 &&
    taken < SNAPSHOTS &&
    steps >= (config.steps * (taken + 1)) / (SNAPSHOTS + 1)
  );
}

/** A series has any length from the first to the second, alike. The longest ends with all the earlier games that fit. */
export function seriesLengths({ series }: TrainConfig): [number, number] {
  const spread = Math.min(series - 1, MAX_EARLIER + 1 - series);
  return [series - spread, series + spread];
}

interface LeagueTable {
  readonly rules: Rules;
  /** The sum of its weight and those of the tables before it. */
  readonly upTo: number;
  /** By member, and 0 for one that does not sit here. */
  readonly memberWeights: readonly number[];
  readonly totalWeight: number;
  /** Where the styles of this table size start in the population. */
  readonly firstStyle: number;
}

/** Seats the learner with itself, styles of three kinds, its frozen past, its best responses and the members. */
export class League implements Matchmaker {
  private readonly tables: readonly LeagueTable[];
  private readonly settings: TrainConfig['league'];
  private readonly snapshots: Policy[] = [];
  private readonly responses: Policy[] = [];
  private readonly styles: Style[] = [];
  private tallies = new Map<Policy | null, { games: number; wins: number }>();

  /** `members` are the policies of `config.league.members`. */
  constructor(
    private readonly design: Design & LeagueState,
    private readonly members: readonly Policy[],
  ) {
    const { config } = design;
    this.settings = config.league;
    let upTo = 0;
    this.tables = weightedTables(config).map(({ rules, weight }) => ({
      rules,
      upTo: (upTo += weight),
      memberWeights: config.league.members.map((member) => (sitsAt(member, rules) ? member.weight : 0)),
      totalWeight: totalWeight(config, rules),
      firstStyle: STYLES_PER_SIZE * tableSizesOf(config).indexOf(rules.players),
    }));
    this.update(design);
  }

  /** Frozen networks are only ever added, so their two counts say which ones a game could have drawn. */
  get round(): number {
    return this.snapshots.length + (SNAPSHOTS + 1) * this.responses.length;
  }

  /** A style is replaced in its seat, even in mid-game, so that a saved game needs no styles of the past. */
  update({ snapshots, responses, population }: LeagueState): void {
    const freeze = (weights: Float32Array): Policy =>
      new NetworkPolicy('frozen', modelOf(this.design, weights, 0));
    this.snapshots.push(...snapshots.slice(this.snapshots.length).map(freeze));
    this.responses.push(...responses.slice(this.responses.length).map(freeze));
    population.map(traitsOf).forEach((traits, index) => {
      (this.styles[index] ??= new Style(traits)).traits = traits;
    });
  }

  draw(random: Random, round: number): Draw {
    const { tables } = this;
    const ticket = random.next() * tables[tables.length - 1].upTo;
    const table = tables.find(({ upTo }) => ticket < upTo) ?? tables[0];
    const [shortest, longest] = seriesLengths(this.design.config);
    const games = shortest + random.below(longest - shortest + 1);
    const hidden = this.drawHidden(random);
    const terms = {
      rules: table.rules,
      games,
      hidden: hidden && Array<Hidden>(table.rules.players).fill(hidden),
    };
    const matchup = { ...terms, ...this.drawPlayers(table, random, round) };
    if (games === 1 || !random.chance(this.settings.swaps)) return matchup;
    const to = { ...terms, ...this.drawPlayers(table, random, round) };
    return { ...matchup, change: { after: 1 + random.below(games - 1), to } };
  }

  ended({ seats }: Matchup, table: Table): void {
    const tally = this.tallies.get(seats[1]);
    if (!tally || seats.some((policy, seat) => seat > 1 && policy !== seats[1])) return;
    tally.games++;
    tally.wins += Math.round(WIN_UNITS * table.winShare(0));
  }

  /** Starts to count the games that end from now on, and returns the counts, by evolved style, as they grow. */
  startTallies(): Tally[] {
    this.tallies = new Map(this.styles.map((style) => [style, { games: 0, wins: 0 }]));
    return [...this.tallies.values()];
  }

  private drawPlayers(
    table: LeagueTable,
    random: Random,
    round: number,
  ): Pick<Matchup, 'seats' | 'leans' | 'temperature'> {
    const { mixed, outnumber, sampling } = this.settings;
    // Opponents that share a convention are the hard case, so most tables hold copies of one.
    const isMixed = random.chance(mixed);
    const outnumbers = random.chance(outnumber);
    const seats: (Policy | null)[] = [null];
    const leans = [0];
    for (let seat = 1; seat < table.rules.players; seat++) {
      const isDrawn = seat === 1 || isMixed;
      if (seat > 1 && outnumbers) seats.push(null);
      else seats.push(isDrawn ? this.drawOpponent(table, random, round) : seats[1]);
      leans.push(isDrawn ? this.drawLean(seats[seat], random) : leans[1]);
    }
    return { seats, leans, temperature: +random.chance(sampling) };
  }

  private drawHidden(random: Random): Hidden | undefined {
    if (this.design.config.hiddenChips || random.chance(this.settings.hiddenChips)) return 'chips';
    return random.chance(this.settings.noHistory) ? 'history' : undefined;
  }

  /** The learner itself, as null, stands in for a kind of network that the league does not have yet. */
  private drawOpponent(table: LeagueTable, random: Random, round: number): Policy | null {
    const { selfPlay, tuned, evolved, responses, snapshots } = this.settings;
    let ticket = random.next() * table.totalWeight;
    for (let index = 0; index < this.members.length; index++) {
      if ((ticket -= table.memberWeights[index]) < 0) return this.members[index];
    }
    if ((ticket -= selfPlay) < 0) return null;
    if ((ticket -= tuned) < 0) return new Style(drawTunedTraits(random, table.rules.players));
    if ((ticket -= evolved) < 0) return this.styles[table.firstStyle + random.below(STYLES_PER_SIZE)];
    if ((ticket -= responses) < 0)
      return this.drawFrozen(this.responses, Math.floor(round / (SNAPSHOTS + 1)), random);
    if (ticket < snapshots) return this.drawFrozen(this.snapshots, round % (SNAPSHOTS + 1), random);
    return new Style(drawTraits(random));
  }

  private drawFrozen(networks: readonly Policy[], count: number, random: Random): Policy | null {
    return count > 0 ? networks[random.below(count)] : null;
  }

  /** Half of the time, a network leans toward taking or passing, which makes one network many conventions. */
  private drawLean(policy: Policy | null, random: Random): number {
    const { bias } = this.settings;
    return policy instanceof NetworkPolicy ? +random.chance(0.5) * random.between(-bias, bias) : 0;
  }
}
