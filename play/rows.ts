// Text as people type it or save it from a spreadsheet, cut into rows, cells and words.
// This build of csv-parse needs no Buffer, so the page and the command share it.
import { parse } from 'csv-parse/browser/esm/sync';
import { InputError, isInputError, quote } from '../input/errors.js';

const SEPARATORS = [',', ';', '\t', '|', '，', '；', '、'];
export const SEPARATOR = new RegExp(`[${SEPARATORS.join('')}]`);
const BETWEEN_WORDS = new RegExp(`[\\s\\p{Cc}"“”]|${SEPARATOR.source}`, 'u');
/** A word, and the colon or whatever else parts it from its value. */
const HEADING = /^(\p{L}+)(?:\s*([:：=])|\s+[-–—]\s|(?![\p{L}'’]))\s*(.*)$/u;
/** What a spreadsheet shows for a formula that failed, in any language: `#N/A`, `#REF!`, `#NV`. */
export const ERROR_CELL =
  /#(?:[nN]\/[aA]\b|NV\b|\p{Lu}\/\p{Lu}|[¡¿]?[\p{Lu}/\d]+[!?]|#+(?=[,;\t]))|\bErr:\d+/u;
/** A quoted cell, or else a note. "Ann #2" is a name, and "#2" numbers a line. */
const QUOTED_OR_NOTE = new RegExp(`"[^"]*"|(?<=^|[\\s,;])(?!${ERROR_CELL.source})(?:#(?!\\d)|//).*`, 'gu');
/** A line drawn across the page, or the fence around a quoted file. */
const RULING = /^[-–—=_*:`~]{3,}$/;
/** A first cell of words, in quotes. */
const QUOTED_START = /^"\s*((?:#|\p{L})[^"]*(?:""[^"]*)*)"(.*)/u;

/** A line without its note and its padding. */
export interface Row {
  /** Counts from 1. */
  readonly line: number;
  readonly text: string;
  readonly words: readonly string[];
  /** The empty cells that it starts with. */
  readonly indent: number;
  /** Its first word in lower case, whether a colon follows, and the rest. */
  readonly heading?: { readonly name: string; readonly marked: boolean; readonly value: string };
}

/** A fault in one line of a text. */
export class LineError extends InputError {
  constructor(
    readonly line: number,
    problem: string,
  ) {
    super(`line ${line}: ${problem}`);
  }
}

/** Has an `InputError` from `read` name the row's line. */
export function inRow<Result>({ line }: Row, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw isInputError(error) ? new LineError(line, error.message) : error;
  }
}

export function wordsOf(text: string): string[] {
  return text.split(BETWEEN_WORDS).filter(Boolean);
}

/** The whole number that `word` is, if it is one. */
export function numberIn(word = ''): number | undefined {
  const [, digits] = /^(\d{1,6})(?:\.0*|:)?$/.exec(word.normalize('NFKC')) ?? [];
  return digits ? Number(digits) : undefined;
}

/** The cells from the first that is filled. Lines are read one by one, so that an open quote swallows no others. */
export function cellsOf(text: string): string[] {
  try {
    const [cells = []] = parse(text, { delimiter: SEPARATORS, trim: true, relax_quotes: true });
    return cells.map(tidy).slice(cells.findIndex(Boolean));
  } catch {
    throw new InputError(`${quote(text)} has a quotation mark that is not closed at the end of its cell`);
  }
}

/** A cell's text as it is read. */
export function tidy(cell: string): string {
  return cell
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replace(/[“”]/g, '"')
    .trim();
}

export function quoted(cell: string): string {
  return `"${cell.replaceAll('"', '""')}"`;
}

export function needsQuotes(cell: string): boolean {
  return SEPARATOR.test(cell) || /["#/]/.test(cell);
}

/** A spreadsheet quotes a whole heading or note that has a comma in it, and what stands beside it is then a remark. */
function unquote(_: string, first: string, rest: string): string {
  return first.replaceAll('""', '"') + (SEPARATOR.test(first) && /[:：#]/.test(first) ? '' : rest);
}

/** The rows that hold anything. */
export function rowsOf(source: string): Row[] {
  return source.split(/\r\n?|\n/).flatMap((raw, index): Row | [] => {
    const [padding] = /^(?:[\s,;|]|""[,;])*/.exec(raw) ?? [''];
    const text = raw
      .slice(padding.length)
      .replace(/[“”]/g, '"')
      .replace(QUOTED_START, unquote)
      .replace(QUOTED_OR_NOTE, (match) => (match.startsWith('"') ? match : ''))
      .trim();
    const words = wordsOf(text);
    if (words.every((word) => RULING.test(word))) return [];
    const [, name, colon, value] = HEADING.exec(text) ?? [];
    const heading = name ? { name: name.toLowerCase(), marked: Boolean(colon), value } : undefined;
    return { line: index + 1, text, words, indent: padding.split(/[,;]/).length - 1, heading };
  });
}
