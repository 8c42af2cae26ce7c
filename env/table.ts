import { Habits } from './habits.js';
import { HIGHEST_CARD, MAX_PLAYERS, type Rules } from './rules.js';

/** In `Table.owner`, beside the seats: a card that may still turn up, and one that no longer can. */
export const UNSEEN = MAX_PLAYERS;
export const OUT = MAX_PLAYERS + 1;

/** `Table.card` between a take and the next flip, and once the game is over. */
export const NO_CARD = 0;

/** What a player is not shown. Hidden chips take the history with them, and that the earlier games. */
export type Hidden = 'history' | 'chips';

/** A card, the tokens on it, and the seat that faces it or has taken it. */
export interface Offer {
  readonly card: number;
  readonly tokens: number;
  readonly player: number;
}

/** The cards of a game in the order that they were taken. Every move follows from it. */
export type History = readonly Offer[];

/** Follows the real choices at a table. */
export interface Watcher {
  /** Sees a choice before it is made, and leaves the table as it is. */
  see(table: Table, took: boolean): void;
  /** Who goes on watching in the next game of the series. */
  nextGame(): Watcher | undefined;
  /** Who watches a copy of the table. */
  readonly heir: Watcher | undefined;
}

/** Where each of a table's arrays starts in its one buffer, which is quicker to copy and to collect than six. */
const POINTS = 2 * MAX_PLAYERS;
const TAKEN_TOKENS = POINTS + 2 * MAX_PLAYERS;
const TAKEN_CARDS = TAKEN_TOKENS + 2 * HIGHEST_CARD;
const UNSEEN_CARDS = TAKEN_CARDS + HIGHEST_CARD;
const OWNER = UNSEEN_CARDS + HIGHEST_CARD;
const BYTES = OWNER + HIGHEST_CARD + 3;

const NO_HABITS = new Habits();
const NO_GAMES: readonly History[] = [];

/**
 * The rules engine: all that lies in the open, and the moves that change it. It holds no deck, since to every
 * player the next card is uniform over the unseen ones, so agents can be handed a table without learning anything.
 *
 * This is the hot path. A move allocates nothing, and it trusts its caller: `Game` and
 * `readPosition` do the checking.
 */
export class Table {
  private readonly buffer = new ArrayBuffer(BYTES);
  private readonly bytes = new Uint8Array(this.buffer);
  card = NO_CARD;
  tokens = 0;
  player = 0;
  /** Face-down cards that are still to be played. */
  cardsLeft = 0;
  /** By card: the seat that holds it, `UNSEEN` or `OUT`. It has room for the neighbours of every card. */
  readonly owner = new Uint8Array(this.buffer, OWNER);
  readonly chips = new Int16Array(this.buffer, 0, MAX_PLAYERS);
  /** By seat: the sum of the lowest cards of its runs, and any `totals`. */
  readonly points = new Int16Array(this.buffer, POINTS, MAX_PLAYERS);
  /** The first `unseenCount` items are the cards that may still turn up, in ascending order. */
  readonly unseen = new Uint8Array(this.buffer, UNSEEN_CARDS, HIGHEST_CARD);
  unseenCount = 0;
  unseenSum = 0;
  /** The cards taken so far, in order, with the tokens on each. `owner` tells who took them. */
  readonly takenCards = new Uint8Array(this.buffer, TAKEN_CARDS, HIGHEST_CARD);
  readonly takenTokens = new Int16Array(this.buffer, TAKEN_TOKENS, HIGHEST_CARD);
  takenCount = 0;
  /** Without it, `habits`, `takenTokens` and the order of `takenCards` are not to be read. */
  hasHistory = true;
  /** Whether the rivals' chips are a guess, as in a view from `seenBy`. */
  guessesChips = false;
  /** By seat. */
  readonly habits: Habits[] = [];
  /** The finished games of the series, oldest first. Tables share the list, so it is never changed. */
  earlier = NO_GAMES;
  /** By seat: the points that it started with, when a series is played for the total. */
  totals: readonly number[] | undefined = undefined;
  /** Whoever reads profiles puts one here, so that no other table pays for them. */
  watcher: Watcher | undefined = undefined;
  private view: Table | undefined = undefined;

  constructor(
    public rules: Rules,
    firstPlayer = 0,
  ) {
    this.reset(rules, firstPlayer);
  }

  /** Sets the table for a new game. The first card is yet to be flipped. */
  reset(rules: Rules, firstPlayer: number): void {
    this.rules = rules;
    this.card = NO_CARD;
    this.tokens = 0;
    this.player = firstPlayer;
    this.cardsLeft = rules.played;
    this.owner.fill(OUT);
    this.unseenCount = this.unseenSum = 0;
    for (const card of rules.cards) {
      this.owner[card] = UNSEEN;
      this.unseen[this.unseenCount++] = card;
      this.unseenSum += card;
    }
    for (let seat = 0; seat < MAX_PLAYERS; seat++) {
      this.chips[seat] = seat < rules.players ? rules.chips : 0;
      this.points[seat] = 0;
      if (seat < rules.players) (this.habits[seat] ??= new Habits()).copyFrom(NO_HABITS);
    }
    this.takenCount = 0;
    this.hasHistory = true;
    this.guessesChips = false;
    this.earlier = NO_GAMES;
    this.totals = this.watcher = undefined;
  }

