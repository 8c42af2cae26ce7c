import type { Trace } from './returns.js';
import { ADVANTAGE, PLAYERS, sampleWidth, TARGETS } from './samples.js';

/** The variances of the mover's returns and of what the critic missed of them. */
export interface Variances {
  readonly returnVariance: number;
  readonly errorVariance: number;
}

/** Writes the returns to `facts` from each mover's point of view, and the advantages, standardised over the trace. */
export function writeTargets(
  { width, values }: Trace,
  returns: Float32Array,
  movers: Uint8Array,
  facts: Float32Array,
): Variances {
  const seats = width / 2;
  const stride = sampleWidth(seats);
  const rows = movers.length;
  let errors = 0;
  let squaredErrors = 0;
  let gains = 0;
  let squaredGains = 0;
  for (let row = 0, at = 0; row < rows; row++, at += stride) {
    const players = facts[at + PLAYERS] | 0;
    for (let turn = 0; turn < seats; turn++) {
      const from = row * width + ((movers[row] + turn) % players);
      facts[at + TARGETS + turn] = turn < players ? returns[from] : 0;
      facts[at + TARGETS + seats + turn] = turn < players ? returns[from + seats] : 0;
    }
    const gain = facts[at + TARGETS];
    const error = (facts[at + ADVANTAGE] = gain - values[row * width + movers[row]]);
    errors += error;
    squaredErrors += error * error;
    gains += gain;
    squaredGains += gain * gain;
  }
  const mean = errors / rows;
  const errorVariance = Math.max(0, squaredErrors / rows - mean * mean);
  const scale = 1 / (Math.sqrt(errorVariance) + 1e-8);
  for (let at = ADVANTAGE; at < facts.length; at += stride) facts[at] = (facts[at] - mean) * scale;
  return { errorVariance, returnVariance: squaredGains / rows - (gains / rows) * (gains / rows) };
}
