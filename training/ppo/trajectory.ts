import { outputCount } from '../../models/model.js';
import { OLD_PROB, PLAYERS, type Samples, sampleWidth, SURE } from './loss.js';

/**
 * A stretch of play in `games` games: `horizon` moves of the learner in each, and the position that the last one led
 * to. Step t of game g is row t × games + g.
 */
export class Trajectory {
  readonly observations: Float32Array;
  /** The network's, before each move. */
  readonly outputs: Float32Array;
  /** What the loss needs: see `loss.ts`. */
  readonly labels: Float32Array;
  readonly movers: Uint8Array;
  /** 1 where the step ended its game. */
  readonly ended: Uint8Array;
  /** By seat: what the step paid, and the win shares of a game that it ended. */
  readonly rewards: Float32Array;
  readonly winShares: Float32Array;

  constructor(
    readonly games: number,
    readonly horizon: number,
    readonly seats: number,
    readonly inputs: number,
    private readonly thinning: number,
  ) {
    const rows = games * (horizon + 1);
    this.observations = new Float32Array(rows * inputs);
    this.outputs = new Float32Array(rows * outputCount(seats));
    this.labels = new Float32Array(rows * sampleWidth(seats));
    this.movers = new Uint8Array(rows);
    this.ended = new Uint8Array(rows);
    this.rewards = new Float32Array(rows * seats);
    this.winShares = new Float32Array(rows * seats);
  }

  playersAt(row: number): number {
    return this.labels[row * sampleWidth(this.seats) + PLAYERS] | 0;
  }

  /** Moves that follow each other have much the same targets, so the sure ones that are kept lie evenly apart. */
  isTrainedOn(time: number, game: number): boolean {
    const at = (time * this.games + game) * sampleWidth(this.seats);
    return this.labels[at + OLD_PROB] < SURE || (time + game) % this.thinning === 0;
  }

  /** The rows of the steps `times` that are trained on. */
  rowsAt(times: readonly number[]): number[] {
    const rows = [];
    for (const time of times) {
      for (let game = 0; game < this.games; game++)
        if (this.isTrainedOn(time, game)) rows.push(time * this.games + game);
    }
    return rows;
  }

  /** The samples of `rows`. Each piece overwrites `buffer`, and all but the last fill it. */
  *samplesOf(rows: readonly number[], buffer: Samples): Generator<Samples> {
    for (let first = 0; first < rows.length; first += buffer.rows) {
      const piece = rows.slice(first, first + buffer.rows);
      const { inputs, observations } = this;
      piece.forEach((row, at) =>
        buffer.observations.set(observations.subarray(row * inputs, (row + 1) * inputs), at * inputs),
      );
      gather(this.labels, sampleWidth(this.seats), piece, buffer.labels);
      yield { ...buffer, rows: piece.length };
    }
  }
}

/** Copies `rows` of a narrow matrix to the start of `out`. */
export function gather(
  matrix: Float32Array,
  width: number,
  rows: readonly number[],
  out: Float32Array,
): void {
  for (let at = 0; at < rows.length; at++) {
    for (let column = 0; column < width; column++)
      out[at * width + column] = matrix[rows[at] * width + column];
  }
}
