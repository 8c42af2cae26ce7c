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
