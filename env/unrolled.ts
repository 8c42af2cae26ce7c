// The linear algebra of a profile, written out for ten cues. V8 unrolls no loop, and loops this short cost more than
// their arithmetic. A symmetric matrix is stored as its lower triangle, row by row, from `m[at]` on.

/** Writes M x to `out`, and returns xᵀ M x. */
// oxfmt-ignore
export function multiplySymmetric(m: Float32Array, at: number, x: Float64Array, out: Float64Array): number {
  const x0 = x[0], x1 = x[1], x2 = x[2], x3 = x[3], x4 = x[4],
    x5 = x[5], x6 = x[6], x7 = x[7], x8 = x[8], x9 = x[9];
  const a0 = m[at++];
  const b0 = m[at++], b1 = m[at++];
  const c0 = m[at++], c1 = m[at++], c2 = m[at++];
  const d0 = m[at++], d1 = m[at++], d2 = m[at++], d3 = m[at++];
  const e0 = m[at++], e1 = m[at++], e2 = m[at++], e3 = m[at++], e4 = m[at++];
  const f0 = m[at++], f1 = m[at++], f2 = m[at++], f3 = m[at++], f4 = m[at++], f5 = m[at++];
  const g0 = m[at++], g1 = m[at++], g2 = m[at++], g3 = m[at++], g4 = m[at++], g5 = m[at++], g6 = m[at++];
  const h0 = m[at++], h1 = m[at++], h2 = m[at++], h3 = m[at++], h4 = m[at++], h5 = m[at++], h6 = m[at++],
    h7 = m[at++];
  const i0 = m[at++], i1 = m[at++], i2 = m[at++], i3 = m[at++], i4 = m[at++], i5 = m[at++], i6 = m[at++],
    i7 = m[at++], i8 = m[at++];
  const j0 = m[at++], j1 = m[at++], j2 = m[at++], j3 = m[at++], j4 = m[at++], j5 = m[at++], j6 = m[at++],
    j7 = m[at++], j8 = m[at++], j9 = m[at];
  out[0] = a0 * x0 + b0 * x1 + c0 * x2 + d0 * x3 + e0 * x4 + f0 * x5 + g0 * x6 + h0 * x7 + i0 * x8 + j0 * x9;
  out[1] = b0 * x0 + b1 * x1 + c1 * x2 + d1 * x3 + e1 * x4 + f1 * x5 + g1 * x6 + h1 * x7 + i1 * x8 + j1 * x9;
  out[2] = c0 * x0 + c1 * x1 + c2 * x2 + d2 * x3 + e2 * x4 + f2 * x5 + g2 * x6 + h2 * x7 + i2 * x8 + j2 * x9;
  out[3] = d0 * x0 + d1 * x1 + d2 * x2 + d3 * x3 + e3 * x4 + f3 * x5 + g3 * x6 + h3 * x7 + i3 * x8 + j3 * x9;
  out[4] = e0 * x0 + e1 * x1 + e2 * x2 + e3 * x3 + e4 * x4 + f4 * x5 + g4 * x6 + h4 * x7 + i4 * x8 + j4 * x9;
  out[5] = f0 * x0 + f1 * x1 + f2 * x2 + f3 * x3 + f4 * x4 + f5 * x5 + g5 * x6 + h5 * x7 + i5 * x8 + j5 * x9;
  out[6] = g0 * x0 + g1 * x1 + g2 * x2 + g3 * x3 + g4 * x4 + g5 * x5 + g6 * x6 + h6 * x7 + i6 * x8 + j6 * x9;
  out[7] = h0 * x0 + h1 * x1 + h2 * x2 + h3 * x3 + h4 * x4 + h5 * x5 + h6 * x6 + h7 * x7 + i7 * x8 + j7 * x9;
  out[8] = i0 * x0 + i1 * x1 + i2 * x2 + i3 * x3 + i4 * x4 + i5 * x5 + i6 * x6 + i7 * x7 + i8 * x8 + j8 * x9;
  out[9] = j0 * x0 + j1 * x1 + j2 * x2 + j3 * x3 + j4 * x4 + j5 * x5 + j6 * x6 + j7 * x7 + j8 * x8 + j9 * x9;
  return out[0] * x0 + out[1] * x1 + out[2] * x2 + out[3] * x3 + out[4] * x4 +
    out[5] * x5 + out[6] * x6 + out[7] * x7 + out[8] * x8 + out[9] * x9;
}

/** Subtracts `factor` × x xᵀ from M. */
// oxfmt-ignore
export function subtractOuter(m: Float32Array, at: number, factor: number, x: Float64Array): void {
  const x0 = x[0], x1 = x[1], x2 = x[2], x3 = x[3], x4 = x[4],
    x5 = x[5], x6 = x[6], x7 = x[7], x8 = x[8], x9 = x[9];
  const f0 = factor * x0;
  m[at++] -= f0 * x0;
  const f1 = factor * x1;
  m[at++] -= f1 * x0; m[at++] -= f1 * x1;
  const f2 = factor * x2;
  m[at++] -= f2 * x0; m[at++] -= f2 * x1; m[at++] -= f2 * x2;
  const f3 = factor * x3;
  m[at++] -= f3 * x0; m[at++] -= f3 * x1; m[at++] -= f3 * x2; m[at++] -= f3 * x3;
  const f4 = factor * x4;
  m[at++] -= f4 * x0; m[at++] -= f4 * x1; m[at++] -= f4 * x2; m[at++] -= f4 * x3; m[at++] -= f4 * x4;
  const f5 = factor * x5;
  m[at++] -= f5 * x0; m[at++] -= f5 * x1; m[at++] -= f5 * x2; m[at++] -= f5 * x3; m[at++] -= f5 * x4;
  m[at++] -= f5 * x5;
  const f6 = factor * x6;
  m[at++] -= f6 * x0; m[at++] -= f6 * x1; m[at++] -= f6 * x2; m[at++] -= f6 * x3; m[at++] -= f6 * x4;
  m[at++] -= f6 * x5; m[at++] -= f6 * x6;
  const f7 = factor * x7;
  m[at++] -= f7 * x0; m[at++] -= f7 * x1; m[at++] -= f7 * x2; m[at++] -= f7 * x3; m[at++] -= f7 * x4;
  m[at++] -= f7 * x5; m[at++] -= f7 * x6; m[at++] -= f7 * x7;
  const f8 = factor * x8;
  m[at++] -= f8 * x0; m[at++] -= f8 * x1; m[at++] -= f8 * x2; m[at++] -= f8 * x3; m[at++] -= f8 * x4;
  m[at++] -= f8 * x5; m[at++] -= f8 * x6; m[at++] -= f8 * x7; m[at++] -= f8 * x8;
  const f9 = factor * x9;
  m[at++] -= f9 * x0; m[at++] -= f9 * x1; m[at++] -= f9 * x2; m[at++] -= f9 * x3; m[at++] -= f9 * x4;
  m[at++] -= f9 * x5; m[at++] -= f9 * x6; m[at++] -= f9 * x7; m[at++] -= f9 * x8; m[at] -= f9 * x9;
}
