import { decide, type Policy } from '../../env/agent.js';
import { Random } from '../../env/random.js';
import type { Table } from '../../env/table.js';
import { imagineMove } from '../search/mcts.js';
import { finalValues, type MoveValues, prefersTake, type Values } from '../solver/solver.js';
import { temperatureOf } from './stand-ins.js';

/** The budget of an estimate. Work is counted, not timed, so that a seed fixes the result. */
const MICROSECONDS = 110_000;
/** The playouts of each move that are made side by side, and so the fewest. */
const WAVE = 32;
const MAX_PLAYOUTS = 2000;
/** From here on, a gap of twice its margin ends the playouts. */
const ENOUGH_PLAYOUTS = 300;
const Z_95 = 1.96;
/** A taker is usual if they take the card in this share of so many rounds. */
const USUAL = 0.7;
const ROUNDS = 40;

/** How many playouts to make, and on which decks. */
interface PlayoutOptions {
  readonly seed: number;
  /** The most for each move. */
  readonly playouts?: number;
}

/** Both moves' values, with the 95% margins of the gaps between them for the mover. */
export interface PlayoutValues extends MoveValues {
  winMargin: number;
  scoreMargin: number;
}

/** The moves that a table of these policies makes in about a tenth of a second. A playout's own move takes 1 µs. */
function affordableMoves(seats: readonly Policy[]): number {
  return (
    (MICROSECONDS * seats.length) /
    seats.reduce((sum, { microseconds }) => sum + Math.max(1, microseconds), 0)
  );
}

/** How the game ends if the mover takes its last card. The table is left as it is. */
function valuesIfTaken(table: Table): Values {
  const price = table.price();
  table.points[table.player] += price;
  const values = finalValues(table);
  table.points[table.player] -= price;
  return values;
}

/** Steps that stop wherever a player must choose, and go on when given their chance of taking. */
type Steps = Generator<void, Values, number>;

/** An imagined game from one table on, for its mover. It can be played again and again. */
class Playout {
  readonly table: Table;
  readonly choices = new Random(0);
  private readonly cards = new Random(0);
  private seated: readonly Policy[] = [];

  constructor(
    private readonly root: Table,
    private readonly seats: readonly Policy[],
    private readonly takes: boolean,
    private readonly seed: number,
  ) {
    this.table = root.clone();
  }

  takeChance(): number {
    return this.seated[this.table.player].takeChance(this.table, this.choices);
  }

  /** Both moves meet the same deck and the same players under one `index`. */
  *play(index: number): Steps {
    const { table, cards, choices } = this;
    cards.reseed(this.seed, 'deal', index);
    choices.reseed(this.seed, 'agent', index);
    this.seated = this.seats.map((policy) => policy.seated(choices));
    imagineMove(table.copyFrom(this.root), this.takes, cards);
    while (table.cardsLeft > 0) imagineMove(table, table.forced || choices.chance(yield), cards);
    return table.over ? finalValues(table) : yield* this.lastCard();
  }

  /** The last card needs no sampling: the others' moves are weighed, and the mover answers them as well as can be. */
  private *lastCard(): Steps {
    const { table } = this;
    const { player } = table;
    if (table.forced) return valuesIfTaken(table);
    const chooses = player === this.root.player;
    const chance = chooses ? 0.5 : yield;
    const take = chance > 0 ? valuesIfTaken(table) : [];
    if (chance === 1 || (chooses && take[player] === 1)) return take;
    table.pass();
    const pass = yield* this.lastCard();
    if (chooses) return prefersTake(take, pass, player, 'win') ? take : pass;
    return chance === 0 ? pass : pass.map((value, index) => value + chance * (take[index] - value));
  }
}

/**
 * Plays `games` side by side, so that a network is asked once for all that wait on it. Each pair of them shares a deck,
 * from number `first` on. It gives their values, and the number of choices made.
 */
function playTogether(
  games: readonly Playout[],
  seats: readonly Policy[],
  first: number,
): { values: Values[]; moves: number } {
  const steps = games.map((game, at) => game.play(first + (at >> 1)));
  const values: Values[] = [];
  const waiting = new Map(seats.map((policy): [Policy, number[]] => [policy, []]));
  let [moves, left] = [0, games.length];
  const advance = (at: number, chance: number): void => {
    const step = steps[at].next(chance);
    if (!step.done) return void waiting.get(seats[games[at].table.player])?.push(at);
    values[at] = step.value;
    left--;
  };
  for (let at = 0; at < games.length; at++) advance(at, 0);
  while (left > 0) {
    for (const [policy, queue] of waiting) {
      if (queue.length === 0) continue;
      const asked = queue.splice(0);
      const chances = policy.batched
        ? policy.takeChances(
            asked.map((at) => games[at].table),
            asked.map((at) => games[at].choices),
          )
        : asked.map((at) => games[at].takeChance());
      const isDrawn = temperatureOf(policy) > 0;
      chances.forEach((chance, row) =>
        advance(asked[row], isDrawn || chance === 0.5 ? chance : +(chance > 0.5)),
      );
      moves += asked.length;
    }
  }
  return { values, moves };
}

/** The paired differences in one value, taking less passing. */
class Gap {
  count = 0;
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
  const { player, players, forced, cardsLeft } = table;
  // On the last card, all that may be left to draw is who sits at the table.
  const isSampled = cardsLeft > 0 || seats.some((policy) => policy.seated(new Random(seed)) !== policy);
  const games = Array.from(
    { length: 2 * Math.min(WAVE, isSampled ? playouts : 1) },
    (_, at) => new Playout(table, seats, forced || at % 2 === 0, seed),
  );
  if (!isSampled) {
    const [take, pass] = playTogether(games, seats, 0).values;
    return { take, pass: forced ? null : pass, winMargin: 0, scoreMargin: 0 };
  }
  const totals = [0, 1].map((): Values => Array.from({ length: 2 * players }, () => 0));
  const [win, score] = [new Gap(), new Gap()];
  let budget = affordableMoves(seats);
  const isSettled = (): boolean => budget <= 0 || (win.count >= ENOUGH_PLAYOUTS && win.size > 2 * win.margin);
  while (win.count < playouts && !isSettled()) {
    const { values, moves } = playTogether(games.slice(0, 2 * (playouts - win.count)), seats, win.count);
    budget -= moves;
    values.forEach((game, at) => game.forEach((value, index) => (totals[at % 2][index] += value)));
    for (let at = 0; at < values.length; at += 2) {
      win.add(values[at][player] - values[at + 1][player]);
      score.add(values[at][players + player] - values[at + 1][players + player]);
    }
  }
  const [take, pass] = totals.map((values) => values.map((total) => total / win.count));
  return { take, pass: forced ? null : pass, winMargin: win.margin, scoreMargin: score.margin };
}

/** The seat that usually takes the card if the mover passes, or the mover's own if it usually comes back round. */
export function usualTaker(table: Table, seats: readonly Policy[], seed: number): number | undefined {
  const random = new Random(seed, 'agent');
  const round = table.clone();
  const counts = seats.map(() => 0);
  const takes = (policy: Policy): boolean => decide(policy, round, random, temperatureOf(policy));
  for (let count = 0; count < ROUNDS; count++) {
    round.copyFrom(table).pass();
    while (round.player !== table.player && !takes(seats[round.player].seated(random))) round.pass();
    counts[round.player]++;
  }
  const seat = counts.findIndex((count) => count >= USUAL * ROUNDS);
  return seat < 0 ? undefined : seat;
}
