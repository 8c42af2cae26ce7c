import type { Policy } from '../env/agent.js';
import { FREE_TAKES } from '../env/habits.js';
import type { Random } from '../env/random.js';
import { MAX_PLAYERS } from '../env/rules.js';
import type { Table } from '../env/table.js';
import { advicePolicy } from './advice.js';
import { fixedLimit } from './fixed-limit.js';

/**
 * The players of a playout. They follow the four tips, except that an opponent whose moves so far all fit one
 * limit on the price may be imagined to keep to such a limit.
 */
export class ImaginedPlayers implements Policy {
  /** By seat: the highest price that it pays, or NaN if it follows the tips. */
  private readonly limits = new Float64Array(MAX_PLAYERS).fill(NaN);

  /** Draws a reading of each of the mover's opponents. */
  draw(table: Table, random: Random): void {
    this.limits.fill(NaN);
    if (!table.hasHistory) return;
    for (let turn = 1; turn < table.players; turn++) {
      const seat = table.seatAfter(table.player, turn);
      const range = fixedLimit(table, seat);
      // Each free take that fits a fixed limit makes it likelier.
      if (range && random.chance(1 - 1 / (2 + table.habits.get(seat, FREE_TAKES))))
        this.limits[seat] = random.between(range.paid, range.refused);
    }
  }

  takeChance(table: Table, random: Random): number {
    const limit = this.limits[table.player];
    return Number.isNaN(limit) ? advicePolicy.takeChance(table, random) : +(table.price() <= limit);
  }
}
