import { NetworkPolicy } from '../../agents/network.js';
import { type Policy, withHiddenChips } from '../../env/agent.js';
import type { Matchmaker, Matchup } from '../../env/episode.js';
import type { Random } from '../../env/random.js';
import type { Rules } from '../../env/rules.js';
import type { Table } from '../../env/table.js';
import { sigmoid, TAKE_LOGIT } from '../../models/heads.js';
import { sitsAt, SNAPSHOTS, tableSizesOf, tablesOf, totalWeight, type TrainConfig } from '../config.js';
import { type Design, type LeagueState, modelOf } from '../state.js';
import { STYLES_PER_SIZE, type Tally, traitsOf, WIN_UNITS } from './population.js';
import { drawTraits, Style } from './styles.js';

/** Whether the next snapshot is due, with `taken` of them in the league. */
export function isSnapshotDue(config: TrainConfig, steps: number, taken: number): boolean {
  return (
    config.league.snapshots > 0 &&
    taken < SNAPSHOTS &&
    steps >= (config.steps * (taken + 1)) / (SNAPSHOTS + 1)
  );
}

interface LeagueTable {
  readonly rules: Rules;
  /** By member, and 0 for one that does not sit here. */
  readonly memberWeights: readonly number[];
  readonly totalWeight: number;
  /** Where the styles of this table size start in the population. */
  readonly firstStyle: number;
}

/** Seats the learner with itself, scripted and evolved styles, its frozen past, its best responses and the members. */
export class League implements Matchmaker {
  readonly skipsUnplayed: boolean;
  private readonly tables: readonly LeagueTable[];
  private readonly settings: TrainConfig['league'];
  private readonly snapshots: Policy[] = [];
  private readonly responses: Policy[] = [];
  private readonly styles: Style[] = [];
  private readonly blinded = new WeakMap<Policy, Policy>();
  private tallies = new Map<Policy | null, { games: number; wins: number }>();

  /** `members` are the policies of `config.league.members`. */
  constructor(
    private readonly design: Design & LeagueState,
    private readonly members: readonly Policy[],
  ) {
    const { config } = design;
    this.settings = config.league;
    this.skipsUnplayed = config.formatVersion > 1;
    this.tables = tablesOf(config).map((rules) => ({
      rules,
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

  draw(random: Random, round: number): Matchup {
    const { mixed, outnumber, noHistory, sampling } = this.settings;
    const table = random.pick(this.tables);
    const { rules } = table;
    // Opponents that share a convention are the hard case, so most tables hold copies of one.
    const isMixed = random.chance(mixed);
    const seats: (Policy | null)[] = [null, this.drawOpponent(table, random, round)];
    const outnumbers = random.chance(outnumber);
    while (seats.length < rules.players) {
      if (outnumbers) seats.push(null);
      else seats.push(isMixed ? this.drawOpponent(table, random, round) : seats[1]);
    }
    return {
      rules,
      seats: seats.map((policy) => policy && this.seated(policy)),
      temperature: +random.chance(sampling),
      history: !random.chance(noHistory),
    };
  }

  ended({ seats }: Matchup, table: Table): void {
    const tally = this.tallies.get(seats[1]);
    if (!tally || seats.some((policy, seat) => seat > 1 && policy !== seats[1])) return;
    tally.games++;
    tally.wins += Math.round(WIN_UNITS * table.winShare(0));
  }

  /** Starts to count the games that end from now on, and returns the counts, by evolved style, as they grow. */
  startTallies(): Tally[] {
    this.tallies = new Map(this.styles.map((style) => [this.seated(style), { games: 0, wins: 0 }]));
    return [...this.tallies.values()];
  }

  /** An opponent as it plays in this run. Copies of one stay one object, by which `ended` knows them. */
  private seated(policy: Policy): Policy {
    if (!this.design.config.hiddenChips) return policy;
    const blind = this.blinded.get(policy) ?? withHiddenChips(policy);
    this.blinded.set(policy, blind);
    return blind;
  }

  /** The learner itself, as null, stands in for a kind of network that the league does not have yet. */
  private drawOpponent(table: LeagueTable, random: Random, round: number): Policy | null {
    const { selfPlay, evolved, responses, snapshots } = this.settings;
    let ticket = random.next() * table.totalWeight;
    for (let index = 0; index < this.members.length; index++) {
      if ((ticket -= table.memberWeights[index]) < 0) return this.biased(this.members[index], random);
    }
    if ((ticket -= selfPlay) < 0) return null;
    if ((ticket -= evolved) < 0) return this.styles[table.firstStyle + random.below(STYLES_PER_SIZE)];
    if ((ticket -= responses) < 0)
      return this.drawFrozen(this.responses, Math.floor(round / (SNAPSHOTS + 1)), random);
    if (ticket < snapshots) return this.drawFrozen(this.snapshots, round % (SNAPSHOTS + 1), random);
    return new Style(drawTraits(random));
  }

  private drawFrozen(networks: readonly Policy[], count: number, random: Random): Policy | null {
    return count > 0 ? this.biased(networks[random.below(count)], random) : null;
  }

  /** Half of the time, a network leans toward taking or passing, which makes one network many conventions. */
  private biased(policy: Policy, random: Random): Policy {
    const { bias } = this.settings;
    if (!(policy instanceof NetworkPolicy) || bias === 0 || random.chance(0.5)) return policy;
    const lean = random.between(-bias, bias);
    return { takeChance: (table) => sigmoid(policy.evaluate(table)[TAKE_LOGIT] + lean) };
  }
}
