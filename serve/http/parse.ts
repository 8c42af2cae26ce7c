// Both formats are checked before they are parsed. Neither parser limits depth, and a body of a million brackets
// would hold up every other request for 0.4 s.
import { InputError, messageOf, quote } from '../../input/errors.js';
import { isRecord } from '../../input/normalize.js';
import { unpack } from '../../io/msgpack.js';

/** The deepest request, a batch, nests five lists and objects. */
const MAX_DEPTH = 16;

function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH) throw new InputError(`the body is nested more than ${MAX_DEPTH} levels deep`);
}

/** Where the JSON string that opens at `start` closes. */
function closingQuote(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at;
}

/** Checks the depth, and finds a key that one object gives twice, of which `JSON.parse` would keep the last. */
function scanJson(text: string): { repeatedKey?: string } {
  /** For each open object, its keys so far. A list has none. */
  const open: (Set<string> | undefined)[] = [];
  let lastString = '';
  let repeatedKey: string | undefined;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '"') {
      const end = closingQuote(text, at);
      lastString = text.slice(at + 1, end);
      at = end;
    } else if (char === ':') {
      const keys = open.at(-1);
      if (keys?.has(lastString)) repeatedKey ??= lastString;
      keys?.add(lastString);
    } else if (char === '{' || char === '[') {
      checkDepth(open.push(char === '{' ? new Set() : undefined));
    } else if (char === '}' || char === ']') {
      open.pop();
    }
  }
  return { repeatedKey };
}

/** Habits of people, editors and shells that break JSON, and that the parser's own message does not explain. */
const JSON_HINTS: readonly (readonly [RegExp, string])[] = [
  [/[“”‘’]/, 'JSON needs straight double quotes'],
  [/^\s*'|[{,] ?'/, 'JSON needs double quotes, not single ones'],
  [/^\s*@/, 'To send a file with curl, use --data-binary @FILE'],
  [/\/\/|\/\*/, 'JSON has no comments'],
  [/,\s*[\]}]/, 'JSON allows no comma before a closing bracket'],
  [/\{\s*\w+\s*:/, 'Keys need double quotes, which a shell may have removed'],
  [/[\u00a0\u200b]/, 'It holds a no-break or zero-width space'],
];

/** `JSON.parse` rounds a 64-bit seed to a double, which would give a thousand neighbouring seeds the same draws. */
function withExactSeed(body: unknown, text: string): unknown {
  if (!isRecord(body) || typeof body.seed !== 'number' || Number.isSafeInteger(body.seed)) return body;
  const digits = /"seed"\s*:\s*(-?\d{16,20})\s*[,}]/.exec(text)?.[1];
  return digits ? { ...body, seed: BigInt(digits) } : body;
}

/** Parses a request's JSON. */
export function parseJson(text: string): unknown {
  if (text.trim() === '') throw new InputError('the body is empty, expected a JSON object');
  const { repeatedKey } = scanJson(text);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    const hint = JSON_HINTS.find(([pattern]) => pattern.test(text))?.[1];
    throw new InputError(`the body is not valid JSON: ${messageOf(error)}${hint ? `. ${hint}.` : ''}`);
  }
  if (repeatedKey === undefined) return withExactSeed(value, text);
  throw new InputError(`the body gives the key ${quote(repeatedKey)} twice in one object`);
}

/** By first byte, from 0xca: the size of a float or an integer. */
const NUMBER_BYTES = [4, 8, 1, 2, 4, 8, 1, 2, 4, 8];
/** By first byte, from 0xd9: the size of the length of a string (three kinds), a list (two) or a map (two). */
const LENGTH_BYTES = [1, 2, 4, 2, 4, 2, 4];

function malformed(problem: string): InputError {
  return new InputError(`the body is not valid MessagePack: ${problem}`);
}

/** The value that starts at `at`: its own size in bytes, and how many values it contains. */
function header(bytes: Buffer, at: number): [size: number, children: number] {
  if (at === bytes.length) return [1, 0];
  const first = bytes[at];
  if (first < 0x80 || first >= 0xe0 || first === 0xc0 || first === 0xc2 || first === 0xc3) return [1, 0];
  if (first < 0x90) return [1, 2 * (first - 0x80)];
  if (first < 0xa0) return [1, first - 0x90];
  if (first < 0xc0) return [1 + first - 0xa0, 0];
  if (first >= 0xca && first <= 0xd3) return [1 + NUMBER_BYTES[first - 0xca], 0];
  if (first < 0xd9) {
    throw malformed(`byte ${at} starts binary data or an extension, expected only the types that JSON has`);
  }
  const size = 1 + LENGTH_BYTES[first - 0xd9];
  if (at + size > bytes.length) return [size, 0];
  const length = bytes.readUIntBE(at + 1, size - 1);
  if (first <= 0xdb) return [size + length, 0];
  return [size, first <= 0xdd ? length : 2 * length];
}

/** Where the value that starts at `at` ends. It refuses msgpackr's own extensions, which compile code and make cycles. */
function endOfValue(bytes: Buffer, at: number, depth: number): number {
  const [size, children] = header(bytes, at);
  let end = at + size;
  if (end > bytes.length) throw malformed(`it ends after ${bytes.length} bytes, in the middle of a value`);
  if (children > 0) checkDepth(depth);
  for (let child = 0; child < children; child++) end = endOfValue(bytes, end, depth + 1);
  return end;
}

/** Parses a request's MessagePack. */
export function parseMsgpack(bytes: Buffer): unknown {
  const end = endOfValue(bytes, 0, 1);
  if (end < bytes.length) {
    throw malformed(
      bytes[0] === '{'.charCodeAt(0)
        ? 'it looks like JSON, which needs Content-Type: application/json'
        : `${bytes.length - end} bytes follow its first value`,
    );
  }
  try {
    return unpack(bytes);
  } catch (error) {
    throw malformed(messageOf(error));
  }
}
