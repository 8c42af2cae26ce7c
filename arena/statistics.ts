/** A 95% confidence interval, as its lower and upper end. */
export type Interval = [low: number, high: number];

/** A mean with its 95% confidence interval. */
export interface Estimate {
  mean: number;
  interval: Interval;
}

const CONFIDENCE = 0.95;
const NORMAL_QUANTILE = 1.959963984540054;

/** P(|T| < √degrees · tan(angle)) for Student's T, which is a finite series for whole degrees of freedom. */
function coverage(angle: number, degrees: number): number {
  const cosine = Math.cos(angle);
  const odd = degrees % 2;
  let sum = 0;
  for (let power = odd, term = cosine ** odd; power <= degrees - 2; power += 2) {
    sum += term;
    term *= (cosine * cosine * (power + 1)) / (power + 2);
  }
  return odd ? (2 / Math.PI) * (angle + Math.sin(angle) * sum) : Math.sin(angle) * sum;
}

/** How many standard errors the interval reaches to either side. */
function studentQuantile(degrees: number): number {
  // From here on, the first term of the expansion about the normal quantile is right to five decimals.
  if (degrees > 1000) return NORMAL_QUANTILE + (NORMAL_QUANTILE ** 3 + NORMAL_QUANTILE) / (4 * degrees);
  let angle = Math.PI / 4;
  for (let step = Math.PI / 8; step > 1e-14; step /= 2)
    angle += coverage(angle, degrees) < CONFIDENCE ? step : -step;
  return Math.sqrt(degrees) * Math.tan(angle);
}

/** The mean of independent values, with its 95% interval by Student's t. One value gives an endless interval. */
export function meanInterval(values: ArrayLike<number>): Estimate {
  const count = values.length;
  if (count === 0) throw new RangeError('a mean needs at least one value');
  // Summing the distances from the first value keeps the mean of equal values exact.
  let sum = 0;
  for (let index = 0; index < count; index++) sum += values[index] - values[0];
  const mean = values[0] + sum / count;
  if (count === 1) return { mean, interval: [-Infinity, Infinity] };
  let squares = 0;
  for (let index = 0; index < count; index++) squares += (values[index] - mean) ** 2;
  const margin = studentQuantile(count - 1) * Math.sqrt(squares / (count - 1) / count);
  return { mean, interval: [mean - margin, mean + margin] };
}

/** `meanInterval` for values that cannot leave the range from `least` to `most`. */
export function boundedInterval(values: ArrayLike<number>, least: number, most: number): Estimate {
  const { mean, interval } = meanInterval(values);
  // To lose or win every deal shows no spread, yet proves only that the other outcome is rare.
  // This is how rare: the exact binomial bound for no events.
  const unseen = (most - least) * (1 - ((1 - CONFIDENCE) / 2) ** (1 / values.length));
  const low = most - mean < 1e-12 ? Math.min(interval[0], most - unseen) : interval[0];
  const high = mean - least < 1e-12 ? Math.max(interval[1], least + unseen) : interval[1];
  return { mean, interval: [Math.max(least, low), Math.min(most, high)] };
}

/** How much higher the win shares `a` are than `b`, where item i of both comes from the same deal. */
export function pairedDifference(a: ArrayLike<number>, b: ArrayLike<number>): Estimate {
  if (a.length !== b.length) throw new RangeError(`cannot pair ${a.length} deals with ${b.length}`);
  const differences = Float64Array.from(a, (share, deal) => share - b[deal]);
  return boundedInterval(differences, -1, 1);
}
