import { Packr, RESET_BUFFER_MODE } from 'msgpackr';
import { InputError } from '../../input/errors.js';
import { STANDARD_MSGPACK } from '../../io/msgpack.js';

export type Numbers = Float32Array | Int32Array | Int16Array | Uint8Array;

/** A typed array as it travels. */
export function tensor(numbers: Numbers, shape: readonly number[] = [numbers.length]): object {
  const dtype = numbers[Symbol.toStringTag].replace('Array', '').toLowerCase();
  return { dtype, shape, data: Buffer.from(numbers.buffer, numbers.byteOffset, numbers.byteLength) };
}

const HEADER = 4;
const REQUEST_LIMIT = 64 * 1024 * 1024;

/**
 * Puts messages on the wire: the length as four big-endian bytes, then that much MessagePack. It reuses its
 * memory, since collecting a new buffer for each reply costs far more than the batch's moves.
 */
export class Framer {
  private readonly packr = new Packr(STANDARD_MSGPACK);
  private buffer = Buffer.alloc(0);

  /** The next call overwrites the frame. */
  frame(message: unknown): Buffer {
    const body = this.packr.pack(message, RESET_BUFFER_MODE);
    const size = HEADER + body.length;
    if (this.buffer.length < size) this.buffer = Buffer.alloc(2 * size);
    this.buffer.writeUInt32BE(body.length);
    this.buffer.set(body, HEADER);
    return this.buffer.subarray(0, size);
  }
}

/** The body of each frame, however the stream cuts it up. */
export async function* readFrames(input: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  let chunks: Uint8Array[] = [];
  let held = 0;
  let needed = HEADER;
  for await (const chunk of input) {
    chunks.push(chunk);
    held += chunk.length;
    if (held < needed) continue;
    let bytes = Buffer.concat(chunks);
    for (needed = frameSize(bytes); bytes.length >= needed; needed = frameSize(bytes)) {
      yield bytes.subarray(HEADER, needed);
      bytes = bytes.subarray(needed);
    }
    chunks = [bytes];
    held = bytes.length;
  }
  if (held > 0) throw new InputError(`the input ends ${held} bytes into a request`);
}

/** The size of the frame that `bytes` start, as far as they tell. */
function frameSize(bytes: Buffer): number {
  if (bytes.length < HEADER) return HEADER;
  const length = bytes.readUInt32BE();
  if (length <= REQUEST_LIMIT) return HEADER + length;
  throw new InputError(
    `a request claims ${length} bytes, over the limit of 64 MB: expected a 4-byte length, then MessagePack`,
  );
}
