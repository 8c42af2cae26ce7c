import { FLOAT, type Kernels, type Smooth, startKernels } from './kernels.js';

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

/** What the kernels can apply to a layer's sums. */
export type KernelActivation = 'linear' | 'relu' | Smooth;

export function isSmooth(activation: KernelActivation): activation is Smooth {
  return activation !== 'linear' && activation !== 'relu';
}

/** The activations of a ReLU stack, whose last layer is linear. */
export function reluActivations(sizes: readonly number[]): KernelActivation[] {
  return sizes.slice(1).map((_, index, { length }) => (index < length - 1 ? 'relu' : 'linear'));
}

/** Dense layers on the SIMD kernels. They give what tfjs gives, without its cost for each call and without loading it. */
export class DenseNetwork implements Network {
  readonly weights: Float32Array;
  readonly inputs: Float32Array;
  readonly outputs: Float32Array;
  protected readonly layers: readonly Layer[];
  protected readonly kernels: Kernels;
  /** The addresses of the inputs and of each layer's results. */
  protected readonly signals: readonly number[];
  /** The address of each smooth activation's derivatives, by layer. */
  protected readonly slopes: readonly number[];
  protected readonly weightsAddress: number;
  /** The arrays that a subclass asked for. */
  protected readonly extras: readonly Float32Array[];

  constructor(
    readonly sizes: readonly number[],
    readonly capacity = 1,
    protected readonly activations: readonly KernelActivation[] = reluActivations(sizes),
    extraLengths: readonly number[] = [],
  ) {
    const lengths = sizes.map((size) => size * capacity);
    const slopeLengths = activations.map((name, index) => (isSmooth(name) ? lengths[index + 1] : 0));
    const { kernels, arrays } = startKernels([
      weightCount(sizes),
      ...lengths,
      ...slopeLengths,
      ...extraLengths,
    ]);
    const [weights, ...signals] = arrays.splice(0, 1 + sizes.length);
    this.layers = layersOf(sizes);
    this.kernels = kernels;
    this.weights = weights;
    this.weightsAddress = weights.byteOffset;
    this.inputs = signals[0];
    this.outputs = signals[sizes.length - 1];
    this.signals = signals.map((array) => array.byteOffset);
    this.slopes = arrays.splice(0, activations.length).map((array) => array.byteOffset);
    this.extras = arrays;
  }

  setWeights(weights: Float32Array): void {
    this.weights.set(weights);
  }

  forward(rows: number): void {
    const { kernels, layers, signals, weightsAddress } = this;
    for (let index = 0; index < layers.length; index++) {
      const { inputs, units, kernel, bias } = layers[index];
      const activation = this.activations[index];
      // oxfmt-ignore
      kernels.multiply(
        signals[index + 1], weightsAddress + bias * FLOAT, 0,
        signals[index], weightsAddress + kernel * FLOAT,
        rows, inputs, units, activation === 'relu' ? 0 : -Infinity,
      );
      if (isSmooth(activation)) kernels[activation](signals[index + 1], this.slopes[index], rows * units);
    }
  }
}
