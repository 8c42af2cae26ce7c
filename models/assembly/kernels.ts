// AssemblyScript: the arithmetic of a chain of dense layers, in WebAssembly SIMD.
//
// One matrix product serves the forward pass and both gradients. It skips the zeros of its left factor, which
// are about half of all inputs and ReLU results. Each sum runs in a fixed order with no fused multiply-add, so a
// row's result is the same on every machine and in every batch. Addresses and strides are in bytes.

// The memory starts with a table of shuffles, followed by the terms of one row. A term is an address in `right`,
// and `ITEMS` bytes later the item that multiplies what is there.
const SHUFFLES: usize = 0;
const TERMS: usize = 256;
const MAX_TERMS = 1024;
const ITEMS: usize = 4 * (MAX_TERMS + 16);

/** About as much of `right` as stays in the first-level cache. A part of fewer terms would not pay for its start. */
const PART_BYTES: usize = 18 * 1024;
const MIN_TERMS = 24;

// V8 builds a constant vector anew at each use, which is slower than loading a variable.
let ONE: v128, TWO: v128, SIGN: v128, LOWEST: v128, LOG2E: v128, LN2: v128, ROUNDER: v128;
let TAYLOR2: v128, TAYLOR3: v128, TAYLOR4: v128, TAYLOR5: v128, TAYLOR6: v128;

/** Sets those vectors, and writes for each set of four lanes the shuffle that moves them to the front. Call it once. */
export function prepare(): void {
  ONE = f32x4.splat(1); TWO = f32x4.splat(2); SIGN = f32x4.splat(-0.0); LOWEST = f32x4.splat(-20);
  LOG2E = f32x4.splat(Mathf.LOG2E); LN2 = f32x4.splat(Mathf.LN2);
  // Adding 1.5 × 2²³ rounds to a whole number, and leaves it in the low bits. 127 is the bias of an exponent.
  ROUNDER = f32x4.splat(12582912 + 127);
  TAYLOR2 = f32x4.splat(1.0 / 2); TAYLOR3 = f32x4.splat(1.0 / 6); TAYLOR4 = f32x4.splat(1.0 / 24);
  TAYLOR5 = f32x4.splat(1.0 / 120); TAYLOR6 = f32x4.splat(1.0 / 720);
  for (let lanes = 0; lanes < 16; lanes++) {
    let at = SHUFFLES + (lanes << 4);
    for (let lane = 0; lane < 4; lane++) {
      if ((lanes >> lane) & 1) { store<u32>(at, 0x03020100 + lane * 0x04040404); at += 4; }
    }
  }
}

/** Lists the non-zero items among `count` from `left` on, four at a time, and returns where the list ends. */
function listTerms(left: usize, count: i32, right: usize, width: usize): usize {
  let end = TERMS;
  let addresses = i32x4.add(i32x4.splat(<i32>right), i32x4.mul(i32x4(0, 1, 2, 3), i32x4.splat(<i32>width)));
  const step = i32x4.splat(<i32>width << 2);
  const zeros = i32x4.splat(0);
  for (; count > 0; count -= 4) {
    const items = v128.load(left);
    const lanes = ~i32x4.bitmask(i32x4.eq(items, zeros)) & (count < 4 ? (1 << count) - 1 : 15);
    const shuffle = v128.load(SHUFFLES + (lanes << 4));
    v128.store(end, i8x16.swizzle(addresses, shuffle));
    v128.store(end, i8x16.swizzle(items, shuffle), ITEMS);
    end += popcnt(lanes) << 2;
    addresses = i32x4.add(addresses, step);
    left += 16;
  }
  return end;
}

/** Sums 32 columns at a time. */
function sumWide(out: usize, start: usize, end: usize, column: usize, floor: v128): void {
  let s0 = v128.load(start, 0), s1 = v128.load(start, 16), s2 = v128.load(start, 32), s3 = v128.load(start, 48);
  let s4 = v128.load(start, 64), s5 = v128.load(start, 80), s6 = v128.load(start, 96), s7 = v128.load(start, 112);
  for (let term = TERMS; term < end; term += 4) {
    const row = load<usize>(term) + column;
    const item = v128.load32_splat(term, ITEMS);
    s0 = f32x4.add(s0, f32x4.mul(item, v128.load(row, 0)));
    s1 = f32x4.add(s1, f32x4.mul(item, v128.load(row, 16)));
    s2 = f32x4.add(s2, f32x4.mul(item, v128.load(row, 32)));
    s3 = f32x4.add(s3, f32x4.mul(item, v128.load(row, 48)));
    // Never true. It keeps V8 from loading all eight vectors first, for which it has too few registers.
    if (row === 0) break;
    s4 = f32x4.add(s4, f32x4.mul(item, v128.load(row, 64)));
    s5 = f32x4.add(s5, f32x4.mul(item, v128.load(row, 80)));
    s6 = f32x4.add(s6, f32x4.mul(item, v128.load(row, 96)));
    s7 = f32x4.add(s7, f32x4.mul(item, v128.load(row, 112)));
  }
  v128.store(out, f32x4.pmax(s0, floor), 0);
  v128.store(out, f32x4.pmax(s1, floor), 16);
  v128.store(out, f32x4.pmax(s2, floor), 32);
  v128.store(out, f32x4.pmax(s3, floor), 48);
  v128.store(out, f32x4.pmax(s4, floor), 64);
  v128.store(out, f32x4.pmax(s5, floor), 80);
  v128.store(out, f32x4.pmax(s6, floor), 96);
  v128.store(out, f32x4.pmax(s7, floor), 112);
}

