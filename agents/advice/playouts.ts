import { decide, type Policy } from '../../env/agent.js';
import { Random } from '../../env/random.js';
import type { Table } from '../../env/table.js';
import { advicePolicy } from '../baselines.js';
import { imagineMove } from '../search/mcts.js';
import { SearchPolicy } from '../search/search.js';
import { finalValues, type MoveValues, prefersTake, type Values } from '../solver/solver.js';

/** The budget of an estimate. Work is counted, not timed, so that a seed fixes the result. */
const MICROSECONDS = 110_000;
const MIN_PLAYOUTS = 30;
const MAX_PLAYOUTS = 2000;
/** From here on, a gap of twice its margin ends the playouts. */
const ENOUGH_PLAYOUTS = 300;
const Z_95 = 1.96;
/** A taker is usual if they take the card in this share of so many rounds. */
const USUAL = 0.7;
const ROUNDS = 40;

/** How many playouts to make, and on which decks. */
export interface PlayoutOptions {
  readonly seed: number;
  /** The most for each move. */
  readonly playouts?: number;
}

/** Both moves' values, with the 95% margins of the gaps between them for the mover. */
export interface PlayoutValues extends MoveValues {
  winMargin: number;
  scoreMargin: number;
}

/** What plays for `policy` in a playout, where a search for every move would take minutes. */
export function standIn(policy: Policy): Policy {
  if (policy instanceof SearchPolicy) return policy.network;
  return policy.playouts === undefined ? policy : advicePolicy;
}

/** The moves that a table of these policies makes in about a tenth of a second. */
function affordableMoves(seats: readonly Policy[]): number {
  return (MICROSECONDS * seats.length) / seats.reduce((sum, { microseconds = 1 }) => sum + microseconds, 0);
}

/** How the game ends if the mover takes its last card. The table is left as it is. */
function valuesIfTaken(table: Table): Values {
  const price = table.price();
  table.points[table.player] += price;
  const values = finalValues(table);
  table.points[table.player] -= price;
  return values;
}

/** Plays imagined games on from one table, for its mover. */
class Playouts {
  moves = 0;
  private readonly table: Table;
  private readonly cards = new Random(0);
  private readonly choices = new Random(0);

  constructor(
    private readonly root: Table,
    private readonly seats: readonly Policy[],
    private readonly seed: number,
  ) {
    this.table = root.clone();
  }

  /** Both moves meet the same deck under one `index`. */
  play(take: boolean, index: number): Values {
    const { table, cards, choices } = this;
    cards.reseed(this.seed, 'deal', index);
    choices.reseed(this.seed, 'agent', index);
    imagineMove(table.copyFrom(this.root), take, cards);
    while (table.cardsLeft > 0) imagineMove(table, choices.chance(this.takeChance()), cards);
    return table.over ? finalValues(table) : this.lastCard();
  }

  private takeChance(): number {
    const { table } = this;
    this.moves++;
    if (table.forced) return 1;
    const chance = this.seats[table.player].takeChance(table, this.choices);
    return chance === 0.5 ? chance : +(chance > 0.5);
  }

  /** The last card needs no sampling: the others' moves are weighed, and the mover answers them as well as can be. */
  private lastCard(): Values {
    const { table } = this;
    const { player } = table;
    const chooses = player === this.root.player && !table.forced;
    const chance = chooses ? 0.5 : this.takeChance();
    const take = chance > 0 ? valuesIfTaken(table) : [];
    if (chance === 1 || (chooses && take[player] === 1)) return take;
    table.pass();
    const pass = this.lastCard();
    if (chooses) return prefersTake(take, pass, player, 'win') ? take : pass;
    return chance === 0 ? pass : pass.map((value, index) => value + chance * (take[index] - value));
  }
}

/** The paired differences in one value, taking less passing. */
class Gap {
  private count = 0;
  private sum = 0;
  private squares = 0;

  add(difference: number): void {
    this.count++;
    this.sum += difference;
    this.squares += difference ** 2;
  }

  get size(): number {
    return Math.abs(this.sum / this.count);
  }

  /** It allows for one more difference of 1, since playouts that all agree may have missed a rare deck. */
  get margin(): number {
    return (Z_95 * Math.sqrt(this.squares - this.sum ** 2 / this.count + 1)) / this.count;
  }
}

/**
 * What each move leads to when `seats` play on, from whole games on the same decks. They are slower than asking a
 * critic, whose gap between two moves can be wrong by more than the gap, but their only error is that of sampling.
 */
export function playoutValues(
  table: Table,
  seats: readonly Policy[],
  options: PlayoutOptions,
): PlayoutValues {
  const { seed, playouts = MAX_PLAYOUTS } = options;
  const moves = affordableMoves(seats);
  const { player, players, forced } = table;
  const games = new Playouts(table, seats, seed);
  if (table.cardsLeft === 0) {
    return {
      take: games.play(true, 0),
      pass: forced ? null : games.play(false, 0),
      winMargin: 0,
      scoreMargin: 0,
    };
  }
  const totals = [0, 1].map((): Values => Array.from({ length: 2 * players }, () => 0));
  const [win, score] = [new Gap(), new Gap()];
  const settled = (): boolean =>
    (count >= ENOUGH_PLAYOUTS && win.size > 2 * win.margin) || games.moves >= moves;
  let count = 0;
  for (; count < playouts && (count < MIN_PLAYOUTS || !settled()); count++) {
    const take = games.play(true, count);
    const pass = forced ? take : games.play(false, count);
    for (let index = 0; index < take.length; index++) {
      totals[0][index] += take[index];
      totals[1][index] += pass[index];
    }
    win.add(take[player] - pass[player]);
    score.add(take[players + player] - pass[players + player]);
  }
  const [take, pass] = totals.map((values) => values.map((total) => total / count));
  return { take, pass: forced ? null : pass, winMargin: win.margin, scoreMargin: score.margin };
}

/** The seat that usually takes the card if the mover passes, or the mover's own if it usually comes back round. */
export function usualTaker(table: Table, seats: readonly Policy[], seed: number): number | undefined {
  const random = new Random(seed, 'agent');
  const round = table.clone();
  const counts = seats.map(() => 0);
  for (let count = 0; count < ROUNDS; count++) {
    round.copyFrom(table).pass();
    while (round.player !== table.player && !decide(seats[round.player], round, random)) round.pass();
    counts[round.player]++;
  }
  const seat = counts.findIndex((count) => count >= USUAL * ROUNDS);
  return seat < 0 ? undefined : seat;
}
