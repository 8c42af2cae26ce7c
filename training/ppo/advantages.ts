// The second step of an iteration: from rewards and estimates to advantages and targets.
import { FIRST_VALUE, firstShareLogit, outputCount, softmax } from '../../models/model.js';
import type { TrainConfig } from '../config.js';
import { ADVANTAGE, sampleWidth, SELF_PLAY, TARGETS } from './loss.js';
import type { Trajectory } from './trajectory.js';

/** The variances of the mover's returns and of what the critic missed of them. */
export interface Variances {
  readonly returnVariance: number;
  readonly errorVariance: number;
}

type Lambdas = Pick<TrainConfig['ppo'], 'lambda' | 'valueLambda'>;

/**
 * Generalised advantage estimation (GAE) with no discount, for every seat at once, along the order in which the moves
 * were made. Turns don't alternate, since a taker moves again, so there is no sign to flip: a move's advantage is the
 * mover's own return, less the mover's own value.
 *
 * A chip pays off many cards later, so the policy's `lambda` is best near 1, where the critic's errors cannot become
 * its own. The critic learns faster from the shorter returns of `valueLambda`.
 */
export function writeAdvantages(trajectory: Trajectory, { lambda, valueLambda }: Lambdas): Variances {
  const { games, horizon, seats, outputs, labels, movers, ended, rewards, winShares } = trajectory;
  // By game and seat: what follows the step in hand is worth to the policy, to the critic and in win share.
  const gains = new Float64Array(games * seats);
  const values = new Float64Array(games * seats);
  const shares = new Float64Array(games * seats);
  const estimatedShares = new Float64Array(seats);
  const width = sampleWidth(seats);

  for (let time = horizon; time >= 0; time--) {
    // The last position has no return, so its estimates stand for all that follows.
    const trust = +(time < horizon);
    for (let game = 0; game < games; game++) {
      const row = time * games + game;
      const at = row * width;
      const out = row * outputCount(seats);
      const players = trajectory.playersAt(row);
      const selfPlay = labels[at + SELF_PLAY];
      const future = trust - ended[row];
      if (selfPlay) softmax(outputs, out + firstShareLogit(seats), players, estimatedShares, 0);
      if (players < seats) labels.fill(0, at + TARGETS, at + width);
      for (
        let turn = 0, seat = movers[row];
        turn < players;
        turn++, seat = seat + 1 < players ? seat + 1 : 0
      ) {
        const own = game * seats + seat;
        const estimate = outputs[out + FIRST_VALUE + turn];
        const gain = rewards[row * seats + seat] + future * gains[own];
        const value = rewards[row * seats + seat] + future * values[own];
        const share = winShares[row * seats + seat] + future * shares[own];
        if (turn === 0) labels[at + ADVANTAGE] = gain - estimate;
        labels[at + TARGETS + turn] = value;
        labels[at + TARGETS + seats + turn] = selfPlay * share;
        gains[own] = estimate + trust * lambda * (gain - estimate);
        values[own] = estimate + trust * valueLambda * (value - estimate);
        shares[own] = estimatedShares[turn] + trust * valueLambda * (share - estimatedShares[turn]);
      }
    }
  }
  return standardize(trajectory);
}

/** The mean, over the steps and seats, of the square of all that the seat was paid from there to the game's end. */
export function meanSquaredReturn({ games, horizon, seats, ended, rewards }: Trajectory): number {
  const returns = new Float64Array(games * seats);
  let squares = 0;
  for (let row = games * horizon - 1; row >= 0; row--) {
    for (let seat = 0, own = (row % games) * seats; seat < seats; seat++, own++) {
      returns[own] = rewards[row * seats + seat] + (1 - ended[row]) * returns[own];
      squares += returns[own] ** 2;
    }
  }
  return squares / (games * horizon * seats);
}

/** Gives the advantages a mean of 0 and a variance of 1. */
function standardize({ games, horizon, seats, outputs, labels }: Trajectory): Variances {
  const rows = games * horizon;
  let [errors, squaredErrors, gains, squaredGains] = [0, 0, 0, 0];
  for (let row = 0; row < rows; row++) {
    const error = labels[row * sampleWidth(seats) + ADVANTAGE];
    const gain = error + outputs[row * outputCount(seats) + FIRST_VALUE];
    errors += error;
    squaredErrors += error * error;
    gains += gain;
    squaredGains += gain * gain;
  }
  const mean = errors / rows;
  const errorVariance = Math.max(0, squaredErrors / rows - mean * mean);
  const scale = 1 / (Math.sqrt(errorVariance) + 1e-8);
  for (let at = ADVANTAGE; at < labels.length; at += sampleWidth(seats))
    labels[at] = (labels[at] - mean) * scale;
  return { errorVariance, returnVariance: squaredGains / rows - (gains / rows) ** 2 };
}
