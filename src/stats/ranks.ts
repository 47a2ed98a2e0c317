import { normalDistribution, probit } from 'simple-statistics';

/** The significance level of every test. Intervals have confidence 1 - ALPHA. */
export const ALPHA = 0.05;

/** A rank test, with the Hodges-Lehmann estimate and interval that come from inverting it. */
export interface RankTest {
  /** Two-sided. */
  p: number;
  /** The least p that samples of this size could give. */
  smallestP: number;
  shift: number;
  /** Null when the samples are too small to reach 95%. */
  interval: [number, number] | null;
}

export function ascending(values: ArrayLike<number>): Float64Array {
  return new Float64Array(values).sort();
}

/** Equal values, and how many of them are in the first of two samples. */
interface TieGroup {
  value: number;
  size: number;
  inFirst: number;
}

/** Merges two sorted samples into their tie groups, in rank order. */
export function tieGroups(first: Float64Array, second: Float64Array): TieGroup[] {
  const groups: TieGroup[] = [];
  for (let i = 0, j = 0; i < first.length || j < second.length;) {
    const value = Math.min(first[i] ?? Infinity, second[j] ?? Infinity);
    const startI = i;
    const startJ = j;
    while (first[i] === value) i++;
    while (second[j] === value) j++;
    if (i === startI && j === startJ) throw new RangeError('Cannot rank NaN.');
    groups.push({ value, size: i - startI + j - startJ, inFirst: i - startI });
  }
  return groups;
}

/** Twice the smaller tail, for a distribution given as weights by value. */
export function exactP(weights: Float64Array, observed: number): number {
  let [below, above, total] = [0, 0, 0];
  for (let value = 0; value < weights.length; value++) {
    const weight = weights[value]!;
    if (value <= observed) below += weight;
    if (value >= observed) above += weight;
    total += weight;
  }
  return Math.min(1, (2 * Math.min(below, above)) / total);
}

/** For a statistic that counts, and so with continuity correction. */
export function approximateP(distanceFromMean: number, variance: number): number {
  return normalP(Math.abs(distanceFromMean) - 0.5, variance);
}

export function normalP(distance: number, variance: number): number {
  if (distance <= 0 || variance <= 0) return 1;
  return Math.min(1, 2 * normalDistribution(-distance, 0, Math.sqrt(variance), true));
}

/** How many of the lowest values of a statistic the test rejects. `weights` is by twice the value. */
export function exactRejections(weights: Float64Array, alpha = ALPHA): number {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  let count = 0;
  for (let tail = weights[0]!; tail < (total * alpha) / 2; tail += weights[2 * count]!) count++;
  return count;
}

export function approximateRejections(mean: number, variance: number, alpha = ALPHA): number {
  return Math.max(0, Math.ceil(mean - 0.5 - probit(1 - alpha / 2) * Math.sqrt(variance)));
}

/** Remembers a costly function of sample sizes, which thousands of comparisons share. */
export function memoized<Sizes extends number[], Result>(
  compute: (...sizes: Sizes) => Result,
): (...sizes: Sizes) => Result {
  const known = new Map<string, Result>();
  return (...sizes) => {
    const key = sizes.join();
    if (!known.has(key)) known.set(key, compute(...sizes));
    return known.get(key)!;
  };
}
