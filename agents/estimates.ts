import type { Policy } from '../env/agent.js';
import { Random } from '../env/random.js';
import type { Table } from '../env/table.js';
import { imagineMove, playOut } from './playout.js';
import type { MoveValues, Values } from './solver.js';

/** Playouts stop after this many for each move, or once they have made this many moves in all. */
const MOST_PLAYOUTS = 1000;
const MOST_MOVES = 100_000;

/** Each seat's win share if the mover takes, by a model's estimates: the mean over the next card. */
export function sharesAfterTake(table: Table, winShares: (table: Table) => number[]): number[] {
  const taken = table.clone();
  taken.take();
  if (taken.over) return Array.from({ length: table.players }, (_, seat) => taken.winShare(seat));
  const means = Array.from({ length: table.players }, () => 0);
  const next = taken.clone();
  for (const card of taken.unseen.subarray(0, taken.unseenCount)) {
    next.copyFrom(taken).flip(card);
    winShares(next).forEach((share, seat) => (means[seat] += share / taken.unseenCount));
  }
  return means;
}

/** Both moves' values when `policy` plays on in every seat, from playouts on the same decks. */
export function playoutValues(table: Table, policy: Policy, seed: number): MoveValues {
  const { players } = table;
  const moves = table.forced ? [true] : [true, false];
  const totals = moves.map((): Values => Array.from({ length: 2 * players }, () => 0));
  const scratch = table.clone();
  const cards = new Random(seed);
  const choices = new Random(seed, 'agent');
  let playouts = 0;
  for (let made = 0; playouts < MOST_PLAYOUTS && made < MOST_MOVES; playouts++) {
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
