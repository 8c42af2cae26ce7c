// The step of ../ppo/optimizer.ts: a clipped mean gradient, Adam, and Muon on the hidden kernels.
import { type Block, blocksOf, EPSILON, muonLayers, muonScale, NEWTON_SCHULZ } from '../ppo/optimizer.js';
import { BETAS, type OptimizerState, type TrainerState } from '../state.js';
import type { Device } from './device.js';
import { constants, kernel, MATH, words } from './kernel.js';
import type { GpuNetwork } from './network.js';
import { type Matrix, matrix, multiply, transposed } from './product.js';

/**
 * Muon's matrices lie in one buffer, each padded with zeros to the size of the largest. That changes nothing in the
 * Newton-Schulz iteration, and lets one dispatch serve all the blocks.
 */
const SHARED = /* wgsl */ `
${MATH}
${constants({ EPSILON, BETA1: BETAS[0], BETA2: BETAS[1] })}
struct Block {
  kernel: i32, bias: i32, units: i32, firstColumn: i32, columns: i32,
  matrix: i32, paddedColumns: i32, scale: f32,
}

fn columnOf(block: Block, at: i32) -> i32 { return (at - block.kernel) % block.units - block.firstColumn; }

fn holds(block: Block, at: i32) -> bool {
  return at >= block.kernel && at < block.bias && columnOf(block, at) >= 0 && columnOf(block, at) < block.columns;
}

// Where a weight of the block lies among the matrices.
fn paddedIndex(block: Block, at: i32) -> i32 {
  return block.matrix + (at - block.kernel) / block.units * block.paddedColumns + columnOf(block, at);
}
`;

/** Updates the moments. It steps Adam's weights, and leaves the Nesterov momentum of Muon's in `matrices`. */
// oxfmt-ignore
const ADAM = kernel({
  args: {
    weights: 'i32', blocks: 'i32', rows: 'f32', maxNorm: 'f32', rate: 'f32',
    firstCorrection: 'f32', secondCorrection: 'f32',
  },
  reads: { gradient: 'array<f32>', squares: 'array<f32>', blocks: 'array<Block>' },
  writes: { weights: 'array<f32>', first: 'array<f32>', second: 'array<f32>', matrices: 'array<f32>' },
  code: /* wgsl */ `
${SHARED}
@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let norm = sqrt(workgroupSum(i32(id.x % THREADS), squares[id.x % THREADS])) / args.rows;
  let scale = args.maxNorm / max(norm, args.maxNorm) / args.rows;
  for (var at = i32(id.x); at < args.weights; at += THREADS * THREADS) {
    let slope = scale * gradient[at];
    let mean = BETA1 * first[at] + (1 - BETA1) * slope;
    let square = BETA2 * second[at] + (1 - BETA2) * slope * slope;
    first[at] = mean;
    second[at] = square;
    var block = 0;
    while (block < args.blocks && !holds(blocks[block], at)) { block++; }
    if (block < args.blocks) {
      matrices[paddedIndex(blocks[block], at)] = BETA1 * mean + (1 - BETA1) * slope;
    } else {
      weights[at] -= args.rate * mean / args.firstCorrection / (sqrt(square / args.secondCorrection) + EPSILON);
    }
  }
}`,
});

/** One workgroup scales one matrix to a norm of 1. */
const NORMALIZE = kernel({
  args: { size: 'i32' },
  reads: {},
  writes: { matrices: 'array<f32>' },
  code: /* wgsl */ `
${SHARED}
@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let start = i32(group.x) * args.size + i32(thread);
  let end = i32(group.x + 1) * args.size;
  var square = 0.0;
  for (var at = start; at < end; at += THREADS) { square += matrices[at] * matrices[at]; }
  let scale = 1 / (sqrt(workgroupSum(i32(thread), square)) + EPSILON);
  for (var at = start; at < end; at += THREADS) { matrices[at] *= scale; }
}`,
});

/** Steps Muon's weights. Each row of workgroups takes one block. */
const DESCEND = kernel({
  args: { rate: 'f32' },
  reads: { matrices: 'array<f32>', blocks: 'array<Block>' },
  writes: { weights: 'array<f32>' },
  code: /* wgsl */ `
${SHARED}
@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let block = blocks[id.y];
  for (var at = block.kernel + i32(id.x); at < block.bias; at += THREADS * THREADS) {
    if (holds(block, at)) { weights[at] -= args.rate * block.scale * matrices[paddedIndex(block, at)]; }
  }
}`,
});

