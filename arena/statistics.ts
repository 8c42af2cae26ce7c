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
export function studentQuantile(degrees: number): number {
  // From here on, the first term of the expansion about the normal quantile is right to five decimals.
  if (degrees > 1000) return NORMAL_QUANTILE + (NORMAL_QUANTILE ** 3 + NORMAL_QUANTILE) / (4 * degrees);
  let angle = Math.PI / 4;
  for (let step = Math.PI / 8; step > 1e-14; step /= 2)
    angle += coverage(angle, degrees) < CONFIDENCE ? step : -step;
  return Math.sqrt(degrees) * Math.tan(angle);
}

export function meanOf(values: ArrayLike<number>): number {
  if (values.length === 0) throw new RangeError('a mean needs at least one value');
  // Summing the distances from the first value keeps the mean of equal values exact.
  let sum = 0;
  for (let index = 0; index < values.length; index++) sum += values[index] - values[0];
  return values[0] + sum / values.length;
}

/** The mean of independent values, with its 95% interval by Student's t. One value gives an endless interval. */
export function meanInterval(values: ArrayLike<number>): Estimate {
  const count = values.length;
  const mean = meanOf(values);
  if (count === 1) return { mean, interval: [-Infinity, Infinity] };
  let squares = 0;
  for (let index = 0; index < count; index++) squares += (values[index] - mean) ** 2;
  const margin = studentQuantile(count - 1) * Math.sqrt(squares / (count - 1) / count);
  return { mean, interval: [mean - margin, mean + margin] };
}

/**
 * A bound on the mean, toward `edge`, the furthest that a value can lie on that side. A rare outcome may be missing
 * from the sample, so one value at `edge` joins it, and the bound is a quantile of their mean under uniformly random
 * weights (Gaffke's bound). For values of only 0 and 1, that is the Clopper-Pearson bound. The quantile comes from
 * that mean's first three moments, by Wilson and Hilferty's approximation, and `z` is the normal one that it matches.
 */
function boundToward(edge: number, values: ArrayLike<number>, mean: number, z: number): number {
  const count = values.length + 1;
  const center = mean + (edge - mean) / count;
  let [squares, cubes] = [(edge - center) ** 2, (edge - center) ** 3];
  for (let index = 0; index < values.length; index++) {
    const distance = values[index] - center;
    squares += distance * distance;
    cubes += distance * distance * distance;
  }
  const deviation = Math.sqrt(squares / count / (count + 1));
  if (deviation < 1e-12) return edge;
  const skew = (2 * cubes) / count / (count + 1) / (count + 2) / deviation ** 3;
  const reach = Math.sign(edge - mean) * z - skew / 6;
  const bend = (skew * reach) / 6;
  return center + deviation * reach * (1 + bend + (bend * bend) / 3);
}

function estimateWithin(values: ArrayLike<number>, least: number, most: number, z: number): Estimate {
  const mean = meanOf(values);
  const [low, high] = [least, most].map((edge) => boundToward(edge, values, mean, z));
  return { mean, interval: [Math.max(least, low), Math.min(most, high)] };
}

/** The mean of independent values from `least` to `most`, with a 95% interval that holds however rare an outcome is. */
export function boundedInterval(values: ArrayLike<number>, least: number, most: number): Estimate {
  const { mean, interval } = estimateWithin(values, least, most, NORMAL_QUANTILE);
  // When every value is at one end, the bound needs no approximation.
  const unseen = (most - least) * (1 - ((1 - CONFIDENCE) / 2) ** (1 / values.length));
  if (mean - least < 1e-12) return { mean, interval: [least, least + unseen] };
  if (most - mean < 1e-12) return { mean, interval: [most - unseen, most] };
  return { mean, interval };
}

/** How much higher the win shares `a` are than `b`, where item i of both comes from the same deal. */
export function pairedDifference(a: ArrayLike<number>, b: ArrayLike<number>): Estimate {
  if (a.length !== b.length) throw new RangeError(`cannot pair ${a.length} deals with ${b.length}`);
  const differences = Float64Array.from(a, (share, deal) => share - b[deal]);
  return boundedInterval(differences, -1, 1);
}

/** The sequential interval is at its tightest, beside a fixed one, after some eight times this many values. */
const MIXTURE_SCALE = 100;

/**
 * The mean of differences in win share, with an interval that holds for 95% of samples however often it is looked at
 * as they grow, and so wherever one stops. Its width is Robbins's normal mixture boundary: about three standard errors.
 */
export function sequentialInterval(differences: ArrayLike<number>): Estimate {
  const ratio = differences.length / MIXTURE_SCALE;
  const z = Math.sqrt((1 + 1 / ratio) * Math.log((1 + ratio) / (1 - CONFIDENCE) ** 2));
  return estimateWithin(differences, -1, 1, z);
}

/**
 * The mean win share of training runs that differ in their seed, given each run's results against the same opponents.
 * The interval joins the spread between the runs, by Student's t, with the luck of the deals, which they all share.
 */
export function seedInterval(
  runs: readonly (readonly { winShare: number; interval: Readonly<Interval> }[])[],
): Estimate {
  const { mean, interval } = meanInterval(runs.map((run) => meanOf(run.map(({ winShare }) => winShare))));
  const [below, above] = [0, 1].map((end) =>
    Math.hypot(interval[end] - mean, meanOf(runs.flat().map((one) => one.interval[end] - one.winShare))),
  );
  return { mean, interval: [Math.max(0, mean - below), Math.min(1, mean + above)] };
}
