import { NetworkPolicy } from '../../agents/network.js';
import type { Policy } from '../../env/agent.js';
import type { Matchmaker, Matchup } from '../../env/episode.js';
import type { Random } from '../../env/random.js';
import type { Rules } from '../../env/rules.js';
import { sigmoid, TAKE_LOGIT } from '../../models/heads.js';
import type { Model } from '../../models/model.js';
import { sitsAt, tablesOf, totalWeight, type TrainConfig } from '../config.js';
import { Style } from './styles.js';

/** How many frozen copies of the learner a run takes, at even intervals. */
export const SNAPSHOTS = 8;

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
}

/** Seats the learner with itself, scripted styles, its own frozen past and the run's members. */
export class League implements Matchmaker {
  private readonly tables: readonly LeagueTable[];
  private readonly settings: TrainConfig['league'];
  private readonly snapshots: Policy[] = [];

  /** `members` are the policies of `config.league.members`. */
  constructor(
    config: TrainConfig,
    private readonly members: readonly Policy[],
  ) {
    this.settings = config.league;
    this.tables = tablesOf(config).map((rules) => ({
      rules,
      memberWeights: config.league.members.map((member) => (sitsAt(member, rules) ? member.weight : 0)),
      totalWeight: totalWeight(config, rules),
    }));
  }

  /** Snapshots are only ever added, so their number says which ones a game could have drawn. */
  get round(): number {
    return this.snapshots.length;
  }

  addSnapshot(model: Model): void {
    this.snapshots.push(new NetworkPolicy('snapshot', model));
  }

  draw(random: Random, round: number): Matchup {
    const { mixed, noHistory, sampling } = this.settings;
    const table = random.pick(this.tables);
    const { rules } = table;
    // Opponents that share a convention are the hard case, so most tables hold copies of one.
    const isMixed = random.chance(mixed);
    const seats: (Policy | null)[] = [null, this.drawOpponent(table, random, round)];
    while (seats.length < rules.players)
      seats.push(isMixed ? this.drawOpponent(table, random, round) : seats[1]);
    return { rules, seats, temperature: +random.chance(sampling), history: !random.chance(noHistory) };
  }

  private drawOpponent(table: LeagueTable, random: Random, round: number): Policy | null {
    const { selfPlay, snapshots } = this.settings;
    let ticket = random.next() * table.totalWeight;
    for (let index = 0; index < this.members.length; index++) {
      if ((ticket -= table.memberWeights[index]) < 0) return this.biased(this.members[index], random);
    }
    if ((ticket -= selfPlay) < 0) return null;
    if (ticket >= snapshots) return new Style(random);
    return round > 0 ? this.biased(this.snapshots[random.below(round)], random) : null;
  }

  /** Half of the time, a network leans toward taking or passing, which makes one network many conventions. */
  private biased(policy: Policy, random: Random): Policy {
    const { bias } = this.settings;
    if (!(policy instanceof NetworkPolicy) || bias === 0 || random.chance(0.5)) return policy;
    const lean = random.between(-bias, bias);
    return { takeChance: (table) => sigmoid(policy.evaluate(table)[TAKE_LOGIT] + lean) };
  }
}
