// A game or a series as text, one card to a line. docs/playing.md describes the form.
import { seriesSchema } from '../env/position.js';
import { describeRules, resolveRules, type RulesChoice, rulesChoiceSchema } from '../env/rules.js';
import { NO_CARD } from '../env/table.js';
import { didYouMean, InputError, quote } from '../input/errors.js';
import { validate } from '../input/validate.js';
import {
  checkCaption,
  gameNumberIn,
  isSetting,
  isTitle,
  mayBeCard,
  NO_PLAYERS,
  playersIn,
  SETTINGS,
  TOTALS,
} from './lines.js';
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

const AND = /(?:^|\s)(?:and|&)\s/i;
/** A quoted name, or else the "and" or the space that parts one from its neighbour. */
const BESIDE_QUOTES = /("(?:[^"]|"")*")|(?<=")\s+(?:and|&)\s|\s(?:and|&)\s+(?=")|(?<=")\s+(?=")/gi;
/** In words. A second card is not looked for beyond it. */
const LONGEST_NOTE = 40;

function linesOf({ table, moves }: GameLog, names: readonly string[]): (string | false)[] {
  const takes = moves.filter(({ action }) => action === 'take');
  return [
    takes.length === 0 && `first: ${names[moves.at(0)?.seat ?? table.player]}`,
    ...takes.map(({ card, seat, tokens }) => `${card} ${names[seat]} ${tokens}`),
    table.card !== NO_CARD && `${table.card} ${table.tokens}`,
  ];
}

/** The game so far, after any earlier ones, in the form that `readGame` reads. */
export function writeGame(log: GameLog): string {
  const { table, names: given, agents, earlier, series } = log;
  const unique = given.map((name) => (nameKey(name) ? tidy(name) : 'player'));
  for (const seat of unique.keys()) while (placeOf(unique[seat], unique) < seat) unique[seat] += ` ${seat}`;
  const names = unique.map((name) => (needsQuotes(name) || AND.test(name) ? quoted(name) : name));
  const rules = describeRules(table.rules);
  const lines = [
    `players: ${names.join(', ')}`,
    agents.some(Boolean) && `agents: ${names.filter((_, seat) => agents[seat]).join(', ')}`,
    rules !== 'standard' && `rules: ${rules}`,
    series && `series: ${series}`,
    ...[...earlier, log].flatMap((game, index) => [
      earlier.length > 0 && `game ${index + 1}`,
      ...linesOf(game, names),
    ]),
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
  const parted = value.replace(BESIDE_QUOTES, (_, name?: string) => name ?? ',');
  const filled = cellsOf(parted).filter(Boolean);
  const list = filled.length === 1 ? filled[0] : parted;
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

/** A remark may follow the rules. */
function readRules(value: string, names: readonly string[]): RulesChoice {
  const end = value.lastIndexOf('}') + 1 || value.length;
  const [text = '', ...remark] = value.startsWith('{')
    ? [value.slice(0, end), value.slice(end)]
    : cellsOf(value);
  let choice: unknown = text.toLowerCase();
  try {
    if (text.startsWith('{')) choice = JSON.parse(text);
  } catch {
    throw new InputError(`the rules are ${quote(text)}, expected a name, or JSON such as {"chips": 12}`);
  }
  const rules = validate(rulesChoiceSchema, choice, 'rules');
  resolveRules(names.length, rules);
  checkCaption(remark.join(' ').trim(), { names, rules });
  return rules;
}

/** Reads a game, once its players are known. */
class Reader {
  private seating: Seating;
  private readonly given = new Set<string>();
  /** The columns' titles name more than three. */
  private isWide = false;
  /** The names that a card may give: each seat's, and then each seat's former one. */
  private readonly aliases: readonly string[];

  constructor(
    private readonly names: readonly string[],
    former: readonly string[],
  ) {
    checkNames(names);
    this.seating = { names, rules: 'standard', first: 0 };
    const isRenamed = (seat: number): boolean =>
      former.length === names.length && placeOf(names[seat], former) < 0 && placeOf(former[seat], names) < 0;
    this.aliases = [...names, ...names.map((name, seat) => (isRenamed(seat) ? former[seat] : name))];
  }

  /** Below the `players`, a row such as "game 2" starts that game. */
  read(rows: readonly Row[], players: Row): Scoresheet {
    const games: Row[][] = [[]];
    for (const row of rows) {
      const number = row.line > players.line ? gameNumberIn(row) : undefined;
      if (number === games.length + 1) games.push([]);
      else if (number !== undefined && (number > 1 || games.length > 1))
        throw new LineError(
          row.line,
          `this is game ${number}, but the games must be numbered in order from 1`,
        );
      games[games.length - 1].push(row);
    }
    let sheet = this.readGame(games[0], players, []);
    for (const game of games.slice(1)) {
      const next = inRow(game[0], () => sheet.next());
      this.seating = next.seating;
      this.given.delete('first');
      sheet = this.readGame(game, players, next.earlier);
    }
    return sheet;
  }

  /** The settings and captions come first, and the cards start at the first number below the `players`. */
  private readGame(rows: readonly Row[], players: Row, earlier: readonly Scoresheet[]): Scoresheet {
    const isAbove = ({ line }: Row): boolean => line < players.line;
    const start = rows.findIndex(
      (row) => isTake(row.words, this.aliases) || (!isAbove(row) && mayBeCard(row)),
    );
    const [head, body] = start < 0 ? [rows, []] : [rows.slice(0, start), rows.slice(start)];
    if (body.length > 0 && isAbove(body[0])) throw new LineError(body[0].line, NO_PLAYERS);
    const captions = head.filter((row) => !isSetting(row) || (isAbove(row) && isTitle(row, this.names)));
    for (const row of head.filter((one) => !captions.includes(one)))
      inRow(row, () => this.readSetting(row, earlier.length > 0 && row.heading?.name !== 'first'));
    for (const row of captions) {
      inRow(row, () => checkCaption(row.text, this.seating));
      if (!isAbove(row)) inRow(row, () => this.readTitles(row));
    }
    // A long sheet repeats its column titles.
    const skipped = new Set(captions.map(({ text }) => nameKey(text)));
    const cards = body.filter(({ text }) => !skipped.has(nameKey(text)) && !TOTALS.test(text));
    let sheet = new Scoresheet(this.seating, [], earlier);
    for (const row of cards) {
      sheet = inRow(row, () => {
        if (isSetting(row)) this.readSetting(row, true);
        if (row.indent > cards[0].indent) throw new InputError('the cell for the card is empty');
        const entry = this.readEntry(row);
        return new Scoresheet(
          row === cards[0] ? this.seatingAt(entry) : sheet.seating,
          [...sheet.entries, entry],
          earlier,
        );
      });
    }
    return sheet;
  }

  /** Unless a setting says who starts, the first card's taker and tokens tell. */
  private seatingAt({ taker, tokens }: Entry): Seating {
    const { seating, names } = this;
    if (taker === undefined || this.given.has('first')) return seating;
    return { ...seating, first: (((taker - tokens) % names.length) + names.length) % names.length };
  }

  /** The titles may be in any words, so the columns go by their order. */
  private readTitles({ text }: Row): void {
    const titles = cellsOf(text).filter(Boolean);
    if (titles.findIndex((title) => /^cards?:?$/i.test(title)) > 0)
      throw new InputError('the columns must be in this order: the card, who took it, and its tokens');
    this.isWide ||= titles.length > 3;
  }

  private seatOf(name: string): number {
    const alias = placeOf(name, this.aliases);
    return alias < 0 ? seatOf(name, this.names) : alias % this.names.length;
  }

  private readSetting({ heading }: Row, isLate = false): void {
    const { names, seating } = this;
    const { name = '', value = '' } = heading ?? {};
    if (!SETTINGS.includes(name))
      throw new InputError(`unknown setting ${quote(name)}.${didYouMean(name, SETTINGS)}`);
    if (this.given.has(name)) throw new InputError(`"${name}" is given twice`);
    if (isLate) throw new InputError(`"${name}" must come before the first card`);
    this.given.add(name);
    if (name === 'rules') this.seating = { ...seating, rules: readRules(value, names) };
    if (name === 'first') this.seating = { ...seating, first: this.seatOf(wordsOf(value).join(' ')) };
    if (name === 'series') {
      const length = wordsOf(value)
        .join(' ')
        .replace(/ games$/i, '');
      this.seating = { ...seating, series: validate(seriesSchema, numberIn(length) ?? length, name) };
    }
    if (name !== 'agents') return;
    const seats = cellsOf(value).flatMap((cell) => (cell ? this.seatOf(cell) : []));
    // An agent that fills several seats has a number in each.
    const agents = names.map((player, seat) => (seats.includes(seat) ? player.replace(/ \d$/, '') : null));
    this.seating = { ...seating, agents };
  }

  /** Words after the tokens are a note, and so is any column after the third that the titles name. */
  private readEntry({ text, heading, words: all }: Row): Entry {
    const { names, aliases, isWide } = this;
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
      `${quote(text)} should be a card, who took it and its tokens, as in "26 ${names[0]} 4". ${heading?.marked ? `The settings are ${SETTINGS.join(', ')}. ` : ''}A note starts with "# ".`,
    );
  }
}

/**
 * The last game that `text` describes, whole or in part. An impossible or ambiguous one is an `InputError`. If the text
 * corrects a game with the `former` players, a card may still give the name that a seat had there.
 */
export function readGame(text: string, former: readonly string[] = []): Scoresheet {
  const rows = rowsOf(text);
  const players = playersIn(rows);
  const reader = inRow(players, () => new Reader(readNames(players.heading?.value ?? '', rows), former));
  return reader.read(rows, players);
}
