// The lines of a typed game that are neither a setting nor a card. One is skipped only if it cannot bear on the game.
import { RULES_NAMES, type RulesChoice } from '../env/rules.js';
import { InputError, quote } from '../input/errors.js';
import { ERROR_CELL, numberIn } from './rows.js';
import { nameKey, type Seating } from './scoresheet.js';

const ON_RULES = /\b(?:rules?|variant)\b/;
const ON_START = /\b(?:starts|begins|(?:go|goes|went|plays|is|'s) first|first (?:player|to))\b/;
/** What house rules set. Without a number, such a word is a column's title. */
const ON_AMOUNTS =
  /chips?\b|\b(?:tokens|counters|cards|deck|removed?|excluded?|without|(?:min|max|low|high)\w* ?card)\b/;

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
  if (player) refuse(`names ${player}`, `as "first: ${player}" or as a card, such as "26 ${player} 4"`);
}
