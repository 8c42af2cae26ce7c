// What a line of a typed game is: a setting, a card, or a caption, which is skipped only if it cannot bear on the game.
import { MIN_PLAYERS, RULES_NAMES, type RulesChoice } from '../env/rules.js';
import { didYouMean, InputError, quote } from '../input/errors.js';
import { ERROR_CELL, LineError, numberIn, type Row, SEPARATOR, wordsOf } from './rows.js';
import { nameKey, placeOf, type Seating } from './scoresheet.js';

export const SETTINGS = ['players', 'rules', 'first', 'agents', 'series'];
export const NO_PLAYERS = 'the players must come first, in the order of play, as in "players: Ann, Bob, Cy"';
export const TOTALS = /^(?:(?:grand|final) )?(?:totals?|sums?|scores?)\b/i;
const NUMBER = /(?<![\p{L}\p{N}])\p{N}/u;
const DATE = /^date\b|\b(?:19|20)\d\d\b|\b\d\d?[./-]\d\d?[./-]\d\d\b/i;

const ON_RULES = /\b(?:rules?|variant)\b/;
const ON_START = /\b(?:starts|begins|(?:go|goes|went|plays|is|'s) first|first (?:player|to))\b/;
const ON_LENGTH = /\b(?:games \d+$|\d games|best of \d|series \d\d?$)/;
/** What house rules set. Without a number, such a word is a column's title. */
const ON_AMOUNTS =
  /chips?\b|\b(?:tokens|counters|cards|deck|removed?|excluded?|without|(?:min|max|low|high)\w* ?card)\b/;

export function isSetting({ heading }: Row): boolean {
  if (!heading) return false;
  return (
    SETTINGS.includes(heading.name) || (heading.marked && didYouMean(heading.name, SETTINGS.slice(1)) !== '')
  );
}

/** Above the players, a title may start with a setting's name, as "First game" and "Series 2" do. */
export function isTitle({ heading, words }: Row, names: readonly string[]): boolean {
  if (!heading || !SETTINGS.includes(heading.name)) return false;
  const isSetOff = heading.marked || SEPARATOR.test(heading.value.charAt(0));
  if (heading.name === 'series') return !isSetOff || !/^\W*\d\d?\b/.test(heading.value);
  const isValue = words.length === 2 && placeOf(words[1], [...names, ...RULES_NAMES]) >= 0;
  return heading.name === 'players' || !(isSetOff || isValue);
}

export function gameNumberIn({ heading }: Row): number | undefined {
  return heading?.name === 'game' ? numberIn(wordsOf(heading.value).at(0)?.replace(/^#/, '')) : undefined;
}

/** Whether it holds a number that nothing else explains. */
export function mayBeCard(row: Row): boolean {
  const { text } = row;
  const isOther = isSetting(row) || gameNumberIn(row) !== undefined || DATE.test(text) || TOTALS.test(text);
  return !isOther && NUMBER.test(text);
}

/** The row that lists the players. A title may start with "Players" too. */
export function playersIn(rows: readonly Row[]): Row {
  const candidates = rows.filter(({ heading }) => heading?.name === 'players');
  const isList = ({ heading, words }: Row): boolean =>
    words.length > MIN_PLAYERS &&
    (heading?.marked ||
      (heading?.value.split(SEPARATOR) ?? []).filter((cell) => nameKey(cell)).length >= MIN_PLAYERS);
  const players = candidates.find(isList) ?? candidates.at(-1);
  if (players) return players;
  throw rows.length > 0 ? new LineError(rows[0].line, NO_PLAYERS) : new InputError(NO_PLAYERS);
}

/** The words, without their punctuation. A date is one word. */
function termsOf(text: string): string[] {
  return nameKey(text).match(/\d+(?:[./:-]\d+){2}|[\p{L}\p{N}\p{M}\p{So}]+(?:'\p{L}+)?/gu) ?? [];
}

/** A line that names everyone in their order, as a title may, says nothing new. */
function singlesOut(terms: readonly string[], names: readonly string[]): string | undefined {
  const sought = names.map(termsOf);
  const named = terms.flatMap((_, at) =>
    names.filter(
      (_name, seat) =>
        sought[seat].length > 0 && sought[seat].every((term, index) => terms[at + index] === term),
    ),
  );
  return named.join() === names.join() ? undefined : named.at(0);
}

function speaksOfRules(terms: readonly string[], rules: RulesChoice): boolean {
  const text = terms.join(' ');
  const variants = RULES_NAMES.filter((name) => terms.includes(name));
  if (ON_AMOUNTS.test(text) && terms.some((term) => numberIn(term) !== undefined)) return true;
  return variants.length > 0 ? variants.some((name) => name !== rules) : ON_RULES.test(text);
}

/** Refuses a title, a date or a row of column titles that may say something of this game. */
export function checkCaption(text: string, { names, rules }: Pick<Seating, 'names' | 'rules'>): void {
  const terms = termsOf(text);
  const player = singlesOut(terms, names);
  const refuse = (cause: string, form: string): never => {
    throw new InputError(`${quote(text)} ${cause}. Write it ${form}, or put # before a note`);
  };
  const [error] = ERROR_CELL.exec(text) ?? [];
  if (error) refuse(`holds the error ${error}`, `as a card, such as "26 ${names[0]} 4"`);
  if (speaksOfRules(terms, rules))
    refuse('may change the rules', `as 'rules: tactical' or 'rules: {"chips": 12}'`);
  if (ON_START.test(terms.join(' '))) refuse('may say who starts', `as "first: ${player ?? names[0]}"`);
  if (ON_LENGTH.test(terms.join(' '))) refuse('may set the number of games', 'as "series: 3"');
  if (player) refuse(`names ${player}`, `as "first: ${player}" or as a card, such as "26 ${player} 4"`);
}
