import { topologyOf } from '../../models/dense-stack.js';
import { FLOAT, type Kernels, startKernels } from '../../models/kernels.js';
import { headLayers } from '../../models/last-layers.js';
import type { Layer } from '../../models/network.js';
import { ownersOf, sizeOf } from '../../models/topology.js';
import { architectureIn, BETAS, type OptimizerState, type TrainerState } from '../state.js';
import { meet, type Team } from './team.js';
import { type Treatment, treatmentsOf } from './treatments.js';

export const EPSILON = 1e-7;

/** Muon's quintic, which drives every singular value toward 1 (Jordan et al., 2024). */
export const NEWTON_SCHULZ = { rounds: 5, a: 3.4445, b: -4.775, c: 2.0315 } as const;

/** The iteration's cost grows with the cube of a matrix's width, so a wider kernel is split into blocks of columns. */
const MAX_BLOCK_WIDTH = 128;

/** The columns of a layer's kernel that Muon takes as one matrix. */
export interface Block {
  readonly layer: Layer;
  readonly firstColumn: number;
  readonly columns: number;
}

/** The width of a layer's blocks, of which the last may be narrower. */
function blockWidth({ units }: Layer): number {
  return Math.ceil(units / Math.ceil(units / MAX_BLOCK_WIDTH));
}

export function blocksOf(layer: Layer): Block[] {
  const width = blockWidth(layer);
  const blocks: Block[] = [];
  for (let firstColumn = 0; firstColumn < layer.units; firstColumn += width)
    blocks.push({ layer, firstColumn, columns: Math.min(width, layer.units - firstColumn) });
  return blocks;
}

/** Makes Muon's step about as large as Adam's, so that one rate suits both, and as large in blocks as whole. */
export function muonScale(layer: Layer): number {
  const { inputs, units } = layer;
  return 0.2 * Math.sqrt((units * Math.max(inputs, blockWidth(layer))) / Math.max(inputs, units));
}

/** The kernels that Muon updates: all but the heads', a convolution's as a matrix of filters. The rest is Adam's. */
export function muonLayers(state: TrainerState): Layer[] {
  if (state.config.ppo.optimizer !== 'muon') return [];
  const topology = topologyOf(architectureIn(state));
  const [owners, heads] = [ownersOf(topology), headLayers(topology)];
  let end = 0;
  return topology.tensors.flatMap((tensor, at): Layer[] => {
    const [kernel, units] = [end, tensor.shape[tensor.shape.length - 1]];
    end += sizeOf(tensor);
    return tensor.name.endsWith('kernel') && !heads.includes(owners[at])
      ? [{ inputs: sizeOf(tensor) / units, units, kernel, bias: end, end }]
      : [];
  });
}

function normOf(values: Float32Array): number {
  let squares = 0;
  for (let at = 0; at < values.length; at++) squares += values[at] * values[at];
  return Math.sqrt(squares);
}

/** The Newton-Schulz iteration for one block: it turns a matrix into a nearly orthogonal one of the same directions. */
export class Orthogonalizer {
  private readonly kernels: Kernels;
  private readonly arrays: Float32Array[];

  constructor(private readonly block: Block) {
    const { layer, columns } = block;
    const [matrix, square] = [layer.inputs * columns, columns * columns];
    ({ kernels: this.kernels, arrays: this.arrays } = startKernels([
      matrix,
      matrix,
      square,
      square,
      columns,
    ]));
  }

  /** Reads the block from `directions` and writes it to `out`. Both are flat like the weights. */
  // oxfmt-ignore
  apply(directions: Float32Array, out: Float32Array): void {
    const { kernels } = this;
    const { layer, firstColumn, columns } = this.block;
    const { inputs } = layer;
    const startOf = (row: number): number => layer.kernel + row * layer.units + firstColumn;
    const { rounds, a, b, c } = NEWTON_SCHULZ;
    let [x, next] = this.arrays;
    const [gram, factor, zeros] = this.arrays.slice(2).map((array) => array.byteOffset);
    for (let row = 0; row < inputs; row++) x.set(directions.subarray(startOf(row), startOf(row) + columns), row * columns);
    kernels.mix(x.byteOffset, x.byteOffset, 1 / (normOf(x) + EPSILON), x.byteOffset, 0, x.length);
    for (let round = 0; round < rounds; round++) {
      // X becomes a X + X (b G + c G²), where G is XᵀX.
      kernels.transpose(next.byteOffset, x.byteOffset, inputs, columns);
      kernels.multiply(gram, zeros, 0, next.byteOffset, x.byteOffset, columns, inputs, columns, -Infinity);
      kernels.multiply(factor, zeros, 0, gram, gram, columns, columns, columns, -Infinity);
      kernels.mix(factor, gram, b, factor, c, columns * columns);
      kernels.multiply(next.byteOffset, zeros, 0, x.byteOffset, factor, inputs, columns, columns, -Infinity);
      kernels.mix(next.byteOffset, x.byteOffset, a, next.byteOffset, 1, x.length);
      [x, next] = [next, x];
    }
    kernels.mix(x.byteOffset, x.byteOffset, muonScale(layer), x.byteOffset, 0, x.length);
    for (let row = 0; row < inputs; row++) out.set(x.subarray(row * columns, (row + 1) * columns), startOf(row));
  }
}

