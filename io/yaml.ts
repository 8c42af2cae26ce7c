// `YAML.parse` alone would misread 1,024 and 100.000, round a 64-bit seed, and stall on a large file.
import { type Document, isScalar, LineCounter, parseAllDocuments, type Scalar, visit } from 'yaml';
import { isAmbiguousCount } from '../input/count.js';
import { InputError, messageOf, quote } from '../input/errors.js';
import { checkSize } from '../input/validate.js';

const MAX_VALUES = 100_000;

/** Only the types that JSON has. The library's own check for a repeated key takes quadratic time. */
const OPTIONS = {
  schema: 'core',
  resolveKnownTags: false,
  intAsBigInt: true,
  stringKeys: true,
  uniqueKeys: false,
  merge: true,
  prettyErrors: false,
};

/** Throws the error for a problem at an offset in the text. */
type Refuse = (problem: string, offset: number) => never;

/** A number, unless its spelling could mean another. */
function readNumber({ value, source, range: [start] }: Scalar.Parsed, text: string, refuse: Refuse): unknown {
  // Between brackets a comma ends a value, so 1,024 and 0,05 would each be two.
  const [before] = /[\d.]+,$/.exec(text.slice(Math.max(0, start - 20), start)) ?? [];
  if (before && (before === '0,' ? /^0\d/ : /^0\d\d/).test(source)) {
    refuse(
      `has ${quote(before + source)}, which could be one number or two: write one with no comma, or two with a space after it`,
      start,
    );
  }
  // Only the schema knows whether a fraction could be meant here.
  if (isAmbiguousCount(source)) return source;
  return typeof value === 'bigint' && !Number.isSafeInteger(Number(value)) ? value : Number(value);
}

function checkSpelling(document: Document.Parsed, text: string, refuse: Refuse): void {
  visit(document, {
    Map(_, { items }) {
      const keys = new Set<unknown>();
      for (const { key } of items) {
        if (!isScalar(key) || key.value === '<<') continue;
        if (keys.has(key.value)) refuse(`gives the key ${quote(key.value)} twice`, key.range?.[0] ?? 0);
        keys.add(key.value);
      }
    },
    Scalar(_, node) {
      if (typeof node.value === 'number' || typeof node.value === 'bigint')
        node.value = readNumber(node as Scalar.Parsed, text, refuse);
    },
    Pair(_, { key }) {
      // A comma in `{ steps: 100,000 }` makes a key of the digits after it.
      if (isScalar(key) && /^0\d/.test(key.source ?? '')) readNumber(key as Scalar.Parsed, text, refuse);
    },
  });
}

/**
 * Parses JSON or YAML. A key is its text as written, and one given twice is an error. An integer that a double
 * would round is a bigint. A file that holds only comments gives null.
 */
export function parseText(written: string, label: string): unknown {
  if (written.trim() === '') throw new InputError(`${label} is empty`);
  const text = written.replace(/\r\n?/g, '\n');
  // The parser takes many seconds over 2 MB of punctuation, of which a value needs about one mark.
  if ((text.match(/[,:[\]{}?&*!]|-\s/g)?.length ?? 0) > 2 * MAX_VALUES)
    throw new InputError(`${label} holds more than ${MAX_VALUES} values`);
  const lineCounter = new LineCounter();
  const refuse: Refuse = (problem, offset) => {
    const { line, col } = lineCounter.linePos(offset);
    // Quoted, it also shows what cannot be seen, such as a no-break space.
    const [shown] = text.slice(offset - Math.min(col - 1, 40)).split('\n', 1);
    throw new InputError(`${label} ${problem} (line ${line}: ${quote(shown)})`);
  };
  let data: unknown = null;
  for (const document of parseAllDocuments(text, { ...OPTIONS, lineCounter })) {
    const [problem] = [...document.errors, ...document.warnings];
    if (problem) refuse(`is not valid JSON or YAML: ${problem.message.slice(0, 120)}`, problem.pos[0]);
    checkSpelling(document, text, refuse);
    let value: unknown;
    try {
      value = document.toJS({ maxAliasCount: 10_000 });
    } catch (error) {
      throw new InputError(`${label} is not valid YAML: ${messageOf(error).slice(0, 120)}`);
    }
    if (value !== null && data !== null) refuse('holds a second document, expected one', document.range[0]);
    data ??= value;
  }
  checkSize(data, label, { values: MAX_VALUES });
  return data;
}
