import { mean, sumSimple } from 'simple-statistics';

/** A level must hold this long; anything shorter is an outlier. */
export const MIN_STRETCH = 3;
const MIN_SLOPED_STRETCH = 2 * MIN_STRETCH;
/** What a stretch or a slope must explain, in units of the noise's variance times the log of the series' length. */
const PENALTY = 4;
const MOST_CORRELATION = 0.9;
const SETTLED_GROWTH = 1.05;

/** Values from `start` up to but without `end`, and the least-squares line through them. */
export interface Stretch {
  start: number;
  end: number;
  mean: number;
  /** Per value. Zero for a level stretch. */
  slope: number;
  squaredError: number;
}

/** Fits any stretch of one series in constant time, from running sums. */
export class LineFitter {
  readonly values: readonly number[];
  readonly #centre: number;
  readonly #sums: Float64Array;
  readonly #squares: Float64Array;
  readonly #moments: Float64Array;

  constructor(values: readonly number[]) {
    const centre = mean([...values]);
    const running = (term: (value: number, index: number) => number): Float64Array => {
      let total = 0;
      return Float64Array.from([0, ...values.map((value, index) => (total += term(value - centre, index)))]);
    };
    this.values = values;
    this.#centre = centre;
    this.#sums = running((value) => value);
    this.#squares = running((value) => value ** 2);
    this.#moments = running((value, index) => value * index);
  }

  /** Level, unless a slope would remove more than `penalty` from the squared error. */
  fit(start: number, end: number, penalty = Infinity): Stretch {
    const gain = this.slopeGain(start, end);
    const sloped = gain > penalty;
    return {
      start,
      end,
      mean: this.#centre + this.#sum(start, end) / (end - start),
      slope: sloped ? this.#moment(start, end) / spreadOfPositions(end - start) : 0,
      squaredError: Math.max(0, this.levelError(start, end) - (sloped ? gain : 0)),
    };
  }

  levelError(start: number, end: number): number {
    const sum = this.#sum(start, end);
    return this.#squares[end]! - this.#squares[start]! - (sum * sum) / (end - start);
  }

  slopeGain(start: number, end: number): number {
    if (end - start < MIN_SLOPED_STRETCH) return 0;
    const moment = this.#moment(start, end);
    return (moment * moment) / spreadOfPositions(end - start);
  }

  #sum(start: number, end: number): number {
    return this.#sums[end]! - this.#sums[start]!;
  }

  #moment(start: number, end: number): number {
    return this.#moments[end]! - this.#moments[start]! - ((start + end - 1) / 2) * this.#sum(start, end);
  }
}

export function lineAt({ start, end, mean: level, slope }: Stretch, position: number): number {
  return level + slope * (position - (start + end - 1) / 2);
}

/** The variance of `lineAt`, in units of the variance of one value. */
export function leverageAt({ start, end, slope }: Stretch, position: number): number {
  const distance = slope === 0 ? 0 : position - (start + end - 1) / 2;
  return 1 / (end - start) + distance ** 2 / spreadOfPositions(end - start);
}

function spreadOfPositions(count: number): number {
  return (count * (count * count - 1)) / 12;
}

/**
 * Splits a series into level and sloped stretches. It starts below `sigma`, the noise between neighbours, which
 * frequent steps inflate. Noise that wanders or comes in waves leaves correlated residuals, so their long-run variance sets the next penalty, until
 * that stops growing.
 */
export function findStretches(fitter: LineFitter, sigma: number): { stretches: Stretch[]; penalty: number } {
  const { length } = fitter.values;
  // Without any noise, rounding in the running sums must not look like a change.
  let variance = Math.max(sigma ** 2 / 2, 1e-12 * fitter.levelError(0, length));
  for (;;) {
    const penalty = PENALTY * Math.log(length) * variance;
    const stretches = cheapestPartition(fitter, penalty);
    const left = longRunVariance(fitter.values, stretches);
    if (variance === 0 || !(left > SETTLED_GROWTH * variance)) return { stretches, penalty };
    variance = left;
  }
}

/** Optimal partitioning (Jackson et al. 2005): the least squared error, plus a penalty for each stretch and slope. */
function cheapestPartition(fitter: LineFitter, penalty: number): Stretch[] {
  const { length } = fitter.values;
  const costs = new Float64Array(length + 1).fill(Infinity).fill(0, 0, 1);
  const starts = new Uint32Array(length + 1);
  for (let end = MIN_STRETCH; end <= length; end++) {
    for (let start = 0; start <= end - MIN_STRETCH; start++) {
      const saved = Math.max(0, fitter.slopeGain(start, end) - penalty);
      const cost = costs[start]! + fitter.levelError(start, end) - saved + penalty;
      if (cost >= costs[end]!) continue;
      costs[end] = cost;
      starts[end] = start;
    }
  }
  const stretches: Stretch[] = [];
  for (let end = length; end > 0; end = starts[end]!) stretches.push(fitter.fit(starts[end]!, end, penalty));
  return stretches.reverse();
}

/** Of the residuals, taken as a first-order autoregression: σ²(1 + ρ)/(1 − ρ). */
function longRunVariance(values: readonly number[], stretches: readonly Stretch[]): number {
  const residuals = stretches.flatMap((stretch) =>
    values.slice(stretch.start, stretch.end).map((value, at) => value - lineAt(stretch, stretch.start + at)),
  );
  const squares = sumSimple(residuals.map((residual) => residual ** 2));
  const products = sumSimple(residuals.slice(1).map((residual, before) => residual * residuals[before]!));
  const correlation = Math.min(Math.max(0, products / squares), MOST_CORRELATION);
  return ((squares / values.length) * (1 + correlation)) / (1 - correlation);
}
