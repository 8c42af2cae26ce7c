/** A compute shader, and what it is given. Its code defines `main`, and finds its numbers in `args`. */
export interface Kernel<
  Arg extends string = string,
  Read extends string = string,
  Write extends string = string,
> {
  /** Numbers that may differ in every dispatch. */
  readonly args: Readonly<Record<Arg, 'i32' | 'f32'>>;
  /** Buffers, each with its WGSL type. Every adapter takes eight, and none may be both read and written. */
  readonly reads: Readonly<Record<Read, string>>;
  readonly writes: Readonly<Record<Write, string>>;
  readonly code: string;
}

/** Infers the names of a kernel's numbers and buffers, so that a dispatch which lacks one does not compile. */
export function kernel<Arg extends string, Read extends string, Write extends string>(
  definition: Kernel<Arg, Read, Write>,
): Kernel<Arg, Read, Write> {
  return definition;
}

/** A kernel's whole source. Binding 0 is its numbers, and then come the buffers that it reads and that it writes. */
export function sourceOf({ args, reads, writes, code }: Kernel): string {
  const fields = Object.entries(args).map(([name, type]) => `${name}: ${type}`);
  const variables = [
    'var<uniform> args: Args',
    ...Object.entries(reads).map(([name, type]) => `var<storage, read> ${name}: ${type}`),
    ...Object.entries(writes).map(([name, type]) => `var<storage, read_write> ${name}: ${type}`),
  ];
  const bindings = variables.map((variable, index) => `@group(0) @binding(${index}) ${variable};`);
  return [`struct Args { ${fields.join(', ')} }`, ...bindings, code].join('\n');
}

/** WGSL constants. Whole numbers convert to any type, and others to `f32`. */
export function constants(values: Readonly<Record<string, number>>): string {
  return Object.entries(values)
    .map(([name, value]) => `const ${name} = ${value};`)
    .join('\n');
}

/** The threads of a workgroup, in the kernels that give each row or weight a thread. */
export const THREADS = 256;

export function groupsFor(threads: number): number {
  return Math.ceil(threads / THREADS);
}

/** WGSL that several kernels share. */
export const MATH = /* wgsl */ `
${constants({ THREADS })}
var<workgroup> terms: array<f32, THREADS>;

// The sum of every thread's term. A tree adds them in the same order in every run, which atomics would not.
fn workgroupSum(thread: i32, term: f32) -> f32 {
  terms[thread] = term;
  for (var half = THREADS / 2; half > 0; half /= 2) {
    workgroupBarrier();
    if (thread < half) { terms[thread] += terms[thread + half]; }
  }
  return workgroupUniformLoad(&terms[0]);
}

// WGSL leaves the result of an overflow open, hence the clamp.
fn sigmoid(logit: f32) -> f32 { return 1 / (1 + exp(-clamp(logit, -60, 60))); }
`;

/** The fields of WGSL structs, end to end: a list stands for `i32`s, and a `Float32Array` for `f32`s. */
export function words(fields: readonly (readonly number[] | Int32Array | Float32Array)[]): Int32Array {
  const all = new Int32Array(fields.reduce((length, field) => length + field.length, 0));
  let at = 0;
  for (const field of fields) {
    (field instanceof Float32Array ? new Float32Array(all.buffer) : all).set(field, at);
    at += field.length;
  }
  return all;
}

/** Each item's start, when they lie end to end, and then the end of the last. */
export function startsOf(lengths: readonly number[]): number[] {
  let end = 0;
  return [0, ...lengths.map((length) => (end += length))];
}

/** Adds up the rows of `columns` sums that the workgroups of a kernel have left. */
export function columnSums(rows: Float32Array, columns: number): number[] {
  const sums = Array.from({ length: columns }, () => 0);
  rows.forEach((value, at) => (sums[at % columns] += value));
  return sums;
}
