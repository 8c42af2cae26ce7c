import { FLOAT } from './kernels.js';
import { DenseNetwork, isSmooth, type KernelActivation, type Network, weightCount } from './network.js';

/** A network of either kind with a backward pass. */
export interface Trainable extends Network {
  /** The sum of the gradients of every `differentiate` since it was last cleared, flat like the weights. */
  readonly gradient: Float32Array;
  readonly outputGradient: Float32Array;
  /** A forward pass, then `writeOutputGradient`, which reads `outputs`, and then a backward pass. */
  differentiate(rows: number, writeOutputGradient: () => void): void;
}

export class TrainableNetwork extends DenseNetwork implements Trainable {
  readonly gradient: Float32Array;
  readonly outputGradient: Float32Array;
  /** Each layer's kernel, transposed, at its place in the list of weights. */
  private readonly transposed: number;
  private readonly zeros: number;
  private readonly ones: number;
  /** Room for a layer's inputs, transposed. */
  private readonly columns: number;
  /** The address of the gradient of each layer's results. */
  private readonly deltas: readonly number[];

  constructor(sizes: readonly number[], capacity: number, activations?: readonly KernelActivation[]) {
    const count = weightCount(sizes);
    super(sizes, capacity, activations, [
      count,
      count,
      Math.max(...sizes),
      capacity,
      capacity * Math.max(...sizes),
      ...sizes.slice(1).map((size) => size * capacity),
    ]);
    const [gradient, transposed, zeros, ones, columns, ...deltas] = this.extras;
    ones.fill(1);
    this.gradient = gradient;
    this.outputGradient = deltas[deltas.length - 1];
    this.transposed = transposed.byteOffset;
    this.zeros = zeros.byteOffset;
    this.ones = ones.byteOffset;
    this.columns = columns.byteOffset;
    this.deltas = deltas.map((array) => array.byteOffset);
  }

  override setWeights(weights: Float32Array): void {
    super.setWeights(weights);
    for (const { inputs, units, kernel } of this.layers.slice(1)) {
      this.kernels.transpose(
        this.transposed + kernel * FLOAT,
        this.weightsAddress + kernel * FLOAT,
        inputs,
        units,
      );
    }
  }

  differentiate(rows: number, writeOutputGradient: () => void): void {
    this.forward(rows);
    writeOutputGradient();
    this.backward(rows);
  }

  // oxfmt-ignore
  backward(rows: number): void {
    const { kernels, signals, deltas, columns } = this;
    for (let index = this.layers.length - 1; index >= 0; index--) {
      const { inputs, units, kernel, bias } = this.layers[index];
      const delta = deltas[index];
      const activation = this.activations[index];
      if (activation === 'relu') kernels.gate(delta, signals[index + 1], rows * units);
      if (isSmooth(activation)) kernels.scale(delta, this.slopes[index], rows * units);
      const kernelGradient = this.gradient.byteOffset + kernel * FLOAT;
      const biasGradient = this.gradient.byteOffset + bias * FLOAT;
      // kernelGradient += inputsᵀ × delta
      kernels.transpose(columns, signals[index], rows, inputs);
      kernels.multiply(kernelGradient, kernelGradient, units * FLOAT, columns, delta, inputs, rows, units, -Infinity);
      // biasGradient += ones × delta
      kernels.multiply(biasGradient, biasGradient, 0, this.ones, delta, 1, rows, units, -Infinity);
      if (index === 0) return;
      // The delta of the layer below is delta × kernelᵀ.
      kernels.multiply(
        deltas[index - 1], this.zeros, 0,
        delta, this.transposed + kernel * FLOAT,
        rows, units, inputs, -Infinity,
      );
    }
  }
}
