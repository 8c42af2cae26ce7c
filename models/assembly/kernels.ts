// AssemblyScript: the arithmetic of a dense ReLU network, in WebAssembly SIMD.
//
// One matrix product serves the forward pass and both gradients. It skips the zeros of its left factor, which
// are about half of all inputs and activations. Each sum runs in a fixed order with no fused multiply-add, so a
// row's result is the same on every machine and in every batch. Addresses and strides are in bytes.

/** Lists the non-zero items of a row as pairs: the address of the matching row of `right`, and the item. */
function listTerms(terms: usize, left: usize, step: usize, inner: i32, right: usize, rightStride: usize): usize {
  for (const end = right + <usize>inner * rightStride; right < end; right += rightStride) {
    const bits = load<u32>(left);
    store<usize>(terms, right);
    store<u32>(terms, bits, 4);
    terms += <usize>(bits !== 0) << 3;
    left += step;
  }
  return terms;
}

/** Sums 16 columns at a time. With 32, the V8 of Node 20 runs out of registers and takes twice as long. */
function sumWide(out: usize, start: usize, terms: usize, end: usize, column: usize, floor: v128): void {
  let s0 = v128.load(start, 0), s1 = v128.load(start, 16), s2 = v128.load(start, 32), s3 = v128.load(start, 48);
  for (; terms < end; terms += 8) {
    const row = load<usize>(terms) + column;
    const item = v128.load32_splat(terms, 4);
    s0 = f32x4.add(s0, f32x4.mul(item, v128.load(row, 0)));
    s1 = f32x4.add(s1, f32x4.mul(item, v128.load(row, 16)));
    s2 = f32x4.add(s2, f32x4.mul(item, v128.load(row, 32)));
    s3 = f32x4.add(s3, f32x4.mul(item, v128.load(row, 48)));
  }
  v128.store(out, f32x4.pmax(s0, floor), 0);
  v128.store(out, f32x4.pmax(s1, floor), 16);
  v128.store(out, f32x4.pmax(s2, floor), 32);
  v128.store(out, f32x4.pmax(s3, floor), 48);
}

/** Sums up to 8 columns. It reads all eight, and changes only the `bytes` that belong to the row. */
function sumNarrow(out: usize, start: usize, terms: usize, end: usize, column: usize, floor: v128, bytes: i32): void {
  let s0 = v128.load(start, 0), s1 = v128.load(start, 16);
  for (; terms < end; terms += 8) {
    const row = load<usize>(terms) + column;
    const item = v128.load32_splat(terms, 4);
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
 * The strides let `left` be transposed and `start` be one row for all. The memory starts with room for `inner` + 1 terms.
 */
export function multiply(
  out: usize, start: usize, startStride: usize,
  left: usize, leftStride: usize, leftStep: usize, right: usize,
  rows: i32, inner: i32, columns: i32, floor: f32,
): void {
  const terms: usize = 0;
  const width = <usize>columns << 2;
  const floors = f32x4.splat(floor);
  for (let row = 0; row < rows; row++) {
    const end = listTerms(terms, left, leftStep, inner, right, width);
    let column: usize = 0;
    for (; column + 64 <= width; column += 64) sumWide(out + column, start + column, terms, end, column, floors);
    for (; column < width; column += 32) {
      sumNarrow(out + column, start + column, terms, end, column, floors, <i32>(width - column));
    }
    out += width;
    start += startStride;
    left += leftStride;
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

export function transpose(out: usize, matrix: usize, rows: i32, columns: i32): void {
  for (let column = 0; column < columns; column++) {
    for (let row = 0; row < rows; row++) {
      store<f32>(out, load<f32>(matrix + ((row * columns + column) << 2)));
      out += 4;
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
