import {
  Composer,
  type CST,
  type ErrorCode,
  isAlias,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type ParsedNode,
  Parser,
  type Scalar,
  type YAMLMap,
} from 'yaml';
import { isAmbiguousCount } from '../input/count.js';
import { InputError, quote } from '../input/errors.js';
import { isRecord } from '../input/normalize.js';

const MAX_DEPTH = 64;

/** Aliases are counted at their full size, so a small file cannot stand for a huge value. */
const MAX_VALUES = 100_000;

const TOO_DEEP = `is nested more than ${MAX_DEPTH} levels deep`;
const TOO_LARGE = `holds more than ${MAX_VALUES} keys and values`;

/** Throws the error for a problem at an offset in the text. */
type Refuse = (problem: string, offset: number) => never;

/** Only the types that JSON has. Keys are compared, and merged, by `Converter`. */
const OPTIONS = {
  schema: 'core',
  resolveKnownTags: false,
  intAsBigInt: true,
  uniqueKeys: false,
  merge: false,
};

/** In place of the parser's messages that speak of its own workings. */
const PROBLEMS: Partial<Record<ErrorCode, string>> = {
  BLOCK_AS_IMPLICIT_KEY: 'a line is indented wrongly, or has two colons',
  MULTILINE_IMPLICIT_KEY: 'a key lacks its colon, or the space after it',
  TAG_RESOLVE_FAILED: 'a value starts with an unknown !tag; put it in quotes if it is text',
};

/**
 * Turns parsed nodes into plain data. The library's own conversion takes quadratic time over keys and aliases,
 * and drops the spelling of keys and numbers, without which `1.10` and `1,024` would be misread.
 */
class Converter {
  private readonly anchors = new Map<string, { value: unknown; size: number }>();
  private size = 0;
  /** The key that was passed last, for errors. */
  private key?: string;

  constructor(
    private readonly text: string,
    private readonly refuse: Refuse,
  ) {}

  convert(node: ParsedNode | null): unknown {
    if (node === null) return null;
    const [start] = node.range;
    const before = this.size++;
    let value: unknown;
    if (isAlias(node)) {
      const anchor = this.anchors.get(node.source);
      if (!anchor) this.refuse(`refers to ${quote(`*${node.source}`)}, which no earlier & defines`, start);
      this.size += anchor.size;
      value = anchor.value;
    } else if (isScalar(node)) value = this.scalar(node);
    else if (isSeq(node)) value = node.items.map((item) => this.convert(item));
    else value = this.map(node);
    if (this.size > MAX_VALUES) this.refuse(TOO_LARGE, start);
    if (node.anchor) this.anchors.set(node.anchor, { value, size: this.size - before });
    return value;
  }

  private scalar({ value, source, range: [start] }: Scalar.Parsed): unknown {
    if (typeof value !== 'number' && typeof value !== 'bigint') return value;
    // Between brackets a comma ends a value, so 1,024 and 0,05 would each be two.
    const [before = ''] = /[\d.]+,$/.exec(this.text.slice(Math.max(0, start - 20), start)) ?? [];
    if (before && (/^0\d\d/.test(source) || (before === '0,' && /^0\d/.test(source)))) {
      this.refuse(
        `has ${quote(before + source)}${this.key ? ` in ${quote(this.key)}` : ''}, which could be one number or two: write one with no comma, or two with a space after it`,
        start,
      );
    }
    // Only the schema knows whether a fraction could be meant here.
    if (isAmbiguousCount(source)) return source;
    return typeof value === 'bigint' && !Number.isSafeInteger(Number(value)) ? value : Number(value);
  }

  private map({ items }: YAMLMap.Parsed): object {
    const fields = new Map<string, unknown>();
    const own = new Set<string>();
    for (const { key, value: node } of items) {
      const keyValue = this.convert(key);
      const [start] = key.range;
      if (typeof keyValue === 'object' && keyValue) this.refuse('has a list or an object as a key', start);
      const name = isScalar(key) ? key.source : String(keyValue);
      this.key = name;
      const value = this.convert(node);
      if (name === '<<' && isScalar(key) && key.type === 'PLAIN') {
        for (const merged of [value].flat()) {
          if (!isRecord(merged)) this.refuse(`merges ${quote(merged)} with <<, expected an object`, start);
          for (const [inner, item] of Object.entries(merged)) if (!fields.has(inner)) fields.set(inner, item);
        }
        continue;
      }
      if (own.has(name)) this.refuse(`gives the key ${quote(name)} twice`, start);
      own.add(name);
      fields.set(name, value);
    }
    return Object.fromEntries(fields);
  }
}

/** The library's own parse, but with limits that stop it at once: unchecked, 2 MB of brackets take it many seconds. */
function* tokensOf(text: string, lines: LineCounter, refuse: Refuse): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === 'error') return;
    }
    // Each value comes with about one mark of punctuation. Spaces, and the lexer's own marks, sort before "!".
    if (lexeme >= '!' && ++count > 2 * MAX_VALUES) refuse(TOO_LARGE, parser.offset);
    if (parser.stack.length > MAX_DEPTH + 2) refuse(TOO_DEEP, parser.offset);
  }
  yield* parser.end();
}

/** Habits of editors and chat windows that break a file, and that the parser's own message does not explain. */
function slipIn(text: string): string | undefined {
  if (text.includes('\u00a0')) return 'it holds a no-break space: type a plain space there';
  const stray = /^[ \t]*(```|\/\/|\/\*)/m.exec(text);
  return stray ? `a line starts with ${stray[1]}, and comments start with #` : undefined;
}

/**
 * Parses JSON or YAML. A key is its text as written, and one given twice is an error. An integer that a double
 * would round is a bigint. A file that holds only comments gives null.
 */
export function parseText(written: string, label: string): unknown {
  if (written.trim() === '') throw new InputError(`${label} is empty`);
  const text = written.replace(/\r\n?/g, '\n');
  const lineCounter = new LineCounter();
  const refuse: Refuse = (problem, offset) => {
    throw new InputError(`${label} ${problem} (line ${lineCounter.linePos(offset).line})`);
  };
  const values = [];
  for (const document of new Composer(OPTIONS).compose(
    tokensOf(text, lineCounter, refuse),
    true,
    text.length,
  )) {
    const problem = document.errors[0] ?? document.warnings[0];
    if (problem) {
      const cause = slipIn(text) ?? PROBLEMS[problem.code] ?? problem.message.slice(0, 120);
      refuse(`is not valid JSON or YAML: ${cause.replace(/\p{Cc}/gu, '\ufffd')}`, problem.pos[0]);
    }
    const value = new Converter(text, refuse).convert(document.contents);
    if (value !== null && values.push(value) > 1)
      refuse('holds a second document, expected one', document.range[0]);
  }
  return values[0] ?? null;
}