/** Adam, or Muon beside it, on the SIMD kernels. Every thread of a team takes the same step. */
export class Optimizer {
  readonly weights: Float32Array;
  private readonly kernels: Kernels;
  private readonly firstMoment: Float32Array;
  private readonly secondMoment: Float32Array;
  private readonly gradient: Float32Array;
  private readonly part: Float32Array;
  /** What a step subtracts from the weights, at a rate of 1. */
  private readonly directions: Float32Array;
  private readonly decays: Float32Array;
  private readonly muonLayers: readonly Layer[];
  /** For this thread's share of the blocks. */
  private readonly orthogonalizers: readonly Orthogonalizer[];
  private readonly treatments: readonly Treatment[];
  private readonly maxNorm: number;

  constructor(
    state: TrainerState,
    private readonly team: Team,
  ) {
    const { length } = state.weights;
    const { kernels, arrays } = startKernels([length, length, length, length, length, length]);
    this.kernels = kernels;
    [this.weights, this.firstMoment, this.secondMoment, this.directions, this.gradient, this.part] = arrays;
    this.weights.set(state.weights);
    this.firstMoment.set(state.optimizer.firstMoment);
    this.secondMoment.set(state.optimizer.secondMoment);
    this.decays = Float32Array.from(state.optimizer.decays);
    this.muonLayers = muonLayers(state);
    this.orthogonalizers = this.muonLayers
      .flatMap(blocksOf)
      .filter((_, index) => index % team.threads === team.thread)
      .map((block) => new Orthogonalizer(block));
    this.treatments = treatmentsOf(topologyOf(architectureIn(state)));
    this.maxNorm = state.config.ppo.maxGradientNorm;
  }

  /**
   * Takes the mean over `rows` samples of the shards' sums, adds the weights' penalties, and clips its norm.
   * The parts are always added in their order, on which a floating-point sum depends.
   */
  setGradient(parts: readonly Float32Array[], rows: number): void {
    const { gradient, part, weights } = this;
    gradient.fill(0);
    for (const sums of parts) {
      part.set(sums);
      this.kernels.mix(gradient.byteOffset, gradient.byteOffset, 1, part.byteOffset, 1 / rows, part.length);
    }
    for (const { start, end, isFrozen, l1, l2 } of this.treatments) {
      if (isFrozen) gradient.fill(0, start, end);
      else if (l1 || l2)
        for (let at = start; at < end; at++)
          gradient[at] += l1 * Math.sign(weights[at]) + 2 * l2 * weights[at];
    }
    const scale = this.maxNorm / normOf(gradient);
    if (scale < 1) for (let at = 0; at < weights.length; at++) gradient[at] *= scale;
  }

  /** Updates the weights. It returns once all the team has read the gradients. */
  // oxfmt-ignore
  step(learningRate: number): void {
    const { kernels, decays, team } = this;
    const { length } = this.weights;
    const [weights, first, second, directions, gradient] =
      [this.weights, this.firstMoment, this.secondMoment, this.directions, this.gradient].map((array) => array.byteOffset);
    kernels.mix(first, first, BETAS[0], gradient, 1 - BETAS[0], length);
    kernels.adam(directions, first, second, gradient, length, BETAS[1], 1 - BETAS[1], 1 - decays[0], 1 - decays[1], EPSILON);
    for (const { kernel, bias } of this.muonLayers) {
      // Nesterov momentum, for which Adam's first moment serves.
      const at = kernel * FLOAT;
      kernels.mix(directions + at, first + at, BETAS[0], gradient + at, 1 - BETAS[0], bias - kernel);
    }
    for (const orthogonalizer of this.orthogonalizers) orthogonalizer.apply(this.directions, team.directions);
    meet(team);
    for (const { kernel, bias } of this.muonLayers) this.directions.set(team.directions.subarray(kernel, bias), kernel);
    kernels.mix(weights, weights, 1, directions, -learningRate, length);
    BETAS.forEach((beta, index) => (decays[index] *= beta));
  }

  save(): OptimizerState {
    const { firstMoment, secondMoment, decays } = this;
    return {
      firstMoment: firstMoment.slice(),
      secondMoment: secondMoment.slice(),
      decays: [decays[0], decays[1]],
    };
  }
}
