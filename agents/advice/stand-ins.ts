// Who plays for an opponent in the playouts.
import { decide, Policy } from '../../env/agent.js';
import { starterOf } from '../../env/history.js';
import { type Profiles, profilesOf } from '../../env/profiles.js';
import type { Random } from '../../env/random.js';
import { Table } from '../../env/table.js';
import { advicePolicy } from '../baselines.js';
import { SearchPolicy } from '../search/search.js';

/** The latest games, on which a profile and the coach are compared. */
const COMPARED_GAMES = 3;

/** What plays for `policy` in a playout, where a search for every move would take minutes. */
export function standIn(policy: Policy): Policy {
  if (policy instanceof SearchPolicy) return policy.network;
  return policy.playouts === 0 ? policy : advicePolicy;
}

/** Plays each seat as its profile at `table` foresees. */
export class ProfilePolicy extends Policy {
  private readonly profiles: Profiles;

  constructor(table: Table) {
    super();
    this.profiles = profilesOf(table).frozen();
  }

  takeChance(table: Table): number {
    return this.profiles.takeChance(table);
  }
}

/** An agent makes its likelier move. A profile's chance is a belief, so the move is drawn from it. */
export function temperatureOf(policy: Policy): number {
  return policy instanceof ProfilePolicy ? 1 : 0;
}

/**
 * Those `seats` whose moves in the earlier games their profile foresaw more often than the coach did. A profile suits
 * a player who follows a few rules, and makes a subtler one look far weaker than they are.
 */
export function profiledSeats(
  { rules, earlier, players }: Table,
  seats: readonly number[],
  coach: Policy,
  random: Random,
): number[] {
  const leads = new Int32Array(players);
  const table = new Table(rules);
  const note = (took: boolean): void => {
    if (table.forced || !seats.includes(table.player)) return;
    const byProfile = profilesOf(table).takeChance(table) > 0.5;
    leads[table.player] += +(byProfile === took) - +(decide(coach, table, random) === took);
  };
  for (let game = Math.max(0, earlier.length - COMPARED_GAMES); game < earlier.length; game++) {
    table.reset(rules, starterOf(earlier[game][0], players));
    table.earlier = earlier.slice(0, game);
    for (const { card, tokens } of earlier[game]) {
      for (table.flip(card); table.tokens < tokens; table.pass()) note(false);
      note(true);
      table.take();
    }
  }
  return seats.filter((seat) => leads[seat] > 0);
}