/** Sums up to 8 columns. It reads all eight, and changes only the `bytes` that belong to the row. */
function sumNarrow(out: usize, start: usize, end: usize, column: usize, floor: v128, bytes: i32): void {
  let s0 = v128.load(start, 0), s1 = v128.load(start, 16);
  for (let term = TERMS; term < end; term += 4) {
    const row = load<usize>(term) + column;
    const item = v128.load32_splat(term, ITEMS);
    s0 = f32x4.add(s0, f32x4.mul(item, v128.load(row, 0)));
    s1 = f32x4.add(s1, f32x4.mul(item, v128.load(row, 16)));
  }
  const limit = i32x4.splat(bytes);
  const own0 = i32x4.lt_s(i32x4(0, 4, 8, 12), limit);
  const own1 = i32x4.lt_s(i32x4(16, 20, 24, 28), limit);
  v128.store(out, v128.bitselect(f32x4.pmax(s0, floor), v128.load(out, 0), own0), 0);
  v128.store(out, v128.bitselect(f32x4.pmax(s1, floor), v128.load(out, 16), own1), 16);
}

/**
 * out = max(floor, start + left × right), where `left` is rows × inner and `right` is inner × columns.
 * With a `startStride` of 0, one row of `start` serves all.
 */
export function multiply(
  out: usize, start: usize, startStride: usize, left: usize, right: usize,
  rows: i32, inner: i32, columns: i32, floor: f32,
): void {
  const width = <usize>columns << 2;
  // A long sum is made in parts, each of which starts from the one before. All rows use a part while it is in cache.
  const terms = min(max(<i32>(PART_BYTES / width), MIN_TERMS), MAX_TERMS);
  for (let done = 0; done < inner; done += terms) {
    const count = min(inner - done, terms);
    const floors = f32x4.splat(done + count === inner ? floor : -Infinity);
    for (let row = 0; row < rows; row++) {
      const end = listTerms(left + ((row * inner + done) << 2), count, right + <usize>done * width, width);
      const to = out + <usize>row * width;
      const from = done === 0 ? start + <usize>row * startStride : to;
      let column: usize = 0;
      for (; column + 128 <= width; column += 128) sumWide(to + column, from + column, end, column, floors);
      for (; column < width; column += 32) sumNarrow(to + column, from + column, end, column, floors, <i32>(width - column));
    }
  }
}

/** The gradient of ReLU: clears each item of `gradient` whose activation was zero. Works in groups of four. */
export function gate(gradient: usize, activations: usize, count: i32): void {
  const zeros = f32x4.splat(0);
  for (let at: usize = 0; at < <usize>count << 2; at += 16) {
    const open = f32x4.gt(v128.load(activations + at), zeros);
    v128.store(gradient + at, v128.and(v128.load(gradient + at), open));
  }
}

/** eˣ − 1 for x ≤ 0, within 2e-7. With x = n ln 2 + r, that is 2ⁿ (eʳ − 1) + 2ⁿ − 1, and r is small enough for a short series. */
function expm1(x: v128): v128 {
  x = f32x4.pmax(x, LOWEST);
  const rounded = f32x4.add(f32x4.mul(x, LOG2E), ROUNDER);
  const r = f32x4.sub(x, f32x4.mul(f32x4.sub(rounded, ROUNDER), LN2));
  // In three parts, which do not wait for each other.
  const square = f32x4.mul(r, r);
  const middle = f32x4.mul(square, f32x4.add(f32x4.mul(r, TAYLOR3), TAYLOR2));
  const high = f32x4.add(f32x4.add(f32x4.mul(r, TAYLOR5), TAYLOR4), f32x4.mul(square, TAYLOR6));
  const series = f32x4.add(f32x4.add(r, middle), f32x4.mul(f32x4.mul(square, square), high));
  const power = i32x4.shl(rounded, 23);
  return f32x4.add(f32x4.mul(power, series), f32x4.sub(power, ONE));
}

// Each smooth activation replaces `values` with its results, and writes its derivatives to `slopes`, in groups of four.

export function tanh(values: usize, slopes: usize, count: i32): void {
  for (let at: usize = 0; at < <usize>count << 2; at += 16) {
    const x = v128.load(values + at);
    const m = inline.always(expm1(v128.or(f32x4.add(x, x), SIGN)));
    const y = f32x4.div(m, f32x4.add(m, TWO));
    v128.store(values + at, v128.bitselect(x, y, SIGN));
    v128.store(slopes + at, f32x4.sub(ONE, f32x4.mul(y, y)));
  }
}

