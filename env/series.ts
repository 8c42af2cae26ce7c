import { chooseTake, type Policy } from './agent.js';
import { Game } from './game.js';
import { MAX_EARLIER, type Position } from './position.js';
import { Random } from './random.js';
import type { Rules } from './rules.js';
import type { Hidden, History, Table } from './table.js';

/** Who plays a series, and under which rules. */
export interface Matchup {
  readonly rules: Rules;
  /** By seat: the opponent's policy, or null where the caller moves. */
  readonly seats: readonly (Policy | null)[];
  /** How many games they play. */
  readonly games: number;
  /** The lowest total wins, so the last game starts with the scores of the others as points already held. */
  readonly totals?: boolean;
  /** Who starts the first game. Drawn with its deal when absent. */
  readonly firstPlayer?: number;
  /** 0 has the opponents play their likeliest move, and 1 has them follow their probabilities. */
  readonly temperature: number;
  /** By seat: what it is not shown. */
  readonly hidden?: readonly (Hidden | undefined)[];
  /** By seat: what is added to the log-odds of taking, for a policy that answers in batches. */
  readonly leans?: readonly number[];
}

/** What the finished games of a series leave to the next one. It needs no deck, so a real table has one too. */
export class Ledger {
  /** The histories of the latest games, oldest first. */
  earlier: readonly History[] = [];
  /** By game and seat. */
  readonly scores: number[][] = [];

  /** By seat: the sum of its scores. Empty before the first game has ended. */
  get totals(): number[] {
    return (this.scores[0] ?? []).map((_, seat) => this.scores.reduce((sum, game) => sum + game[seat], 0));
  }

  /** Enters the game that has ended at `table`. One that began from a position with no history leaves only scores. */
  add(table: Table): void {
    this.scores.push(table.gameScores());
    this.earlier = table.hasHistory
      ? [...table.earlier.slice(1 - MAX_EARLIER), table.history()]
      : table.earlier;
  }

  /** Hands the earlier games to a table that has been set for the next game, and the totals if it is the `decider`. */
  carryTo(table: Table, decider: boolean): void {
    table.earlier = this.earlier;
    if (decider && this.scores.length > 0) table.holdTotals(this.totals);
  }
}

/**
 * The one dealer: it seats the players, deals their games with the first player moving round, carries the earlier
 * games and the totals from each to the next, and makes the opponents' moves. A single game is a series of one.
 */
export class Series {
  readonly game: Game;
  /** As they were seated. */
  matchup: Matchup;
  ledger = new Ledger();
  /** How many games have been dealt, the present one included. */
  dealt = 0;
  /** Decisions with a real choice, by any seat, since the owner last cleared the count. */
  steps = 0;
  /** For the opponents' moves. */
  readonly agentRandom = new Random(0);

  constructor(rules: Rules) {
    this.game = new Game(rules);
    this.matchup = { rules, seats: [], games: 0, temperature: 0 };
  }

  /** Whether no game follows the present one. */
  get isLastGame(): boolean {
    return this.dealt >= this.matchup.games;
  }

  /** The policy of the seat to move, or null for the caller's. */
  get mover(): Policy | null {
    return this.matchup.seats[this.game.table.player];
  }

  /** Starts a series, whose first game is yet to be dealt. */
  begin(matchup: Matchup, random: Random): void {
    this.dealt = 0;
    this.ledger = new Ledger();
    this.seat(matchup, random);
  }

  /** Deals the next game, once the present one is over. With a `position`, only the cards to come are dealt. */
  deal(random: Random, position?: Position): void {
    const { game, matchup } = this;
    const { table, firstPlayer } = game;
    const { watcher, earlier } = table;
    const isFirst = this.dealt++ === 0;
    if (!isFirst) this.ledger.add(table);
    game.redeal(matchup.rules, random, isFirst ? matchup.firstPlayer : table.seatAfter(firstPlayer));
    this.ledger.carryTo(table, this.isLastGame && matchup.totals === true);
    // Whoever has watched just the games that are now the earlier ones need not see them again.
    if (table.earlier.length > earlier.length) table.watcher = watcher?.nextGame();
    if (position) game.continueFrom(position);
  }

  /** Plays a choice of the seat to move. After the end of the game it does nothing. */
  move(take: boolean): void {
    if (this.game.over) return;
    this.game.move(take);
    this.steps++;
  }

  /**
   * Plays the forced takes and the opponents' moves, until the caller has a real choice or the game is over.
   * If it `mayWait`, it also stops at an opponent that answers in batches, and then returns true.
   */
  playOn(mayWait = false): boolean {
    const { game, agentRandom } = this;
    const { table } = game;
    const { seats, temperature } = this.matchup;
    while (!table.over) {
      if (table.forced) {
        game.move(true);
        continue;
      }
      const policy = seats[table.player];
      if (policy === null) return false;
      if (mayWait && policy.batched) return true;
      this.move(chooseTake(policy.takeChance(this.seenBy(), agentRandom), temperature, agentRandom));
    }
    return false;
  }

  /** Plays for the opponent that the game waits on, given its probability of taking. */
  answer(takeChance: number): void {
    const { leans, temperature } = this.matchup;
    const lean = leans?.[this.game.table.player];
    const chance = lean ? takeChance / (takeChance + (1 - takeChance) * Math.exp(-lean)) : takeChance;
    this.move(chooseTake(chance, temperature, this.agentRandom));
  }

  seenBy(seat = this.game.table.player): Table {
    return this.game.table.seenBy(seat, this.matchup.hidden?.[seat]);
  }

  protected seat(matchup: Matchup, random: Random): void {
    const seats = matchup.seats.map((policy) => policy && policy.seated(random));
    this.matchup = seats.every((policy, seat) => policy === matchup.seats[seat])
      ? matchup
      : { ...matchup, seats };
  }
}

/**
 * Asks each opponent once for all the `waiting` games that wait on it, until none waits. After an opponent's move in
 * a game, `playOn` carries that game further, and says whether it waits again.
 */
export function answerWaiting(
  all: readonly Series[],
  waiting: readonly number[],
  playOn: (index: number) => boolean,
): void {
  while (waiting.length > 0) {
    const opponent = all[waiting[0]].mover;
    const asked = waiting.filter((index) => all[index].mover === opponent);
    const others = waiting.filter((index) => all[index].mover !== opponent);
    const tables = asked.map((index) => all[index].seenBy());
    const randoms = asked.map((index) => all[index].agentRandom);
    opponent?.takeChances(tables, randoms).forEach((chance, row) => all[asked[row]].answer(chance));
    waiting = others.concat(asked.filter(playOn));
  }
}
