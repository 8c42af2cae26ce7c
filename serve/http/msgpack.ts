import { InputError, messageOf } from '../../input/errors.js';
import { unpack } from '../../io/msgpack.js';
import { MAX_DEPTH } from './limits.js';

/** By first byte, from 0xca: the size of a float or an integer. */
const NUMBER_BYTES = [4, 8, 1, 2, 4, 8, 1, 2, 4, 8];
/** By first byte, from 0xd9: the size of the length of a string (three kinds), a list (two) or a map (two). */
const LENGTH_BYTES = [1, 2, 4, 2, 4, 2, 4];

function malformed(problem: string): InputError {
  return new InputError(`the body is not valid MessagePack: ${problem}`);
}

/** The value that starts at `at`: its own size in bytes, and how many values it contains. */
function header(bytes: Buffer, at: number): [size: number, children: number] {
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

/** msgpackr recurses, believes stated lengths and obeys extensions of its own, so it gets only sound input. */
function checkStructure(bytes: Buffer): void {
  const outer: number[] = [];
  let at = 0;
  for (let left = 1; left > 0 || outer.length > 0;) {
    if (left === 0) {
      left = outer.pop() ?? 0;
      continue;
    }
    const [size, children] = at < bytes.length ? header(bytes, at) : [1, 0];
    at += size;
    left--;
    if (at > bytes.length) throw malformed(`it ends after ${bytes.length} bytes, in the middle of a value`);
    if (children === 0) continue;
    if (outer.push(left) > MAX_DEPTH)
      throw new InputError(`the body is nested more than ${MAX_DEPTH} levels deep`);
    left = children;
  }
  if (at === bytes.length) return;
  throw malformed(
    bytes[0] === '{'.charCodeAt(0)
      ? 'it looks like JSON, which needs Content-Type: application/json'
      : `${bytes.length - at} bytes follow its first value`,
  );
}

/** Parses a request's MessagePack. */
export function parseMsgpack(bytes: Buffer): unknown {
  checkStructure(bytes);
  try {
    return unpack(bytes);
  } catch (error) {
    throw malformed(messageOf(error));
  }
}