export function elu(values: usize, slopes: usize, count: i32): void {
  const zeros = f32x4.splat(0);
  for (let at: usize = 0; at < <usize>count << 2; at += 16) {
    const x = v128.load(values + at);
    const m = inline.always(expm1(f32x4.pmin(x, zeros)));
    v128.store(values + at, f32x4.add(f32x4.pmax(x, zeros), m));
    v128.store(slopes + at, f32x4.add(m, ONE));
  }
}

/** SiLU: x × sigmoid(x). */
export function swish(values: usize, slopes: usize, count: i32): void {
  for (let at: usize = 0; at < <usize>count << 2; at += 16) {
    const x = v128.load(values + at);
    const e = f32x4.add(inline.always(expm1(v128.or(x, SIGN))), ONE);
    const sigmoid = f32x4.div(v128.bitselect(e, ONE, i32x4.shr_s(x, 31)), f32x4.add(e, ONE));
    const y = f32x4.mul(x, sigmoid);
    v128.store(values + at, y);
    v128.store(slopes + at, f32x4.add(sigmoid, f32x4.mul(y, f32x4.sub(ONE, sigmoid))));
  }
}

/** The gradient of a smooth activation: multiplies each item of `gradient` by its slope. Works in groups of four. */
export function scale(gradient: usize, slopes: usize, count: i32): void {
  for (let at: usize = 0; at < <usize>count << 2; at += 16) {
    v128.store(gradient + at, f32x4.mul(v128.load(gradient + at), v128.load(slopes + at)));
  }
}

/** Works in blocks of four by four. At an edge, the last block overlaps the one before. */
export function transpose(out: usize, matrix: usize, rows: i32, columns: i32): void {
  const width = <usize>columns << 2, height = <usize>rows << 2;
  if (rows < 4 || columns < 4) {
    for (let at = 0; at < rows * columns; at++) {
      store<f32>(out + <usize>(at % columns) * height + ((at / columns) << 2), load<f32>(matrix + (at << 2)));
    }
    return;
  }
  for (let top = 0; top < rows; top += 16) {
    for (let first = 0; first < columns; first += 4) {
      const column = min(first, columns - 4);
      for (let next = top; next < min(top + 16, rows); next += 4) {
        const row = min(next, rows - 4);
        const from = matrix + <usize>row * width + (column << 2), to = out + <usize>column * height + (row << 2);
        const a = v128.load(from), b = v128.load(from + width), c = v128.load(from + 2 * width), d = v128.load(from + 3 * width);
        const ab0 = v128.shuffle<f32>(a, b, 0, 4, 1, 5), ab1 = v128.shuffle<f32>(a, b, 2, 6, 3, 7);
        const cd0 = v128.shuffle<f32>(c, d, 0, 4, 1, 5), cd1 = v128.shuffle<f32>(c, d, 2, 6, 3, 7);
        v128.store(to, v128.shuffle<f64>(ab0, cd0, 0, 2));
        v128.store(to + height, v128.shuffle<f64>(ab0, cd0, 1, 3));
        v128.store(to + 2 * height, v128.shuffle<f64>(ab1, cd1, 0, 2));
        v128.store(to + 3 * height, v128.shuffle<f64>(ab1, cd1, 1, 3));
      }
    }
  }
}

/** out = leftFactor × left + rightFactor × right. */
export function mix(out: usize, left: usize, leftFactor: f32, right: usize, rightFactor: f32, count: i32): void {
  const a = f32x4.splat(leftFactor), b = f32x4.splat(rightFactor);
  const end = <usize>count << 2;
  let at: usize = 0;
  for (; at + 16 <= end; at += 16) {
    v128.store(out + at, f32x4.add(f32x4.mul(v128.load(left + at), a), f32x4.mul(v128.load(right + at), b)));
  }
  for (; at < end; at += 4) store<f32>(out + at, load<f32>(left + at) * leftFactor + load<f32>(right + at) * rightFactor);
}

/** Updates Adam's second moment, and writes the direction of its step. Works in groups of four. */
export function adam(
  out: usize, first: usize, second: usize, gradient: usize, count: i32,
  keep: f32, gain: f32, firstCorrection: f32, secondCorrection: f32, epsilon: f32,
): void {
  for (let at: usize = 0; at < <usize>count << 2; at += 16) {
    const slope = v128.load(gradient + at);
    const kept = f32x4.mul(v128.load(second + at), f32x4.splat(keep));
    const moment = f32x4.add(kept, f32x4.mul(f32x4.mul(slope, slope), f32x4.splat(gain)));
    const spread = f32x4.add(f32x4.sqrt(f32x4.div(moment, f32x4.splat(secondCorrection))), f32x4.splat(epsilon));
    v128.store(second + at, moment);
    v128.store(out + at, f32x4.div(f32x4.div(v128.load(first + at), f32x4.splat(firstCorrection)), spread));
  }
}