export class GpuOptimizer {
  /** They live on the host, so a step that is only rehearsed advances them too. */
  readonly decays: Float32Array;
  private readonly maxNorm: number;
  private readonly weightCount: number;
  private readonly blocks: readonly Block[];
  /** The shape of a padded matrix. */
  private readonly rows: number;
  private readonly columns: number;
  private readonly buffers: Record<
    'first' | 'second' | 'blocks' | 'matrices' | 'spare' | 'gram' | 'factor',
    GPUBuffer
  >;

  constructor(
    private readonly device: Device,
    private readonly network: GpuNetwork,
    state: TrainerState,
  ) {
    const blocks = (this.blocks = muonLayers(state).flatMap(blocksOf));
    const rows = (this.rows = Math.max(0, ...blocks.map(({ layer }) => layer.inputs)));
    const columns = (this.columns = Math.max(0, ...blocks.map((block) => block.columns)));
    this.decays = Float32Array.from(state.optimizer.decays);
    this.maxNorm = state.config.ppo.maxGradientNorm;
    this.weightCount = state.weights.length;
    const described = blocks.map(({ layer, ...block }, index) => [
      [
        layer.kernel,
        layer.bias,
        layer.units,
        block.firstColumn,
        block.columns,
        index * rows * columns,
        columns,
      ],
      Float32Array.of(muonScale(layer)),
    ]);
    const matrices = (height: number): GPUBuffer =>
      device.buffer("Muon's matrices", blocks.length * height * columns);
    this.buffers = {
      first: device.buffer("Adam's moments", state.optimizer.firstMoment),
      second: device.buffer("Adam's moments", state.optimizer.secondMoment),
      blocks: device.buffer("Muon's blocks", words(described.flat())),
      matrices: matrices(rows),
      spare: matrices(rows),
      gram: matrices(columns),
      factor: matrices(columns),
    };
  }

  /** Updates the weights from the network's gradient, which is a sum over `rows` samples. */
  step(rows: number, rate: number): void {
    const { device, decays, maxNorm } = this;
    const { weights, gradient, squares, weightGroups } = this.network;
    const blocks = this.blocks.length;
    const corrections = { firstCorrection: 1 - decays[0], secondCorrection: 1 - decays[1] };
    const args = { weights: this.weightCount, blocks, rows, maxNorm, rate, ...corrections };
    device.dispatch(ADAM, { ...this.buffers, weights, gradient, squares }, args, [weightGroups]);
    BETAS.forEach((beta, index) => (decays[index] *= beta));
    if (blocks === 0) return;
    const matrices = this.orthogonalize();
    device.dispatch(DESCEND, { ...this.buffers, weights, matrices }, { rate }, [weightGroups, blocks]);
  }

  async save(): Promise<OptimizerState> {
    const [first, second] = await this.device.read(this.buffers.first, this.buffers.second);
    const [firstMoment, secondMoment] = [new Float32Array(first), new Float32Array(second)];
    return { firstMoment, secondMoment, decays: [this.decays[0], this.decays[1]] };
  }

  /** The Newton-Schulz iteration. It returns the buffer that holds the result. */
  private orthogonalize(): GPUBuffer {
    const { device, buffers, rows, columns } = this;
    const { rounds, a, b, c } = NEWTON_SCHULZ;
    const parts = this.blocks.length;
    device.dispatch(NORMALIZE, buffers, { size: rows * columns }, [parts]);
    const view = (buffer: GPUBuffer, height: number): Matrix => matrix(buffer, columns, 0, height * columns);
    const [gram, factor] = [view(buffers.gram, columns), view(buffers.factor, columns)];
    let [x, next] = [view(buffers.matrices, rows), view(buffers.spare, rows)];
    // oxfmt-ignore
    for (let round = 0; round < rounds; round++) {
      // X becomes a X + X (b G + c G²), where G is XᵀX.
      multiply(device, { out: gram, left: transposed(x), right: x, shape: [columns, rows, columns], parts });
      multiply(device, {
        out: factor, left: gram, right: gram, shape: [columns, columns, columns], parts,
        scale: c, other: gram, otherScale: b,
      });
      multiply(device, {
        out: next, left: x, right: factor, shape: [rows, columns, columns], parts,
        other: x, otherScale: a,
      });
      [x, next] = [next, x];
    }
    return x.buffer;
  }
}
