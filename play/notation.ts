// A game as text, one card to a line. docs/playing.md describes the form.
import { describeRules, resolveRules, type RulesChoice, rulesChoiceSchema } from '../env/rules.js';
import { NO_CARD } from '../env/table.js';
import { didYouMean, InputError, quote } from '../input/errors.js';
import { validate } from '../input/validate.js';
import {
  cellsOf,
  inRow,
  LineError,
  needsQuotes,
  numberIn,
  quoted,
  type Row,
  rowsOf,
  tidy,
  wordsOf,
} from './rows.js';
import { checkNames, type Entry, nameKey, placeOf, Scoresheet, type Seating } from './scoresheet.js';
import type { GameLog } from './session.js';

const HEADINGS = ['players', 'rules', 'first', 'agents'];
const AND = /(?:^|\s)(?:and|&)\s/i;
/** In words. A second card is not looked for beyond it. */
const LONGEST_NOTE = 40;
const NO_PLAYERS = 'the players must come first, in the order of play, as in "players: Ann, Bob, Cy"';

/** The game so far, in the form that `readGame` reads. */
export function writeGame({ table, names: given, agents, moves }: GameLog): string {
  const unique = given.map((name) => (nameKey(name) ? tidy(name) : 'player'));
  for (const seat of unique.keys()) while (placeOf(unique[seat], unique) < seat) unique[seat] += ` ${seat}`;
  const names = unique.map((name) => (needsQuotes(name) || AND.test(name) ? quoted(name) : name));
  const rules = describeRules(table.rules);
  const takes = moves.filter(({ action }) => action === 'take');
  const lines = [
    `players: ${names.join(', ')}`,
    agents.some(Boolean) && `agents: ${names.filter((_, seat) => agents[seat]).join(', ')}`,
    rules !== 'standard' && `rules: ${rules}`,
    takes.length === 0 && `first: ${names[moves.at(0)?.seat ?? table.player]}`,
    ...takes.map(({ card, seat, tokens }) => `${card} ${names[seat]} ${tokens}`),
    table.card !== NO_CARD && `${table.card} ${table.tokens}`,
  ];
  return `${lines.filter(Boolean).join('\n')}\n`;
}

/** The seat of the player with this name. */
export function seatOf(name: string, names: readonly string[]): number {
  const seat = placeOf(name, names);
  if (seat >= 0) return seat;
  throw new InputError(`no player is called ${quote(name)}. The players are ${names.join(', ')}.`);
}

/** The player, of those with the longest name, that `words` start with and that a number follows. */
function takerIn(
  words: readonly string[],
  names: readonly string[],
): { taker: number; rest: string[] } | undefined {
  return names
    .map((name, taker) => ({ taker, key: nameKey(name), length: wordsOf(name).length }))
    .filter(
      ({ key, length }) =>
        nameKey(words.slice(0, length).join(' ')) === key && numberIn(words[length]) !== undefined,
    )
    .toSorted((a, b) => b.length - a.length)
    .map(({ taker, length }) => ({ taker, rest: words.slice(length) }))
    .at(0);
}

function isTake(words: readonly string[], names: readonly string[]): boolean {
  return numberIn(words[0]) !== undefined && takerIn(words.slice(1), names) !== undefined;
}

/** The names in a heading. "Cy and Di" are two, unless they are quoted or take a card together. */
function readNames(value: string, rows: readonly Row[]): string[] {
  const filled = cellsOf(value).filter(Boolean);
  const list = filled.length === 1 ? filled[0] : value;
  const cells = cellsOf(list).filter(Boolean);
  if (cells.length === 1) return wordsOf(list).filter((word) => !AND.test(`${word} `));
  return cells.flatMap((cell, index) => {
    if (!AND.test(cell) || list.includes(quoted(cell)) || rows.some(({ words }) => isTake(words, [cell])))
      return cell;
    if (index === cells.length - 1) return cell.split(AND).filter(Boolean);
    throw new InputError(
      `${quote(cell)} may be one player or two: put it in quotes, or part them with a comma`,
    );
  });
}

function readRules(value: string, players: number): RulesChoice {
  const text = value.startsWith('{')
    ? value.slice(0, value.lastIndexOf('}') + 1) || value
    : (cellsOf(value).at(0) ?? '');
  let choice: unknown = text.toLowerCase();
  try {
    if (text.startsWith('{')) choice = JSON.parse(text);
  } catch {
    throw new InputError(`the rules are ${quote(text)}, expected a name, or JSON such as {"chips": 12}`);
  }
  const rules = validate(rulesChoiceSchema, choice, 'rules');
  resolveRules(players, rules);
  return rules;
}

/** Reads a game a row at a time, once its players are known. */
class Reader {
  private seating: Partial<Seating> = {};
  private readonly given = new Set<string>();
  private titles?: { readonly key: string; readonly columns: number };
  private sheet?: Scoresheet;
  /** The names that a card may give: each seat's, and then each seat's former one. */
  private readonly aliases: readonly string[];

  constructor(
    private readonly names: readonly string[],
    former: readonly string[],
  ) {
    checkNames(names);
    const isRenamed = (seat: number): boolean =>
      former.length === names.length && placeOf(names[seat], former) < 0 && placeOf(former[seat], names) < 0;
    this.aliases = [...names, ...names.map((name, seat) => (isRenamed(seat) ? former[seat] : name))];
  }

