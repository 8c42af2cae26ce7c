import { type Layer, layersOf } from '../../models/network.js';
import { type Device, MAX_WORK } from './device.js';
import { groupsFor, kernel, MATH, THREADS } from './kernel.js';
import { FINISH, type Matrix, matrix, multiply, transposed } from './product.js';

/** More rows than this in one pass would gain nothing, and a dispatch takes at most 65,535 workgroups. */
const MAX_CAPACITY = 2 ** 15;
/** A layer has too few tiles to fill a GPU, so its gradient is summed in parts of the rows, at least this long. */
const MIN_PART_ROWS = 128;
const MAX_PARTS = 128;
const MAX_PARTS_WORDS = 2 ** 23;

/** Adds up the parts in their order. Each workgroup also leaves its share of the squared norm. */
const ADD_PARTS = kernel({
  args: { weights: 'i32', parts: 'i32', keep: 'f32' },
  reads: { parts: 'array<f32>' },
  writes: { gradient: 'array<f32>', squares: 'array<f32>' },
  code: /* wgsl */ `
${MATH}
@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  var square = 0.0;
  for (var at = i32(id.x); at < args.weights; at += THREADS * THREADS) {
    var sum = args.keep * gradient[at];
    for (var part = 0; part < args.parts; part++) { sum += parts[part * args.weights + at]; }
    gradient[at] = sum;
    square += sum * sum;
  }
  let total = workgroupSum(i32(id.x % THREADS), square);
  if (id.x % THREADS == 0) { squares[id.x / THREADS] = total; }
}`,
});

/** The learner's network: `TrainableNetwork` on the GPU, for up to `capacity` rows at a time. */
export class GpuNetwork {
  readonly capacity: number;
  readonly weights: GPUBuffer;
  /** The sum over the rows of a minibatch, flat like the weights. */
  readonly gradient: GPUBuffer;
  /** `THREADS` numbers that add up to the gradient's squared norm. */
  readonly squares: GPUBuffer;
  /** Fill it before `backward`. */
  readonly outputGradient: GPUBuffer;
  /** The workgroups of a kernel whose threads step through the weights by `THREADS` × `THREADS`. */
  readonly weightGroups: number;
  private readonly layers: readonly Layer[];
  private readonly weightCount: number;
  /** The results of each hidden layer, and the gradients of the results of every layer. */
  private readonly activations: readonly Matrix[];
  private readonly deltas: readonly Matrix[];
  private readonly maxParts: number;
  private readonly parts: GPUBuffer;

  /** `rows` is the most that it will be asked for. */
  constructor(
    private readonly device: Device,
    sizes: readonly number[],
    weights: Float32Array,
    rows: number,
  ) {
    this.layers = layersOf(sizes);
    this.weightCount = weights.length;
    this.weightGroups = Math.min(THREADS, groupsFor(weights.length));
    const fitting = Math.min(MAX_WORK / weights.length, device.maxWords / Math.max(...sizes));
    this.capacity = Math.min(rows, MAX_CAPACITY, Math.floor(fitting));
    const mostParts = Math.min(MAX_PARTS, this.capacity / MIN_PART_ROWS, MAX_PARTS_WORDS / weights.length);
    this.maxParts = Math.ceil(mostParts);
    const results = ({ units }: Layer): Matrix =>
      matrix(device.buffer("a layer's results", this.capacity * units), units);
    this.weights = device.buffer('the weights', weights);
    this.gradient = device.buffer('the gradient', weights.length);
    this.parts = device.buffer("the gradient's parts", this.maxParts * weights.length);
    this.squares = device.buffer("the gradient's norm", THREADS);
    this.activations = this.layers.slice(0, -1).map(results);
    this.deltas = this.layers.map(results);
    this.outputGradient = this.deltas[this.deltas.length - 1].buffer;
  }

  forward(rows: number, input: Matrix, output: Matrix): void {
    const { weights, activations } = this;
    this.layers.forEach(({ inputs, units, kernel, bias }, index) => {
      multiply(this.device, {
        out: activations[index] ?? output,
        left: activations[index - 1] ?? input,
        right: matrix(weights, units, kernel),
        shape: [rows, inputs, units],
        other: matrix(weights, 0, bias),
        finish: index < activations.length ? FINISH.RELU : FINISH.ADD,
      });
    });
  }

  /** Follows `forward` on the same input. The rows' gradient replaces `gradient`, or with `adds` is added to it. */
  backward(rows: number, input: Matrix, adds: boolean): void {
    const { device, activations, deltas, weightCount } = this;
    const partRows = Math.max(MIN_PART_ROWS, Math.ceil(rows / this.maxParts));
    const parts = Math.ceil(rows / partRows);
    const inParts = (source: Matrix): Matrix => ({ ...source, next: partRows * source.down });
    for (let index = this.layers.length - 1; index >= 0; index--) {
      const { inputs, units, kernel } = this.layers[index];
      const below = activations[index - 1] ?? input;
      multiply(device, {
        out: matrix(this.parts, units, kernel, weightCount),
        left: transposed(inParts(below)),
        right: inParts(deltas[index]),
        shape: [inputs, partRows, units],
        finish: FINISH.COLUMN_SUMS,
        parts,
        totalDepth: rows,
      });
      if (index === 0) break;
      multiply(device, {
        out: deltas[index - 1],
        left: deltas[index],
        right: transposed(matrix(this.weights, units, kernel)),
        shape: [rows, units, inputs],
        other: below,
        finish: FINISH.GATE,
      });
    }
    device.dispatch(
      ADD_PARTS,
      { parts: this.parts, gradient: this.gradient, squares: this.squares },
      { weights: weightCount, parts, keep: +adds },
      [this.weightGroups],
    );
  }
}
