import type { Policy } from '../env/agent.js';
import { CHEAPEST_PASSED, DEAREST_TAKEN, FREE_TAKES, PASSES } from '../env/habits.js';
import type { Random } from '../env/random.js';
import { MAX_PLAYERS } from '../env/rules.js';
import type { Table } from '../env/table.js';
import { advicePolicy } from './advice.js';

/** How many free takes it needs before a fixed limit is as likely a reading as not. */
const EVIDENCE = 1;

/**
 * The players of a playout. They follow the four tips, except that an opponent whose moves so far all fit one
 * limit on the price may be imagined to keep to such a limit.
 */
export class ImaginedPlayers implements Policy {
  /** By seat: the highest price that it pays, or NaN if it follows the tips. */
  private readonly limits = new Float64Array(MAX_PLAYERS).fill(NaN);

  /** Draws a reading of each of the mover's opponents. */
  draw(table: Table, random: Random): void {
    const { habits } = table;
    this.limits.fill(NaN);
    if (!table.hasHistory) return;
    for (let turn = 1; turn < table.players; turn++) {
      const seat = table.seatAfter(table.player, turn);
      if (habits.get(seat, PASSES) === 0) continue;
      const takes = habits.get(seat, FREE_TAKES);
      const refused = habits.get(seat, CHEAPEST_PASSED);
      const paid = takes > 0 ? habits.get(seat, DEAREST_TAKEN) : Math.min(0, refused - 1);
      if (paid < refused && random.chance((takes + 1) / (takes + 1 + EVIDENCE)))
        this.limits[seat] = random.between(paid, refused);
    }
  }

  takeChance(table: Table, random: Random): number {
    const limit = this.limits[table.player];
    return Number.isNaN(limit) ? advicePolicy.takeChance(table, random) : +(table.price() <= limit);
  }
}
