import { extent, mean, medianSorted, sampleVariance, sumSimple } from 'simple-statistics';
import { mannWhitneyTest } from './mann-whitney.js';
import { ascending, normalP, type RankTest } from './ranks.js';
import { signedRankTest } from './signed-rank.js';

const ROUNDING = 1e-9;
// With fewer, small counts too often fall apart by chance.
const FEWEST_APART = 5;

/** When paired, equal positions hold the same round. */
export interface Samples {
  baseline: number[];
  candidate: number[];
  paired: boolean;
  /** Of the error rate, where the pairs were looked at more than once. */
  share?: number;
}

interface SpreadTest {
  /** Mean absolute deviations from the median. */
  baseline: number;
  candidate: number;
  p: number;
}

/** A typed sort keeps this fast on the long runs of equal values that counters give. */
export function medianOf(values: readonly number[]): number {
  return medianSorted(ascending(values) as unknown as number[]);
}

export function logarithms({ baseline, candidate, ...rest }: Samples): Samples {
  return { baseline: baseline.map(Math.log), candidate: candidate.map(Math.log), ...rest };
}

/** How far the candidate lies above the baseline. */
export function testShift(samples: Samples): RankTest {
  if (samples.paired) return signedRankTest(differences(samples), samples.share);
  return mannWhitneyTest(samples.baseline, samples.candidate);
}

/** Whether the gap between the sides is wider than both their ranges together, which noise all but never makes. */
export function areFarApart({ baseline, candidate }: Samples): boolean {
  if (Math.min(baseline.length, candidate.length) < FEWEST_APART) return false;
  const [[lowA, highA], [lowB, highB]] = [extent(baseline), extent(candidate)];
  return Math.max(lowB - highA, lowA - highB) > highA - lowA + (highB - lowB);
}

/** The variance of the difference between one value from each side. Needs two values a side. */
export function differenceVariance(samples: Samples): number {
  if (samples.paired) return sampleVariance(differences(samples));
  return sampleVariance(samples.baseline) + sampleVariance(samples.candidate);
}

/**
 * Centres each side on its median, then asks whether permuting the distances from it, within rounds if paired,
 * could give so large a difference in their means. The permutation's variance is exact and its shape taken as
 * normal. Ranking the distances instead would raise twice the false alarms on skewed times.
 */
export function testSpread(samples: Samples): SpreadTest {
  const distances = {
    ...samples,
    baseline: deviations(samples.baseline),
    candidate: deviations(samples.candidate),
  };
  const [baseline, candidate] = [mean(distances.baseline), mean(distances.candidate)];
  const gap = Math.abs(candidate - baseline);
  // Sides that differ by a constant have distances that differ by rounding alone.
  const p = gap > ROUNDING * (baseline + candidate) ? normalP(gap, permutationVariance(distances)) : 1;
  return { baseline, candidate, p };
}

function permutationVariance(samples: Samples): number {
  const { baseline, candidate, paired } = samples;
  if (paired) return sumSimple(differences(samples).map((value) => value ** 2)) / baseline.length ** 2;
  return sampleVariance([...baseline, ...candidate]) * (1 / baseline.length + 1 / candidate.length);
}

function deviations(values: readonly number[]): number[] {
  const centre = medianOf(values);
  return values.map((value) => Math.abs(value - centre));
}

function differences({ baseline, candidate }: Samples): number[] {
  // Rounding noise would break ties: 0.3 - 0.2 is not 0.2 - 0.1 in binary.
  return candidate.map((value, index) => roundOff(value - baseline[index]!));
}

/** Keeps 36 of the 53 bits, by Veltkamp's splitting. */
function roundOff(value: number): number {
  const scaled = value * (2 ** 17 + 1);
  return Number.isFinite(scaled) ? scaled - (scaled - value) : value;
}
