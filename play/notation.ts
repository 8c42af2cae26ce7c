// A game as text, one card to a line. docs/playing.md describes the form.
import {
  describeRules,
  MIN_PLAYERS,
  resolveRules,
  type RulesChoice,
  rulesChoiceSchema,
} from '../env/rules.js';
import { NO_CARD } from '../env/table.js';
import { didYouMean, InputError, isInputError, quote } from '../input/errors.js';
import { validate } from '../input/validate.js';
import { checkNames, type Entry, nameKey, Scoresheet, type Seating, SEPARATORS } from './scoresheet.js';
import type { GameLog } from './session.js';

const HEADINGS = ['players', 'rules', 'first'];

const HEADING = /^(\p{L}+) ?:(.*)$/u;
const COLUMN_TITLES = /^card \S+ tokens$/i;
const CARD_LINE = /^(\d{1,6})(?:(?: (.+?))? (\d{1,6})(?: tokens?)?)?$/i;

/** Every run of spaces and separators becomes one space. */
function spaced(text: string): string {
  return text.split(SEPARATORS).join(' ').replace(/\s+/g, ' ').trim();
}

/** The game so far, in the form that `readGame` reads. */
export function writeGame({ table, names: given, moves }: GameLog): string {
  // An agent's name may be one that a scoresheet does not allow.
  const names = given.map((name) => spaced(name) || 'player');
  names.forEach((_, seat) => {
    while (names.findIndex((other) => nameKey(other) === nameKey(names[seat])) < seat)
      names[seat] += ` ${seat}`;
  });
  const rules = describeRules(table.rules);
  const takes = moves.filter(({ action }) => action === 'take');
  const lines = [
    `players: ${names.join(', ')}`,
    ...(rules === 'standard' ? [] : [`rules: ${rules}`]),
    ...(takes.length > 0 ? [] : [`first: ${names[moves.at(0)?.seat ?? table.player]}`]),
    ...takes.map(({ card, seat, tokens }) => `${card} ${names[seat]} ${tokens}`),
    ...(table.card === NO_CARD ? [] : [`${table.card} ${table.tokens}`]),
  ];
  return `${lines.join('\n')}\n`;
}

/** The seat of the player with this name. */
export function seatOf(name: string, names: readonly string[]): number {
  const seat = names.map(nameKey).indexOf(nameKey(name));
  if (seat >= 0) return seat;
  throw new InputError(`no player is called ${quote(name)}. The players are ${names.join(', ')}.`);
}

function readRules(text: string): RulesChoice {
  let choice: unknown = text.toLowerCase();
  try {
    if (text.startsWith('{')) choice = JSON.parse(text);
  } catch {
    throw new InputError(`the rules are ${quote(text)}, expected a name, or JSON such as {"chips": 12}`);
  }
  return validate(rulesChoiceSchema, choice, 'rules');
}

function readEntry(line: string, names: readonly string[]): Entry {
  const [, card, name, tokens = 0] = CARD_LINE.exec(spaced(line)) ?? [];
  if (card)
    return { card: Number(card), tokens: Number(tokens), taker: name ? seatOf(name, names) : undefined };
  throw new InputError(
    `${quote(line)} should be a card, who took it and its tokens, as in "26 ${names[0]} 4"`,
  );
}

/** Reads a game a line at a time, so that an error belongs to its line. */
class Reader {
  private seating: Partial<Seating> = {};
  private sheet?: Scoresheet;

  read(line: string): void {
    const heading = HEADING.exec(line);
    if (heading) return this.readHeading(heading[1].toLowerCase(), heading[2].trim());
    const entry = readEntry(line, this.names);
    const { seating, entries } = this.sheet ?? this.start(entry);
    this.sheet = new Scoresheet(seating, [...entries, entry]);
  }

  finish(): Scoresheet {
    return this.sheet ?? this.start();
  }

  private get names(): readonly string[] {
    if (this.seating.names) return this.seating.names;
    throw new InputError('the players must come first, in the order of play, as in "players: Ann, Bob, Cy"');
  }

  /** Unless a heading says who starts, the first card's taker and tokens tell. */
  private start({ taker, tokens = 0 }: Partial<Entry> = {}): Scoresheet {
    const { names } = this;
    const first = taker === undefined ? 0 : (((taker - tokens) % names.length) + names.length) % names.length;
    return new Scoresheet({ names, rules: 'standard', first, ...this.seating });
  }

  private readHeading(heading: string, value: string): void {
    if (!HEADINGS.includes(heading)) {
      const hint = didYouMean(heading, HEADINGS) || ` Expected ${HEADINGS.join(', ')}, or # before a note.`;
      throw new InputError(`unknown heading ${quote(heading)}.${hint}`);
    }
    const field = heading === 'players' ? 'names' : heading;
    if (field in this.seating) throw new InputError(`"${heading}" is given twice`);
    if (this.sheet) throw new InputError(`"${heading}" must come before the first card`);
    if (heading === 'players') {
      const names = value
        .split(SEPARATORS.test(value) ? SEPARATORS : /\s/)
        .map(spaced)
        .filter(Boolean);
      checkNames(names);
      this.seating = { ...this.seating, names };
    } else if (heading === 'rules') {
      const rules = readRules(value);
      resolveRules(this.seating.names?.length ?? MIN_PLAYERS, rules);
      this.seating = { ...this.seating, rules };
    } else {
      this.seating = { ...this.seating, first: seatOf(spaced(value), this.names) };
    }
  }
}

/** The game that `text` describes, whole or in part. An impossible one is an `InputError` that names the line. */
export function readGame(text: string): Scoresheet {
  const reader = new Reader();
  text.split(/\r\n?|\n/).forEach((line, index) => {
    const words = spaced(line);
    if (words === '' || words.startsWith('#') || COLUMN_TITLES.test(words)) return;
    try {
      reader.read(line.trim());
    } catch (error) {
      throw isInputError(error) ? new InputError(`line ${index + 1}: ${error.message}`) : error;
    }
  });
  return reader.finish();
}
