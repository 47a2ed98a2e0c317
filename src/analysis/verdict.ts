import { ALPHA } from '../stats/ranks.js';
import { detectableShift, MAX_ROUNDS, minimumRounds, roundsForPower } from '../stats/rounds.js';
import type { Comparison, Verdict } from './comparison.js';

export interface Measured {
  comparison: Comparison;
  smallestP: number;
  /** Of the error rate. `smallestP` and p allow for it already. */
  share: number;
  /** Of one round's difference, on the scale of the test. */
  variance: number | undefined;
  farApart: boolean;
}

/** Gives a comparison its verdict, and says what more rounds would settle. */
export function judge(
  { comparison, smallestP, share, variance }: Measured,
  familySize: number,
  roundSeconds: number | null,
): Comparison {
  const { gating, paired, n, scale, threshold } = comparison;
  const count = (gating ? familySize : 1) / share;
  comparison.verdict = verdictOf(comparison);
  comparison.enoughData = smallestP * share * count < ALPHA;
  comparison.minimumRounds = minimumRounds(count, paired);
  comparison.roundSeconds = roundSeconds;
  const detectableIn = (rounds: number): number | null => {
    if (variance === undefined) return null;
    const shift = detectableShift(variance, rounds, count);
    return scale === 'relative' ? Math.expm1(shift) : shift;
  };
  if (comparison.enoughData) comparison.detectable = detectableIn(n);
  if (comparison.verdict === 'inconclusive' && n > 0) {
    const shift = scale === 'relative' ? Math.log1p(threshold) : threshold;
    const forPower = variance !== undefined && shift > 0 ? roundsForPower(variance, shift, count) : 0;
    // Against a threshold of zero, no number of rounds is enough.
    if (shift > 0 || !comparison.enoughData) {
      comparison.roundsNeeded = Math.max(forPower, comparison.minimumRounds, n + 1);
      if (comparison.roundsNeeded > MAX_ROUNDS) comparison.resolvable = detectableIn(Math.max(n, MAX_ROUNDS));
    }
  }
  return comparison;
}

export function hasChanged({ verdict }: Comparison): boolean {
  return verdict === 'better' || verdict === 'worse';
}

export function verdictOf({
  change,
  interval,
  pAdjusted,
  threshold,
  better,
}: Pick<Comparison, 'change' | 'interval' | 'pAdjusted' | 'threshold' | 'better'>): Verdict {
  if (change === null || pAdjusted === null) return 'inconclusive';
  if (pAdjusted < ALPHA && Math.abs(change) > threshold) {
    return change < 0 === (better === 'lower') ? 'better' : 'worse';
  }
  return interval?.every((end) => Math.abs(end) <= threshold) ? 'same' : 'inconclusive';
}