  /** A row above the players is a title, unless it is, or is a slip for, a heading or a card. */
  readAbove({ heading, words }: Row): void {
    if (isTake(words, this.names)) throw new InputError(NO_PLAYERS);
    if (heading?.name === 'rules' || (heading?.marked && didYouMean(heading.name, HEADINGS.slice(1))))
      this.readHeading(heading);
  }

  read(row: Row): void {
    const { heading, isWordy, text } = row;
    if (heading && HEADINGS.includes(heading.name)) return this.readHeading(heading);
    const isTitles =
      isWordy && !this.sheet && (!heading?.marked || cellsOf(text).filter(Boolean).length >= 3);
    if (isTitles) this.titles ??= this.readTitles(text);
    if (nameKey(text) === this.titles?.key) return;
    if (heading?.marked) return this.readHeading(heading);
    const entry = this.readEntry(row);
    const { seating, entries } = this.sheet ?? this.start(entry);
    this.sheet = new Scoresheet(seating, [...entries, entry]);
  }

  finish(): Scoresheet {
    return this.sheet ?? this.start();
  }

  /** Unless a heading says who starts, the first card's taker and tokens tell. */
  private start({ taker, tokens = 0 }: Partial<Entry> = {}): Scoresheet {
    const { names } = this;
    const first = taker === undefined ? 0 : (((taker - tokens) % names.length) + names.length) % names.length;
    return new Scoresheet({ names, rules: 'standard', first, ...this.seating });
  }

  /** The titles may be in any words, so the columns go by their order. */
  private readTitles(text: string): Reader['titles'] {
    const titles = cellsOf(text).filter(Boolean);
    if (titles.findIndex((title) => /^cards?:?$/i.test(title)) > 0)
      throw new InputError('the columns must be in this order: the card, who took it, and its tokens');
    return { key: nameKey(text), columns: titles.length };
  }

  private seatOf(name: string): number {
    const alias = placeOf(name, this.aliases);
    return alias < 0 ? seatOf(name, this.names) : alias % this.names.length;
  }

  private readHeading({ name, value }: NonNullable<Row['heading']>): void {
    const { names, seating } = this;
    if (!HEADINGS.includes(name)) {
      const hint = didYouMean(name, HEADINGS) || ` Expected ${HEADINGS.join(', ')}, or # before a note.`;
      throw new InputError(`unknown heading ${quote(name)}.${hint}`);
    }
    if (this.given.has(name)) throw new InputError(`"${name}" is given twice`);
    if (this.sheet) throw new InputError(`"${name}" must come before the first card`);
    this.given.add(name);
    if (name === 'rules') this.seating = { ...seating, rules: readRules(value, names.length) };
    if (name === 'first') this.seating = { ...seating, first: this.seatOf(wordsOf(value).join(' ')) };
    if (name !== 'agents') return;
    const seats = cellsOf(value).flatMap((cell) => (cell ? this.seatOf(cell) : []));
    // An agent that fills several seats has a number in each.
    const agents = names.map((player, seat) => (seats.includes(seat) ? player.replace(/ \d$/, '') : null));
    this.seating = { ...seating, agents };
  }

  /** Words after the tokens are a note, and so is any column after the third that the titles name. */
  private readEntry({ text, words: all }: Row): Entry {
    const { names, aliases, titles } = this;
    const isWide = titles !== undefined && titles.columns > 3;
    const [first, ...words] = isWide ? wordsOf(cellsOf(text).slice(0, 3).join(' ')) : all;
    const card = numberIn(first);
    const taken = takerIn(words, aliases);
    const [count = '0', ...note] = taken?.rest ?? words;
    const tokens = numberIn(count);
    const isNamed = (name = ''): boolean => placeOf(name, aliases) >= 0;
    const [, taker, third] = taken ? [] : cellsOf(text);
    if (third === '' && isNamed(taker)) {
      throw new InputError(
        `the cell for the tokens is empty: write 0 if ${quote(taker)} took the ${first} with none, or leave the taker's cell empty if it lies face up`,
      );
    }
    const more = all.slice(1 + words.length - note.length).slice(0, LONGEST_NOTE);
    if (more.some((_, at) => isTake(more.slice(at), names)))
      throw new InputError(`${quote(text)} holds two cards: give each a line of its own`);
    const isClear = numberIn(note[0]) === undefined && (taken || !isNamed(note[0]));
    if (card !== undefined && tokens !== undefined && isClear)
      return { card, tokens, taker: taken && taken.taker % names.length };
    const end = words.findLastIndex((word) => numberIn(word) !== undefined);
    if (card !== undefined && !taken && tokens === undefined && end > 0)
      this.seatOf(words.slice(0, end).join(' '));
    throw new InputError(
      `${quote(text)} should be a card, who took it and its tokens, as in "26 ${names[0]} 4"`,
    );
  }
}

/**
 * The game that `text` describes, whole or in part. An impossible or ambiguous one is an `InputError`. If the text
 * corrects a game with the `former` players, a card may still give the name that a seat had there.
 */
export function readGame(text: string, former: readonly string[] = []): Scoresheet {
  const rows = rowsOf(text);
  const lists = rows.filter(({ heading }) => heading?.name === 'players');
  const players = lists.find(({ heading }) => heading?.marked) ?? lists.at(0);
  if (!players) throw rows.length > 0 ? new LineError(rows[0].line, NO_PLAYERS) : new InputError(NO_PLAYERS);
  const reader = inRow(players, () => new Reader(readNames(players.heading?.value ?? '', rows), former));
  for (const row of rows)
    inRow(row, () => (row.line < players.line ? reader.readAbove(row) : reader.read(row)));
  return reader.finish();
}
