// How the arena sends a table to the process of a file. JSON would cost many times what a quick bot's move does, so
// a line is its numbers in fixed places, and then any `totals` and `rules`. Each earlier game is sent only once.
import type { Position } from '../../env/position.js';
import { type Rules, rulesOptionsOf } from '../../env/rules.js';
import type { History, Table } from '../../env/table.js';

/** A choice that a bot is to make. */
export interface Turn {
  /** As the bot is shown it. */
  readonly table: Table;
  /** For its coin tosses. */
  readonly seed: number;
  /** Tells this series from the others that are being played. A later one may have it again. */
  readonly slot: number;
}

/** Starts the line, which no JSON does. */
export const TABLE_MARK = '#';
/** Digits are the printable characters of ASCII. */
const OFFSET = 32;
const BASE = 95;
/** The digits of a count of chips or tokens, and of a seed or a slot. Any other number has one. */
const [AMOUNT, LARGE] = [2, 5];
/** In place of a rival's chips. */
const HIDDEN = BASE ** AMOUNT - 1;
/** A card, its tokens and its taker. */
const OFFER = 1 + AMOUNT + 1;

export class TableWriter {
  /** By slot: the earlier games that the reader holds. */
  private readonly sent = new Map<number, readonly History[]>();
  private rules?: Rules;
  private rulesJson = '';
  /** With room for ten games of the longest kind. */
  private readonly bytes = Buffer.alloc(4096, TABLE_MARK);
  private length = 0;

  write({ table, seed, slot }: Turn): string {
    const { players, player, takenCount, hasHistory, earlier, totals } = table;
    this.length = TABLE_MARK.length;
    this.putLong(seed, LARGE);
    this.putOffer(table.card, table.tokens, player);
    this.put(players);
    for (let seat = 0; seat < players; seat++)
      this.putLong(table.guessesChips && seat !== player ? HIDDEN : table.chips[seat], AMOUNT);
    // A history that is hidden must not show in the order of the cards.
    const cards = hasHistory ? table.takenCards : table.takenCards.subarray(0, takenCount).toSorted();
    this.put(takenCount);
    for (let turn = 0; turn < takenCount; turn++)
      this.putOffer(cards[turn], hasHistory ? table.takenTokens[turn] : 0, table.owner[cards[turn]]);
    this.put(hasHistory ? 1 : 0);
    this.put(earlier.length);
    if (earlier.length > 0) this.putEarlier(earlier, slot);
    const rest = `${totals ? `,"totals":[${totals.join()}]` : ''}${this.jsonOf(table.rules)}`;
    return this.bytes.toString('latin1', 0, this.length) + (rest && `{${rest.slice(1)}}`);
  }

  private put(digit: number): void {
    this.bytes[this.length++] = OFFSET + digit;
  }

  private putLong(value: number, digits: number): void {
    for (; digits > 0; digits--, value = (value / BASE) | 0) this.put(value % BASE);
  }

  private putOffer(card: number, tokens: number, player: number): void {
    this.put(card);
    this.putLong(tokens, AMOUNT);
    this.put(player);
  }

  /** A game that the reader holds goes as one of no cards. */
  private putEarlier(earlier: readonly History[], slot: number): void {
    const held = this.sent.get(slot);
    this.sent.set(slot, earlier);
    this.putLong(slot, LARGE);
    earlier.forEach((game, index) => {
      const news = game === held?.[index] ? [] : game;
      this.put(news.length);
      for (const { card, tokens, player } of news) this.putOffer(card, tokens, player);
    });
  }

  private jsonOf(rules: Rules): string {
    if (rules !== this.rules) {
      const json = JSON.stringify(rulesOptionsOf(rules));
      [this.rules, this.rulesJson] = [rules, json === '{}' ? '' : `,"rules":${json}`];
    }
    return this.rulesJson;
  }
}

function numberAt(text: string, at: number, digits = 1): number {
  let value = 0;
  while (digits-- > 0) value = BASE * value + text.charCodeAt(at + digits) - OFFSET;
  return value;
}

function historyOf(text: string): NonNullable<Position['history']> {
  const history = [];
  for (let at = 0; at < text.length; at += OFFER) {
    const tokens = numberAt(text, at + 1, AMOUNT);
    history.push({ card: numberAt(text, at), tokens, player: numberAt(text, at + 1 + AMOUNT) });
  }
  return history;
}

function handsOf(history: History, players: number): number[][] {
  const hands: number[][] = [];
  while (hands.length < players) hands.push([]);
  for (const { card, player } of history) {
    const hand = hands[player];
    let at = hand.length;
    for (; at > 0 && hand[at - 1] > card; at--) hand[at] = hand[at - 1];
    hand[at] = card;
  }
  return hands;
}

export class TableReader {
  /** By slot: its earlier games, as they came. */
  private readonly held = new Map<number, string[]>();
  private line = '';
  private at = 0;

  /** What `shownPosition` gives for the table. No part of it is shared, so the bot may change it. */
  read(line: string): [position: Position, seed: number] {
    this.line = line;
    this.at = TABLE_MARK.length;
    const seed = this.next(LARGE);
    const [card, tokens, player, players] = [this.next(), this.next(AMOUNT), this.next(), this.next()];
    const chips: Position['chips'] = [];
    while (chips.length < players) {
      const purse = this.next(AMOUNT);
      chips.push(purse === HIDDEN ? null : purse);
    }
    const history = historyOf(this.nextGame());
    const position: Position = { card, tokens, player, hands: handsOf(history, players), chips };
    if (this.next()) position.history = history;
    const games = this.next();
    if (games > 0) position.earlier = this.nextEarlier(games);
    if (this.at < line.length) Object.assign(position, JSON.parse(line.slice(this.at)));
    return [position, seed];
  }

  private next(digits = 1): number {
    this.at += digits;
    return numberAt(this.line, this.at - digits, digits);
  }

  private nextGame(): string {
    const cards = this.next();
    return this.line.slice(this.at, (this.at += OFFER * cards));
  }

  private nextEarlier(games: number): Position['earlier'] {
    const slot = this.next(LARGE);
    const held = this.held.get(slot) ?? [];
    this.held.set(slot, held);
    held.length = games;
    for (let game = 0; game < games; game++) held[game] = this.nextGame() || held[game];
    return held.map(historyOf);
  }
}
