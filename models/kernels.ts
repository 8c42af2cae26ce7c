import { decodeBase64 } from '../input/bytes.js';
import { KERNELS } from './embedded/kernels.js';

/** The activations that have a kernel of their own, by their names in tfjs. ReLU is part of the product. */
export const SMOOTH = ['tanh', 'elu', 'swish'] as const;
export type Smooth = (typeof SMOOTH)[number];

/** The exports of `assembly/kernels.ts`, which documents them. */
export interface Kernels extends Record<Smooth, (values: number, slopes: number, count: number) => void> {
  // oxfmt-ignore
  multiply(
    out: number, start: number, startStride: number,
    left: number, right: number,
    rows: number, inner: number, columns: number, floor: number,
  ): void;
  mix(out: number, left: number, leftFactor: number, right: number, rightFactor: number, count: number): void;
  // oxfmt-ignore
  adam(
    out: number, first: number, second: number, gradient: number, count: number,
    keep: number, gain: number, firstCorrection: number, secondCorrection: number, epsilon: number,
  ): void;
  gate(gradient: number, activations: number, count: number): void;
  scale(gradient: number, slopes: number, count: number): void;
  transpose(out: number, matrix: number, rows: number, columns: number): void;
}

export const FLOAT = Float32Array.BYTES_PER_ELEMENT;
const PAGE = 65_536;
/** Arrays start on cache lines, with a line to spare between them for the kernels' reads past a row's end. */
const LINE = 64;

/** What the kernels keep for themselves: 256 bytes of shuffles, and two lists of 1,040 words. */
const SCRATCH_BYTES = 256 + 2 * 1040 * FLOAT;

let compiled: WebAssembly.Module | null | undefined;

function footprint(length: number): number {
  return (Math.ceil((length * FLOAT) / LINE) + 1) * LINE;
}

/** Some runtimes have no WebAssembly or no SIMD, and some pages and hosts forbid compiling it. */
function compile(): WebAssembly.Module | null {
  try {
    return new WebAssembly.Module(decodeBase64(KERNELS));
  } catch {
    return null;
  }
}

function needsWebAssembly(): never {
  throw new Error('training needs WebAssembly with SIMD, which this runtime lacks or forbids');
}

const { fround } = Math;
const plus = (left: number, right: number): number => fround(left + fround(right));
const times = (left: number, right: number): number => fround(left * fround(right));

function expm1(exponent: number): number {
  const x = Math.max(exponent, -20);
  const rounder = 1.5 * 2 ** 23 + 127;
  const n = plus(times(x, Math.LOG2E), rounder) - rounder;
  const r = plus(x, -times(n, Math.LN2));
  const square = times(r, r);
  const middle = times(square, plus(times(r, 1 / 6), 1 / 2));
  const high = plus(plus(times(r, 1 / 120), 1 / 24), times(square, 1 / 720));
  const series = plus(plus(r, middle), times(times(square, square), high));
  const power = 1 / (1 << -n);
  return plus(times(power, series), power - 1);
}

/** All that a forward pass needs, in plain JavaScript: the same bits, only slower. */
function plainKernels(floats: Float32Array): Kernels {
  const each = (activate: (x: number) => number) => (values: number, _: number, count: number) => {
    for (let at = values / FLOAT; at < values / FLOAT + count; at++) floats[at] = activate(floats[at]);
  };
  return {
    multiply(out, start, startStride, left, right, rows, inner, columns, floor) {
      for (let row = 0; row < rows; row++) {
        const sums = floats.subarray(out / FLOAT + row * columns).subarray(0, columns);
        sums.set(floats.subarray((start + row * startStride) / FLOAT).subarray(0, columns));
        for (let term = 0; term < inner; term++) {
          const item = floats[left / FLOAT + row * inner + term];
          if (item === 0) continue;
          const from = right / FLOAT + term * columns;
          for (let column = 0; column < columns; column++)
            sums[column] += fround(item * floats[from + column]);
        }
        for (let column = 0; column < columns; column++) if (sums[column] < floor) sums[column] = floor;
      }
    },
    tanh: each((x) => {
      const m = expm1(-2 * Math.abs(x));
      return (Math.sign(x) * -m) / fround(m + 2);
    }),
    elu: each((x) => (x > 0 ? x : expm1(x))),
    swish: each((x) => {
      const e = fround(expm1(-Math.abs(x)) + 1);
      return x * fround((x < 0 ? e : 1) / fround(e + 1));
    }),
    mix: needsWebAssembly,
    adam: needsWebAssembly,
    gate: needsWebAssembly,
    scale: needsWebAssembly,
    transpose: needsWebAssembly,
  };
}

function instantiate(bytes: number): { kernels: Kernels; buffer: ArrayBuffer } {
  if (compiled === undefined) compiled = compile();
  if (compiled === null) {
    const buffer = new ArrayBuffer(bytes);
    return { kernels: plainKernels(new Float32Array(buffer)), buffer };
  }
  const memory = new WebAssembly.Memory({ initial: Math.ceil(bytes / PAGE) });
  const { exports } = new WebAssembly.Instance(compiled, { env: { memory } });
  const kernels = exports as unknown as Kernels & { prepare(): void };
  kernels.prepare();
  return { kernels, buffer: memory.buffer };
}

/** Starts the kernels on a memory of their own, which holds one array of each length and is freed with them. */
export function startKernels(lengths: readonly number[]): { kernels: Kernels; arrays: Float32Array[] } {
  let address = SCRATCH_BYTES;
  const { kernels, buffer } = instantiate(lengths.reduce((sum, length) => sum + footprint(length), address));
  const arrays = lengths.map((length) => {
    const array = new Float32Array(buffer, address, length);
    address += footprint(length);
    return array;
  });
  return { kernels, arrays };
}
