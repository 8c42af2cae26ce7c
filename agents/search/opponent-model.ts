import { replayHistory } from '../../env/history.js';
import { Table } from '../../env/table.js';
import { sigmoid, TAKE_LOGIT } from '../../models/model.js';
import type { NetworkPolicy } from '../network.js';

/** What is known of a limit on the price: it is at least `paid`, and less than `refused`. */
export interface LimitRange {
  paid: number;
  refused: number;
}

/** Where a seat's limit lies, if one limit on the price explains all of its moves. The table must have a history. */
export function fixedLimit(table: Table, seat: number): LimitRange | undefined {
  const habits = table.habits[seat];
  if (habits.passes === 0) return undefined;
  const refused = habits.cheapestPassed;
  // A player who has taken nothing freely is expected to take a gift, unless they have passed one.
  const paid = habits.freeTakes > 0 ? habits.dearestTaken : Math.min(0, refused - 1);
  return paid < refused ? { paid, refused } : undefined;
}

/** How likely an opponent is to take, given the network's own logit of taking in their place. */
export type OpponentModel = (table: Table, logit: number) => number;

/** The model of an opponent who has so far made every move that the network would have. */
export const COPY: OpponentModel = (_, logit) => +(logit > 0);

function withinLimit({ paid, refused }: LimitRange): OpponentModel {
  return (table) => Math.max(0, Math.min(1, (refused - table.price()) / (refused - paid)));
}

/** A yes or a no, with the numbers that may explain it. */
interface Example {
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

/** The weights of a stranger not yet seen: mostly like the network, and drawn by a low price and by tokens. */
const PRIOR = [3, 0, -1, 1, 0, 0, 0];
const PRIOR_PRECISION = 0.1;

function featuresOf(table: Table, logit: number): number[] {
  const price = table.price();
  return [
    Math.max(-2, Math.min(2, logit / 4)),
    1,
    price / 8,
    table.tokens / 4,
    3 / (table.chips[table.player] + 1),
    table.cardsLeft / 24,
    +(price <= 0),
  ];
}

/** By seat: a model of each of the mover's opponents, fitted to their moves. With no history, all are copies. */
export function fitOpponentModels(table: Table, network: NetworkPolicy): OpponentModel[] {
  const seats = Array.from({ length: table.players }, () => ({ examples: [] as Example[], differs: false }));
  const choices: { past: Table; took: boolean }[] = [];
  if (table.hasHistory) {
    const see = (past: Table, took: boolean): void => {
      if (past.player !== table.player) choices.push({ past: past.clone(), took });
    };
    replayHistory(new Table(table.rules), table.history(), table, 'history', {
      see,
      nextGame: () => undefined,
      heir: undefined,
    });
  }
  const logits = network.readRows(
    choices.map(({ past }) => past),
    (outputs, at) => outputs[at + TAKE_LOGIT],
  );
  choices.forEach(({ past, took }, index) => {
    seats[past.player].examples.push({ features: featuresOf(past, logits[index]), outcome: took });
    seats[past.player].differs ||= took !== logits[index] > 0;
  });
  return seats.map(({ examples, differs }, seat): OpponentModel => {
    if (!differs) return COPY;
    const range = fixedLimit(table, seat);
    if (range) return withinLimit(range);
    const weights = fitLogistic(examples, PRIOR, PRIOR_PRECISION);
    return (at, logit) => predict(weights, featuresOf(at, logit));
  });
}
