import { decodeBase64 } from '../input/bytes.js';
import { KERNELS } from './embedded/kernels.js';

/** The exports of `assembly/kernels.ts`, which documents them. */
export interface Kernels {
  prepare(): void;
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

let compiled: WebAssembly.Module | undefined;

function footprint(length: number): number {
  return (Math.ceil((length * FLOAT) / LINE) + 1) * LINE;
}

/** Starts the kernels on a memory of their own, which holds one array of each length and is freed with them. */
export function startKernels(lengths: readonly number[]): { kernels: Kernels; arrays: Float32Array[] } {
  compiled ??= new WebAssembly.Module(decodeBase64(KERNELS));
  // The kernels' scratch space comes first.
  let address = SCRATCH_BYTES;
  const bytes = lengths.reduce((sum, length) => sum + footprint(length), address);
  const memory = new WebAssembly.Memory({ initial: Math.ceil(bytes / PAGE) });
  const { exports } = new WebAssembly.Instance(compiled, { env: { memory } });
  const arrays = lengths.map((length) => {
    const array = new Float32Array(memory.buffer, address, length);
    address += footprint(length);
    return array;
  });
  const kernels = exports as unknown as Kernels;
  kernels.prepare();
  return { kernels, arrays };
}
