import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import { mean, probit } from 'simple-statistics';
import { ALPHA } from './ranks.js';
import { differenceVariance, type Samples } from './shift.js';

/** With fewer, the spread between rounds cannot be told. */
export const FEWEST_COUNTED_ROUNDS = 3;

/**
 * Whether a profiler's count of samples rose, as one of `testCount` such questions. Rank tests would need more rounds
 * than a run has to single out one function of hundreds. So the mean rise must pass Bonferroni's limit in standard
 * errors, taken from the rounds' spread or, if that is larger, from the Poisson noise of sampling.
 */
export function hasCountRisen(samples: Samples, testCount: number): boolean {
  const rounds = Math.min(samples.baseline.length, samples.candidate.length);
  if (rounds < FEWEST_COUNTED_ROUNDS) return false;
  const [before, after] = [mean(samples.baseline), mean(samples.candidate)];
  const variance = Math.max(differenceVariance(samples), before + after);
  // A few rounds may understate the spread. Student's limit allows for that.
  const freedom = (samples.paired ? 1 : 2) * (rounds - 1);
  const limit = Math.max(probit(1 - ALPHA / 2 / testCount), tQuantile(1 - ALPHA / 4, freedom));
  return after - before > limit * Math.sqrt(variance / rounds);
}
