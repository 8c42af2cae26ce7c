import { decodeBase64 } from '../input/bytes.js';
import { KERNELS } from './embedded/kernels.js';

/** The exports of `assembly/kernels.ts`, which documents them. */
export interface Kernels {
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

/** All that a forward pass needs, in plain JavaScript: the same bits, only slower. */
function plainKernels(floats: Float32Array): Kernels {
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
            sums[column] += Math.fround(item * floats[from + column]);
        }
        for (let column = 0; column < columns; column++) if (sums[column] < floor) sums[column] = floor;
      }
    },
    mix: needsWebAssembly,
    adam: needsWebAssembly,
    gate: needsWebAssembly,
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
