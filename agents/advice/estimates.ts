import type { Policy } from '../../env/agent.js';
import { Random } from '../../env/random.js';
import type { Table } from '../../env/table.js';
import { imagineMove, playOut } from '../search/playout.js';
import type { MoveValues, Values } from '../solver/solver.js';

/** Playouts stop after this many for each move, or once they have made this many moves in all. */
const MAX_PLAYOUTS = 1000;
const MAX_MOVES = 100_000;

/** Both moves' values when `policy` plays on in every seat, from playouts on the same decks. */
export function playoutValues(table: Table, policy: Policy, seed: number): MoveValues {
  const { players } = table;
  const moves = table.forced ? [true] : [true, false];
  const totals = moves.map((): Values => Array.from({ length: 2 * players }, () => 0));
  const scratch = table.clone();
  const cards = new Random(seed);
  const choices = new Random(seed, 'agent');
  let playouts = 0;
  for (let made = 0; playouts < MAX_PLAYOUTS && made < MAX_MOVES; playouts++) {
    for (const [index, take] of moves.entries()) {
      cards.reseed(seed, 'deal', playouts);
      imagineMove(scratch.copyFrom(table), take, cards);
      made += playOut(scratch, policy, cards, choices);
      for (let seat = 0; seat < players; seat++) {
        totals[index][seat] += scratch.winShare(seat);
        totals[index][players + seat] += scratch.score(seat);
      }
    }
  }
  const [take, pass = null] = totals.map((values) => values.map((total) => total / playouts));
  return { take, pass };
}
