import { FLOAT, type Kernels, startKernels } from '../../models/kernels.js';

/** Adds up the shards' gradients while the other threads wait, so it runs on the SIMD kernels. */
export class GradientSum {
  private readonly kernels: Kernels;
  private readonly parts: Float32Array;
  private readonly factors: Float32Array;
  private readonly sum: Float32Array;
  private readonly zeros: number;
  private readonly terms: number;

  constructor(shards: number, length: number) {
    const { kernels, arrays } = startKernels([shards * length, shards, length, length, 2 * (shards + 1)]);
    this.kernels = kernels;
    [this.parts, this.factors, this.sum] = arrays;
    [this.zeros, this.terms] = arrays.slice(3).map((array) => array.byteOffset);
  }

  /** `factor` times the sum of `parts`. They are always added in their order, on which a floating-point sum depends. */
  of(parts: readonly Float32Array[], factor: number): Float32Array {
    const { sum, factors } = this;
    parts.forEach((part, shard) => this.parts.set(part, shard * sum.length));
    factors.fill(factor);
    // oxfmt-ignore
    this.kernels.multiply(
      sum.byteOffset, this.zeros, 0,
      factors.byteOffset, 0, FLOAT, this.parts.byteOffset,
      1, parts.length, sum.length, -Infinity, this.terms,
    );
    return sum;
  }
}

/** Scales `gradient` down, in place, if it is longer than `limit`. */
export function clipNorm(gradient: Float32Array, limit: number): Float32Array {
  let squares = 0;
  for (let at = 0; at < gradient.length; at++) squares += gradient[at] * gradient[at];
  const scale = limit / Math.sqrt(squares);
  if (scale < 1) for (let at = 0; at < gradient.length; at++) gradient[at] *= scale;
  return gradient;
}
