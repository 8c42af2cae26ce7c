// The one matrix product, under the forward pass, the backward pass and Muon.
import type { Device } from './device.js';
import { constants, kernel } from './kernel.js';

/** Element (i, j) is word `at + i × down + j × across` of the buffer. Each further part starts `next` words later. */
export interface Matrix {
  readonly buffer: GPUBuffer;
  readonly at: number;
  readonly down: number;
  readonly across: number;
  readonly next: number;
}

/** A matrix that is stored row by row. */
export function matrix(buffer: GPUBuffer, columns: number, at = 0, next = 0): Matrix {
  return { buffer, at, down: columns, across: 1, next };
}

export function transposed(source: Matrix): Matrix {
  return { ...source, down: source.across, across: source.down };
}

/** What becomes of an element `sum` of the product, given the same element of `other`. */
export const FINISH = {
  /** scale × sum + otherScale × other */
  ADD: 0,
  /** The same, but at least 0. */
  RELU: 1,
  /** sum, where other is above 0 */
  GATE: 2,
  /** sum; and the sums of the columns of `right` follow as one more row, as a bias follows its kernel */
  COLUMN_SUMS: 3,
} as const;

/** `out` becomes `left` × `right`, finished. It shares its buffer with none of the others. */
interface Product {
  readonly out: Matrix;
  readonly left: Matrix;
  readonly right: Matrix;
  readonly shape: readonly [rows: number, depth: number, columns: number];
  readonly finish?: (typeof FINISH)[keyof typeof FINISH];
  readonly other?: Matrix;
  readonly scale?: number;
  readonly otherScale?: number;
  /** How many products of this shape to do at once. */
  readonly parts?: number;
  /** If the parts split one long sum: its length, at which the last part stops. */
  readonly totalDepth?: number;
}

const TILE = 64;

