// How the arena sends a table to the process of a file. JSON would cost many times what a quick bot's move does, so
// a line is a character for each number, and then any `totals` and `rules`. Each earlier game is sent only once.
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
/** Keeps even `HIDDEN` clear of the control characters. */
const OFFSET = 33;
const HIDDEN = -1;
/** A large number has several digits in this base, which keeps the usual line in ASCII. */
const BASE = 90;
const LARGE_DIGITS = 5;

export class TableWriter {
  /** By slot: the earlier games that the reader holds. */
  private readonly sent = new Map<number, readonly History[]>();
  private rules?: Rules;
  private rulesJson = '';
  private codes: number[] = [];

  write({ table, seed, slot }: Turn): string {
    const { players, player, takenCount, hasHistory, earlier, totals } = table;
    this.codes = [];
    this.putLarge(seed);
    this.put(table.card, table.tokens, player);
    this.put(players, hasHistory ? 1 : 0, earlier.length);
    for (let seat = 0; seat < players; seat++)
      this.codes.push(OFFSET + (table.guessesChips && seat !== player ? HIDDEN : table.chips[seat]));
    // A history that is hidden must not show in the order of the cards.
    const cards = hasHistory ? table.takenCards : table.takenCards.subarray(0, takenCount).toSorted();
    this.codes.push(OFFSET + takenCount);
    for (let turn = 0; turn < takenCount; turn++)
      this.put(cards[turn], hasHistory ? table.takenTokens[turn] : 0, table.owner[cards[turn]]);
    if (earlier.length > 0) this.putEarlier(earlier, slot);
    const rest = `${totals ? `,"totals":[${totals.join()}]` : ''}${this.jsonOf(table.rules)}`;
    return TABLE_MARK + String.fromCharCode.apply(null, this.codes) + (rest && `{${rest.slice(1)}}`);
  }

  private put(first: number, second: number, third: number): void {
    this.codes.push(OFFSET + first, OFFSET + second, OFFSET + third);
  }

  private putLarge(value: number): void {
    for (let digit = 0; digit < LARGE_DIGITS; digit++, value = (value / BASE) | 0)
      this.codes.push(OFFSET + (value % BASE));
  }

  /** A game that the reader holds goes as one of no cards. */
  private putEarlier(earlier: readonly History[], slot: number): void {
    const held = this.sent.get(slot);
    this.sent.set(slot, earlier);
    this.putLarge(slot);
    earlier.forEach((game, index) => {
      const news = game === held?.[index] ? [] : game;
      this.codes.push(OFFSET + news.length);
      for (const { card, tokens, player } of news) this.put(card, tokens, player);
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

function historyOf(text: string): NonNullable<Position['history']> {
  const history = [];
  for (let at = 0; at < text.length;) {
    const card = text.charCodeAt(at++) - OFFSET;
    history.push({ card, tokens: text.charCodeAt(at++) - OFFSET, player: text.charCodeAt(at++) - OFFSET });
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
    const seed = this.nextLarge();
    const [card, tokens, player] = [this.next(), this.next(), this.next()];
    const [players, hasHistory, games] = [this.next(), this.next(), this.next()];
    const chips: Position['chips'] = [];
    while (chips.length < players) {
      const purse = this.next();
      chips.push(purse === HIDDEN ? null : purse);
    }
    const history = historyOf(this.nextGame());
    const position: Position = { card, tokens, player, hands: handsOf(history, players), chips };
    if (hasHistory) position.history = history;
    if (games > 0) position.earlier = this.nextEarlier(games);
    if (this.at < line.length) Object.assign(position, JSON.parse(line.slice(this.at)));
    return [position, seed];
  }

  private next(): number {
    return this.line.charCodeAt(this.at++) - OFFSET;
  }

  private nextLarge(): number {
    let value = 0;
    for (let digit = 0, unit = 1; digit < LARGE_DIGITS; digit++, unit *= BASE) value += unit * this.next();
    return value;
  }

  private nextGame(): string {
    const cards = this.next();
    return this.line.slice(this.at, (this.at += 3 * cards));
  }

  private nextEarlier(games: number): Position['earlier'] {
    const slot = this.nextLarge();
    const held = this.held.get(slot) ?? [];
    this.held.set(slot, held);
    held.length = games;
    for (let game = 0; game < games; game++) held[game] = this.nextGame() || held[game];
    return held.map(historyOf);
  }
}
