import { InputError, messageOf, quote } from '../../input/errors.js';
import { MAX_DEPTH } from './limits.js';

const [QUOTE, BACKSLASH, COLON, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\:[]{}');

/** No object in a request has this many keys, so one that does is refused for another reason. */
const KEYS_COMPARED = 16;

/** Refuses what `JSON.parse` would let through: deep nesting, and a key given twice, of which it keeps the last. */
function checkStructure(text: string): void {
  const keysByDepth: string[][] = [];
  let depth = 0;
  let start = 0;
  let end = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      start = ++at;
      while (at < text.length && text.charCodeAt(at) !== QUOTE)
        at += text.charCodeAt(at) === BACKSLASH ? 2 : 1;
      end = at;
    } else if (code === COLON) {
      const keys = keysByDepth[depth];
      const key = text.slice(start, end);
      if (keys?.includes(key)) {
        // A colon may also be a slip of syntax, which the parser describes better.
        JSON.parse(text);
        throw new InputError(`the body gives the key ${quote(key)} twice in one object`);
      }
      if (keys?.length < KEYS_COMPARED) keys.push(key);
    } else if (code === OPEN_OBJECT || code === OPEN_LIST) {
      if (++depth > MAX_DEPTH) throw new InputError(`the body is nested more than ${MAX_DEPTH} levels deep`);
      if (code === OPEN_OBJECT) keysByDepth[depth] = [];
    } else if (code === CLOSE_OBJECT || code === CLOSE_LIST) {
      depth--;
    }
  }
}

/** Habits of people, editors and shells that break JSON, and that the parser's own message does not explain. */
const SLIPS: readonly (readonly [RegExp, string])[] = [
  [/[“”‘’]/, 'JSON needs straight double quotes'],
  [/^\s*'|[{,] ?'/, 'JSON needs double quotes, not single ones'],
  [/^\s*@/, 'To send a file with curl, use --data-binary @FILE'],
  [/\/\/|\/\*/, 'JSON has no comments'],
  [/,\s*[\]}]/, 'JSON allows no comma before a closing bracket'],
  [/\{\s*\w+\s*:/, 'Keys need double quotes, which a shell may have removed'],
  [/[\u00a0\u200b]/, 'It holds a no-break or zero-width space'],
];

/** Parses a request's JSON. */
export function parseJson(text: string): unknown {
  try {
    checkStructure(text);
    return JSON.parse(text);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    if (text.trim() === '') throw new InputError('the body is empty, expected a JSON object');
    const hint = SLIPS.find(([pattern]) => pattern.test(text))?.[1];
    throw new InputError(`the body is not valid JSON: ${messageOf(error)}${hint ? `. ${hint}.` : ''}`);
  }
}
