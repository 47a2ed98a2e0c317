import { holm } from '../stats/multiple-tests.js';
import { ALPHA } from '../stats/ranks.js';
import { logarithms, testSpread } from '../stats/shift.js';
import { allPositive, contrastOf, type Contrast } from './comparison.js';
import { samplesOf, type Case, type Pair } from './sides.js';
import type { ChangeScale } from './wording.js';

// With fewer, no permutation within rounds is rare enough to be significant.
const FEWEST_VALUES = 6;

/** How much a primary metric varies from trial to trial. It never gates. */
export interface SpreadComparison extends Contrast, ChangeScale {
  metric: string;
  /** The mean distance of a trial from the median: 0.03 is about 3%, or in the unit if absolute. */
  baselineSpread: number;
  candidateSpread: number;
  p: number;
  /** By Holm's method, over the spread comparisons. */
  pAdjusted: number;
  verdict: 'steadier' | 'noisier' | 'inconclusive';
}

export function compareSpread(pairs: readonly Pair<Case>[], sameRun: boolean): SpreadComparison[] {
  const measured = pairs.flatMap((pair) => {
    const { primary: metric, metrics } = pair[1].workload;
    const samples = samplesOf(pair, metric, sameRun);
    if (Math.min(samples.baseline.length, samples.candidate.length) < FEWEST_VALUES) return [];
    const relative = allPositive(samples);
    const { baseline, candidate, p } = testSpread(relative ? logarithms(samples) : samples);
    const scale: ChangeScale = {
      scale: relative ? 'relative' : 'absolute',
      unit: metrics[metric]?.unit ?? '',
    };
    return { ...contrastOf(pair), metric, ...scale, baselineSpread: baseline, candidateSpread: candidate, p };
  });
  const adjusted = holm(measured.map(({ p }) => p));
  return measured.map((spread, index) => {
    const pAdjusted = adjusted[index]!;
    const direction = spread.candidateSpread < spread.baselineSpread ? 'steadier' : 'noisier';
    return { ...spread, pAdjusted, verdict: pAdjusted < ALPHA ? direction : 'inconclusive' };
  });
}
