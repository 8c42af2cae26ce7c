import { sigmoid } from '../../models/heads.js';

/** A yes or a no, with the numbers that may explain it. */
export interface Example {
  readonly features: readonly number[];
  readonly outcome: boolean;
}

const NEWTON_STEPS = 8;

export function predict(weights: readonly number[], features: readonly number[]): number {
  let logit = 0;
  for (let index = 0; index < weights.length; index++) logit += weights[index] * features[index];
  return sigmoid(logit);
}

/** Solves `matrix` × x = `vector` and spoils both. The matrix is positive definite, so no pivot is zero. */
function solve(matrix: number[][], vector: number[]): number[] {
  const size = vector.length;
  for (let pivot = 0; pivot < size; pivot++) {
    for (let row = 0; row < size; row++) {
      if (row === pivot) continue;
      const factor = matrix[row][pivot] / matrix[pivot][pivot];
      for (let column = pivot; column < size; column++) matrix[row][column] -= factor * matrix[pivot][column];
      vector[row] -= factor * vector[pivot];
    }
  }
  return vector.map((value, row) => value / matrix[row][row]);
}

/** The likeliest weights under a normal prior about `prior`, whose inverse variance is `precision`. */
export function fitLogistic(
  examples: readonly Example[],
  prior: readonly number[],
  precision: number,
): number[] {
  // Newton's method can overshoot from a confident start, which zero is not.
  const weights = prior.map(() => 0);
  for (let step = 0; step < NEWTON_STEPS; step++) {
    const gradient = prior.map((mean, row) => precision * (mean - weights[row]));
    const curvature = prior.map((_, row) => prior.map((__, column) => (row === column ? precision : 0)));
    for (const { features, outcome } of examples) {
      const chance = predict(weights, features);
      for (let row = 0; row < weights.length; row++) {
        gradient[row] += (+outcome - chance) * features[row];
        const weight = chance * (1 - chance) * features[row];
        for (let column = 0; column < weights.length; column++)
          curvature[row][column] += weight * features[column];
      }
    }
    solve(curvature, gradient).forEach((change, row) => (weights[row] += change));
  }
  return weights;
}