// oxfmt-ignore
const PRODUCT = kernel({
  args: {
    rows: 'i32', depth: 'i32', columns: 'i32', totalDepth: 'i32', finish: 'i32', scale: 'f32', otherScale: 'f32',
    leftAt: 'i32', leftDown: 'i32', leftAcross: 'i32', leftNext: 'i32',
    rightAt: 'i32', rightDown: 'i32', rightAcross: 'i32', rightNext: 'i32',
    otherAt: 'i32', otherDown: 'i32', otherNext: 'i32',
    outAt: 'i32', outDown: 'i32', outNext: 'i32',
  },
  reads: { left: 'array<f32>', right: 'array<f32>', other: 'array<f32>' },
  writes: { out: 'array<f32>' },
  code: /* wgsl */ `
${constants({ ...FINISH, TILE })}
// A workgroup makes a tile of 64 × 64, and each of its threads 8 × 4 of that, from slabs of both factors that are
// 16 deep. A slab's line holds 16 groups of four, and a spare one that keeps the threads on different banks.
const SLAB = 16;
var<workgroup> leftSlab: array<array<vec4f, 17>, SLAB>;
var<workgroup> rightSlab: array<array<vec4f, 17>, SLAB>;

// Which line and group of a slab is an item's to fetch. Neighbouring threads fetch neighbouring words.
fn placeOf(item: i32, stepInDepth: i32) -> vec2i {
  let place = vec2i(item / 16, item % 16);
  return select(place, place.yx, stepInDepth == 1);
}

// Past the last row or column these repeat it, into sums that are never stored.
fn fetchLeft(part: i32, row: i32, k: i32) -> vec4f {
  let rows = min(row + vec4i(0, 1, 2, 3), vec4i(args.rows - 1));
  let at = args.leftAt + part * args.leftNext + k * args.leftAcross + rows * args.leftDown;
  return vec4f(left[at.x], left[at.y], left[at.z], left[at.w]);
}

fn fetchRight(part: i32, column: i32, k: i32) -> vec4f {
  let columns = min(column + vec4i(0, 1, 2, 3), vec4i(args.columns - 1));
  let at = args.rightAt + part * args.rightNext + k * args.rightDown + columns * args.rightAcross;
  return vec4f(right[at.x], right[at.y], right[at.z], right[at.w]);
}

fn outer(a: vec4f, b: vec4f) -> mat4x4f { return mat4x4f(a.x * b, a.y * b, a.z * b, a.w * b); }

fn storeRow(part: i32, row: i32, firstColumn: i32, sums: vec4f) {
  for (var column = firstColumn; column < min(firstColumn + 4, args.columns); column++) {
    var value = args.scale * sums[column - firstColumn];
    if (args.otherScale != 0) {
      let beside = other[args.otherAt + part * args.otherNext + row * args.otherDown + column];
      value = select(value + args.otherScale * beside, select(0, value, beside > 0), args.finish == GATE);
    }
    if (args.finish == RELU) { value = max(value, 0); }
    out[args.outAt + part * args.outNext + row * args.outDown + column] = value;
  }
}

// It takes a copy, since sums that are indexed by a variable may not be kept in registers.
fn storeRows(part: i32, firstRow: i32, firstColumn: i32, sums: mat4x4f) {
  for (var row = firstRow; row < min(firstRow + 4, args.rows); row++) {
    storeRow(part, row, firstColumn, sums[row - firstRow]);
  }
}

@compute @workgroup_size(128)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
  let thread = i32(index);
  let part = i32(group.z);
  let corner = vec2i(group.xy) * TILE;
  let depth = min(args.depth, args.totalDepth - part * args.depth);
  let x = thread % 16;
  let y = thread / 16;
  let sumsColumns = args.finish == COLUMN_SUMS && corner.y == 0 && y == 0;
  var upper = mat4x4f();
  var lower = mat4x4f();
  var columnSums = vec4f();

  for (var start = 0; start < depth; start += SLAB) {
    for (var item = thread; item < SLAB * 16; item += 128) {
      let a = placeOf(item, args.leftAcross);
      let b = placeOf(item, args.rightDown);
      let fromLeft = fetchLeft(part, corner.y + 4 * a.y, min(start + a.x, depth - 1));
      let fromRight = fetchRight(part, corner.x + 4 * b.y, min(start + b.x, depth - 1));
      leftSlab[a.x][a.y] = select(vec4f(), fromLeft, start + a.x < depth);
      rightSlab[b.x][b.y] = select(vec4f(), fromRight, start + b.x < depth);
    }
    workgroupBarrier();
    for (var k = 0; k < SLAB; k++) {
      let b = rightSlab[k][x];
      upper += outer(leftSlab[k][2 * y], b);
      lower += outer(leftSlab[k][2 * y + 1], b);
    }
    if (sumsColumns) {
      for (var k = 0; k < SLAB; k++) { columnSums += rightSlab[k][x]; }
    }
    workgroupBarrier();
  }

  let row = corner.y + 8 * y;
  let column = corner.x + 4 * x;
  storeRows(part, row, column, upper);
  storeRows(part, row + 4, column, lower);
  if (sumsColumns) { storeRow(part, args.rows, column, columnSums); }
}`,
});

// oxfmt-ignore
export function multiply(device: Device, product: Product): void {
  const { out, left, right, shape: [rows, depth, columns], finish = FINISH.ADD, scale = 1, parts = 1 } = product;
  const { other = left, otherScale = product.other ? 1 : 0, totalDepth = parts * depth } = product;
  device.dispatch(
    PRODUCT,
    { left: left.buffer, right: right.buffer, other: other.buffer, out: out.buffer },
    {
      rows, depth, columns, totalDepth, finish, scale, otherScale,
      leftAt: left.at, leftDown: left.down, leftAcross: left.across, leftNext: left.next,
      rightAt: right.at, rightDown: right.down, rightAcross: right.across, rightNext: right.next,
      otherAt: other.at, otherDown: other.down, otherNext: other.next,
      outAt: out.at, outDown: out.down, outNext: out.next,
    },
    [Math.ceil(columns / TILE), Math.ceil(rows / TILE), parts],
    rows * totalDepth * columns,
  );
}
