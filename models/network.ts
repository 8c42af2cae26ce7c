import { FLOAT, type Kernels, startKernels } from './kernels.js';

/** A dense layer, and where its weights lie in the flat list of all weights: the kernel, row by row, then the bias. */
export interface Layer {
  readonly inputs: number;
  readonly units: number;
  readonly kernel: number;
  readonly bias: number;
  readonly end: number;
}

/** `sizes` lists the inputs, each hidden layer and the outputs. */
export function layersOf(sizes: readonly number[]): Layer[] {
  let end = 0;
  return sizes.slice(1).map((units, index) => {
    const inputs = sizes[index];
    const kernel = end;
    const bias = kernel + inputs * units;
    end = bias + units;
    return { inputs, units, kernel, bias, end };
  });
}

export function weightCount(sizes: readonly number[]): number {
  return layersOf(sizes).reduce((_, layer) => layer.end, 0);
}

/** A network of either kind, for up to `capacity` rows at a time. Fill `inputs`, call `forward`, read `outputs`. */
export interface Network {
  readonly capacity: number;
  readonly inputs: Float32Array;
  readonly outputs: Float32Array;
  setWeights(weights: Float32Array): void;
  forward(rows: number): void;
}

/** A ReLU stack on the SIMD kernels. It gives what tfjs gives, without its cost for each call and without loading it. */
export class ReluNetwork implements Network {
  readonly weights: Float32Array;
  readonly inputs: Float32Array;
  readonly outputs: Float32Array;
  protected readonly layers: readonly Layer[];
  protected readonly kernels: Kernels;
  /** The addresses of the inputs and of each layer's results. */
  protected readonly activations: readonly number[];
  protected readonly weightsAddress: number;
  /** The arrays that a subclass asked for. */
  protected readonly extras: readonly Float32Array[];

  constructor(
    readonly sizes: readonly number[],
    readonly capacity = 1,
    extraLengths: readonly number[] = [],
  ) {
    const activationLengths = sizes.map((size) => size * capacity);
    const { kernels, arrays } = startKernels([weightCount(sizes), ...activationLengths, ...extraLengths]);
    const [weights, ...rest] = arrays;
    this.layers = layersOf(sizes);
    this.kernels = kernels;
    this.weights = weights;
    this.weightsAddress = weights.byteOffset;
    this.inputs = rest[0];
    this.outputs = rest[sizes.length - 1];
    this.activations = rest.slice(0, sizes.length).map((array) => array.byteOffset);
    this.extras = rest.slice(sizes.length);
  }

  setWeights(weights: Float32Array): void {
    this.weights.set(weights);
  }

  forward(rows: number): void {
    const { layers, activations, weightsAddress } = this;
    for (let index = 0; index < layers.length; index++) {
      const { inputs, units, kernel, bias } = layers[index];
      const floor = index < layers.length - 1 ? 0 : -Infinity;
      // oxfmt-ignore
      this.kernels.multiply(
        activations[index + 1], weightsAddress + bias * FLOAT, 0,
        activations[index], weightsAddress + kernel * FLOAT,
        rows, inputs, units, floor,
      );
    }
  }
}