  /** Adds `totals` to the points of a table that has none yet. */
  holdTotals(totals: readonly number[]): void {
    this.totals = totals;
    totals.forEach((total, seat) => (this.points[seat] += total));
  }

  get players(): number {
    return this.rules.players;
  }

  get over(): boolean {
    return this.card === NO_CARD && this.cardsLeft === 0;
  }

  /** Whether the player to move has no chips, and so must take. */
  get forced(): boolean {
    return this.chips[this.player] === 0;
  }

  /** Points that `card` adds to a hand. Negative when it joins two runs or extends one downward. */
  addedPoints(seat: number, card = this.card): number {
    if (card === NO_CARD) return 0;
    const own = this.owner[card - 1] === seat ? 0 : card;
    const covered = this.owner[card + 1] === seat ? card + 1 : 0;
    return own - covered;
  }

  /** How much taking the face-up card now would raise a seat's score. */
  price(seat = this.player): number {
    return this.addedPoints(seat) - this.tokens;
  }

  score(seat: number): number {
    return this.points[seat] - this.chips[seat];
  }

  /** By seat: the score of this game alone. */
  gameScores(): number[] {
    const scores: number[] = [];
    for (let seat = 0; seat < this.players; seat++)
      scores.push(this.score(seat) - (this.totals?.[seat] ?? 0));
    return scores;
  }

  /** A seat's share of the win if the game ended now. */
  winShare(seat: number): number {
    const own = this.score(seat);
    let level = 0;
    for (let other = 0; other < this.players; other++) {
      const score = this.score(other);
      if (score < own) return 0;
      if (score === own) level++;
    }
    return 1 / level;
  }

  winShares(): number[] {
    const shares: number[] = [];
    for (let seat = 0; seat < this.players; seat++) shares.push(this.winShare(seat));
    return shares;
  }

  /** The seat that moves `turns` passes after `seat`, for `turns` up to the table size. */
  seatAfter(seat: number, turns = 1): number {
    const next = seat + turns;
    return next < this.players ? next : next - this.players;
  }

  hand(seat: number): number[] {
    return this.rules.cards.filter((card) => this.owner[card] === seat);
  }

  /** For a table that `hasHistory`. */
  history(): Offer[] {
    const history: Offer[] = [];
    for (let turn = 0; turn < this.takenCount; turn++) {
      const card = this.takenCards[turn];
      history.push({ card, tokens: this.takenTokens[turn], player: this.owner[card] });
    }
    return history;
  }

  /** Turns up `card`, which must be unseen. */
  flip(card: number): void {
    const { unseen } = this;
    let at = --this.unseenCount;
    for (let carried = unseen[at]; carried !== card;) {
      const below = unseen[--at];
      unseen[at] = carried;
      carried = below;
    }
    this.unseenSum -= card;
    this.owner[card] = OUT;
    this.card = card;
    this.cardsLeft--;
  }

  pass(): void {
    const { player } = this;
    this.watcher?.see(this, false);
    this.habits[player].notePass(this.price(player));
    this.chips[player]--;
    this.tokens++;
    this.player = this.seatAfter(player);
  }

  /** The taker stays the player to move. Unless the game is then over, the caller flips the next card. */
  take(): void {
    const { player, card, tokens } = this;
    const added = this.addedPoints(player);
    if (this.watcher && !this.forced) this.watcher.see(this, true);
    this.habits[player].noteTake(card, added, tokens, this.chips[player]);
    this.takenCards[this.takenCount] = card;
    this.takenTokens[this.takenCount++] = tokens;
    this.owner[card] = player;
    this.points[player] += added;
    this.chips[player] += tokens;
    this.tokens = 0;
    this.card = NO_CARD;
  }

  copyFrom(other: Table): this {
    this.rules = other.rules;
    this.card = other.card;
    this.tokens = other.tokens;
    this.player = other.player;
    this.cardsLeft = other.cardsLeft;
    this.bytes.set(other.bytes);
    this.unseenCount = other.unseenCount;
    this.unseenSum = other.unseenSum;
    this.takenCount = other.takenCount;
    this.hasHistory = other.hasHistory;
    this.guessesChips = other.guessesChips;
    this.earlier = other.earlier;
    this.totals = other.totals;
    this.watcher = other.watcher?.heir;
    for (let seat = 0; seat < other.players; seat++)
      (this.habits[seat] ??= new Habits()).copyFrom(other.habits[seat]);
    return this;
  }

  /**
   * The table as it is shown to `viewer`, good until the next move or call. Hidden chips are shared evenly among the
   * rivals, as a position with `null` for them is read.
   */
  seenBy(viewer: number, hidden?: Hidden): Table {
    if (!hidden) return this;
    const view = (this.view ??= new Table(this.rules)).copyFrom(this);
    view.hasHistory = false;
    view.earlier = NO_GAMES;
    view.watcher = undefined;
    if (hidden === 'history') return view;
    const { players, chips } = view;
    const rest = players * this.rules.chips - chips[viewer] - this.tokens;
    for (let turn = 1; turn < players; turn++)
      chips[this.seatAfter(viewer, turn)] = Math.ceil((rest - turn + 1) / (players - 1));
    view.guessesChips = true;
    return view;
  }

  clone(): Table {
    return new Table(this.rules).copyFrom(this);
  }
}
